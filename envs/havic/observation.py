"""The default observation: the facts, and previews of actions. `layout` explains each column."""

from vexzoo.envs.authoring import (
    Floats,
    Ints,
    compiled,
    field_of,
    int_scratch,
    list_kinds,
    write_counts,
    write_pile,
)
from vexzoo.envs.havic.board import (
    active_seat,
    aims_at,
    blockers_on,
    can_affect,
    damage_of,
    damage_to_assign,
    end_of,
    first_of,
    health_of,
    is_of,
    may_attack,
    may_block,
    ready,
)
from vexzoo.envs.havic.layout import (
    ARTICLE,
    COPY_SCALE,
    EFFECT,
    ENEMY_CARD,
    FIGHT,
    IN_USE,
    PEON,
    PEON_CARD,
    POINT_SCALE,
    PROPERTY,
    SEAT,
    TOTAL_SCALE,
    Field,
)
from vexzoo.envs.havic.plain import (
    number_of,
    write_enemy_card,
    write_permanent,
    write_seat,
    write_table,
)
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    HELD_LIST,
    RESOURCES,
    SEATS,
    Card,
    Config,
    Family,
    Peon,
    Phase,
    Side,
    State,
    Target,
    Verb,
)


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    own, enemy = state.sides[seat], state.sides[1 - seat]
    write_table(state, config, seat, out)
    for distance in range(SEATS):
        _write_side(state, config, seat ^ distance, distance, out)
    _write_outlooks(state, config, seat, out)
    if state.phase == Phase.TARGET:
        card = config.cards[state.card]
        field_of(out, config, Field.IN_USE)[IN_USE.does + _column_of(card)] = (
            POINT_SCALE * card.amount
        )
        if card.verb == Verb.RETURN and state.player == seat:
            for kind in range(RESOURCES, end_of(config, Family.PEON)):
                if own.hospital[kind] > 0:
                    _write_peon_card(config, kind, own, out)
    elif state.phase >= Phase.ATTACK.value:
        _write_fight(state, config, field_of(out, config, Field.FIGHT))
    _write_hand(config, own, enemy, out)
    _write_articles(config, own, enemy, out)
    _write_enemy_cards(config, enemy, out)


@compiled
def _column_of(card: Card) -> int:
    return Verb.DRAW.value if card.verb == Verb.FETCH else card.verb


@compiled
def _write_side(state: State, config: Config, seat: int, distance: int, out: Floats) -> None:
    """A seat's row, with the totals of its peons, and the facts in their rows."""
    side, rows = state.sides[seat], field_of(out, config, Field.OWN_PEONS.value + distance)
    damage = health = sneaking = poised = guards = stealth_guards = 0
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        damage += damage_of(config, peon)
        health += health_of(config, peon)
        sneaking += damage_of(config, peon) * int(peon.stealth)
        poised += damage_of(config, peon) * int(may_attack(peon))
        guards += int(peon.whacked == 0)
        stealth_guards += int(peon.whacked == 0) * int(peon.stealth)
        _write_peon(config, peon, rows[slot * PEON.width :])
    row = field_of(out, config, Field.SEATS)[distance * SEAT.width :]
    write_seat(config, side, row)
    row[SEAT.units] = TOTAL_SCALE * (ready(side, 0) + ready(side, 1))
    row[SEAT.peons] = TOTAL_SCALE * side.num_peons
    row[SEAT.damage] = TOTAL_SCALE * damage
    row[SEAT.toughness] = TOTAL_SCALE * health
    row[SEAT.stealth_damage] = TOTAL_SCALE * sneaking
    row[SEAT.ready_damage] = TOTAL_SCALE * poised
    row[SEAT.blockers] = TOTAL_SCALE * guards
    row[SEAT.stealth_blockers] = TOTAL_SCALE * stealth_guards
    row[SEAT.would_lose] = int(0 < side.sanity <= _damage_in_use(state, config))
    row[SEAT.is_opponent] = distance


@compiled
def _damage_in_use(state: State, config: Config) -> int:
    card = config.cards[state.card]
    return card.amount if state.phase == Phase.TARGET and card.verb == Verb.DAMAGE else 0


@compiled
def _write_peon(config: Config, peon: Peon, row: Floats) -> None:
    row[PEON.card] = number_of(config, peon.kind)
    row[PEON.cost] = POINT_SCALE * config.cards[peon.kind].price
    row[PEON.damage] = POINT_SCALE * damage_of(config, peon)
    row[PEON.toughness] = POINT_SCALE * (health_of(config, peon) - peon.assigned)
    row[PEON.stealth] = int(peon.stealth)
    row[PEON.whacked] = peon.whacked / DAZED
    row[PEON.hung_over] = int(peon.hung_over)
    row[PEON.fighting] = int(peon.attacking) + peon.blocking / config.num_slots


@compiled
def _write_outlooks(state: State, config: Config, seat: int, out: Floats) -> None:
    """What would come of picking each peon now."""
    active = active_seat(state)
    attacker, defender = state.sides[active], state.sides[1 - active]
    attacker_rows = field_of(out, config, Field.OWN_PEONS.value + (active ^ seat))
    defender_rows = field_of(out, config, Field.ENEMY_PEONS.value - (active ^ seat))
    if state.phase == Phase.BLOCK:
        _write_block_outlooks(config, attacker, defender, state.focus, defender_rows)
    elif state.phase == Phase.ORDER:
        damage = damage_to_assign(state, config)
        for slot in range(defender.num_peons):
            peon, row = defender.peons[slot], defender_rows[slot * PEON.width :]
            if peon.blocking == state.focus + 1 and peon.assigned == 0:
                row[PEON.could_fall] = int(damage >= health_of(config, peon))
    else:
        for slot in range(attacker.num_peons):
            row = attacker_rows[slot * PEON.width :]
            if may_attack(attacker.peons[slot]):
                _write_attack_outlook(config, attacker.peons[slot], defender, row)
        if state.phase == Phase.TARGET:
            _write_falls(config, attacker, _damage_in_use(state, config), attacker_rows)
            _write_falls(config, defender, _damage_in_use(state, config), defender_rows)


@compiled
def _write_falls(config: Config, side: Side, damage: int, rows: Floats) -> None:
    for slot in range(side.num_peons):
        falls = damage >= health_of(config, side.peons[slot])
        rows[slot * PEON.width + PEON.could_fall] = int(falls)


@compiled
def _write_attack_outlook(config: Config, peon: Peon, enemy: Side, row: Floats) -> None:
    damage, health = damage_of(config, peon), health_of(config, peon)
    blockers, falls, in_vain = 0, False, False
    for slot in range(enemy.num_peons):
        blocker = enemy.peons[slot]
        fells = may_block(blocker, peon) & (damage_of(config, blocker) >= health)
        blockers += int(may_block(blocker, peon))
        falls |= fells
        in_vain |= fells & (health_of(config, blocker) > damage)
    row[PEON.could_fall] = int(falls)
    row[PEON.exchange] = int(in_vain)
    row[PEON.at_stake] = 1.0 / (1 + blockers)


@compiled
def _write_block_outlooks(
    config: Config, side: Side, defender: Side, focus: int, rows: Floats
) -> None:
    attacker = side.peons[focus]
    blockers, damage = blockers_on(config, defender, focus)
    needed = health_of(config, attacker) - damage
    for slot in range(defender.num_peons):
        peon, row = defender.peons[slot], rows[slot * PEON.width :]
        if may_block(peon, attacker):
            row[PEON.could_fall] = int(damage_of(config, attacker) >= health_of(config, peon))
            row[PEON.exchange] = int(0 < needed <= damage_of(config, peon))
            row[PEON.at_stake] = POINT_SCALE * damage_of(config, attacker) * int(blockers == 0)


@compiled
def _write_fight(state: State, config: Config, row: Floats) -> None:
    attacker, defender = state.sides[active_seat(state)], state.sides[1 - active_seat(state)]
    unblocked = 0
    for slot in range(attacker.num_peons):
        if attacker.peons[slot].attacking and blockers_on(config, defender, slot)[0] == 0:
            unblocked += damage_of(config, attacker.peons[slot])
    row[FIGHT.unblocked] = TOTAL_SCALE * unblocked
    row[FIGHT.is_lethal] = int(unblocked >= defender.sanity)
    if state.phase != Phase.ATTACK.value:
        peon = attacker.peons[state.focus]
        blockers, damage = blockers_on(config, defender, state.focus)
        row[FIGHT.slot] = (state.focus + 1) / config.num_slots
        row[FIGHT.damage] = POINT_SCALE * damage_of(config, peon)
        row[FIGHT.toughness] = POINT_SCALE * max(0, health_of(config, peon) - damage)
        row[FIGHT.blockers] = COPY_SCALE * blockers
    if state.phase == Phase.ORDER:
        row[FIGHT.unassigned] = POINT_SCALE * damage_to_assign(state, config)


@compiled
def _write_hand(config: Config, own: Side, enemy: Side, out: Floats) -> None:
    """The rows of my properties, and of the peons and effects that I hold."""
    held, effects = int_scratch(HELD_LIST), first_of(config, Family.EFFECT)
    list_kinds(held, own.hand, config.num_kinds)
    for resource in range(RESOURCES):
        row = field_of(out, config, Field.PROPERTIES)[resource * PROPERTY.width :]
        _write_property(config, own, held, resource, row)
    for index in range(1, held[0] + 1):
        kind = held[index]
        if is_of(config, kind, Family.PEON):
            _write_peon_card(config, kind, own, out)
        elif is_of(config, kind, Family.EFFECT):
            row = field_of(out, config, Field.EFFECTS)[(kind - effects) * EFFECT.width :]
            _write_effect(config, kind, own, enemy, row)


@compiled
def _write_property(config: Config, own: Side, held: Ints, resource: int, row: Floats) -> None:
    wanting = enabled = most = 0
    for index in range(1, held[0] + 1):  # the properties among them cost nothing
        copies, cost = own.hand[held[index]], config.cards[held[index]].cost
        lacking = cost[resource] - own.in_play[resource]
        has_the_rest = cost[1 - resource] <= own.in_play[1 - resource]
        wanting += copies * int(lacking > 0)
        enabled += copies * int(lacking == 1) * int(has_the_rest)
        most = max(most, lacking)
    write_permanent(own, resource, POINT_SCALE, row)
    row[PROPERTY.wanted_by] = COPY_SCALE * wanting
    row[PROPERTY.would_enable] = COPY_SCALE * enabled
    row[PROPERTY.most_lacking] = POINT_SCALE * most


@compiled
def _write_peon_card(config: Config, kind: int, own: Side, out: Floats) -> None:
    card, units = config.cards[kind], ready(own, 0) + ready(own, 1)
    row = field_of(out, config, Field.PEON_CARDS)[(kind - RESOURCES) * PEON_CARD.width :]
    row[PEON_CARD.in_hand] = COPY_SCALE * own.hand[kind]
    row[PEON_CARD.cost] = POINT_SCALE * card.price
    row[PEON_CARD.units_left] = POINT_SCALE * max(0, units - card.price)
    row[PEON_CARD.damage] = POINT_SCALE * card.damage
    row[PEON_CARD.toughness] = POINT_SCALE * card.toughness
    row[PEON_CARD.stealth] = int(card.stealth)


@compiled
def _prey_of(config: Config, card: Card, enemy: Side) -> float:
    """The highest cost of an enemy peon that a card's damage would fell; 2 if it would win."""
    if card.verb != Verb.DAMAGE.value:
        return 0.0
    if aims_at(card, Target.OPPONENT) and card.amount >= enemy.sanity:
        return 2.0
    highest_cost = 0
    for slot in range(enemy.num_peons if aims_at(card, Target.ENEMY_PEON) else 0):
        peon = enemy.peons[slot]
        falls = can_affect(card, peon) & (health_of(config, peon) <= card.amount)
        highest_cost = max(highest_cost, config.cards[peon.kind].price * int(falls))
    return POINT_SCALE * highest_cost


@compiled
def _write_effect(config: Config, kind: int, own: Side, enemy: Side, row: Floats) -> None:
    card = config.cards[kind]
    row[EFFECT.in_hand] = COPY_SCALE * own.hand[kind]
    row[EFFECT.cost] = POINT_SCALE * card.price
    row[EFFECT.prey] = _prey_of(config, card, enemy)
    row[EFFECT.does + _column_of(card)] = POINT_SCALE * card.amount


@compiled
def _write_articles(config: Config, own: Side, enemy: Side, out: Floats) -> None:
    first = first_of(config, Family.ARTICLE)
    for kind in range(first, config.num_kinds):
        if own.hand[kind] + own.in_play[kind] > 0:
            row = field_of(out, config, Field.ARTICLES)[(kind - first) * ARTICLE.width :]
            _write_effect(config, kind, own, enemy, row)
            alcohol, cigarettes = config.cards[kind].use_cost[0], config.cards[kind].use_cost[1]
            row[ARTICLE.use_cost] = POINT_SCALE * (alcohol + cigarettes)
            row[ARTICLE.ready] = COPY_SCALE * ready(own, kind)
            row[ARTICLE.spent] = COPY_SCALE * own.spent[kind]


@compiled
def _write_enemy_cards(config: Config, enemy: Side, out: Floats) -> None:
    for kind in range(RESOURCES):  # which cost nothing
        row = field_of(out, config, Field.ENEMY_PROPERTIES)[kind * ENEMY_CARD.width :]
        write_enemy_card(enemy, kind, POINT_SCALE, row)
    first = first_of(config, Family.ARTICLE)
    for kind in range(first, config.num_kinds):
        row = field_of(out, config, Field.ENEMY_ARTICLES)[(kind - first) * ENEMY_CARD.width :]
        write_enemy_card(enemy, kind, COPY_SCALE, row)
        row[ENEMY_CARD.cost] = POINT_SCALE * config.cards[kind].price * int(enemy.in_play[kind] > 0)


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    kinds, enemy = config.num_kinds, state.sides[1 - seat]
    write_counts(field_of(out, config, Field.ENEMY_HAND), enemy.hand, kinds, COPY_SCALE)
    for distance in range(SEATS):
        side = state.sides[seat ^ distance]
        row = field_of(out, config, Field.PILES)[distance * DECK_SIZE :]
        write_pile(row, side.pile, side.pile_size, kinds)
