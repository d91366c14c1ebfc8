"""What a seat sees of a game of Havic. `layout` says what each column means."""

from vexzoo.envs.authoring import (
    Floats,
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
    damage_of,
    damage_to_assign,
    end_of,
    first_of,
    health_of,
    kinds_in,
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
    TO_ACT,
    TOTAL_SCALE,
    Field,
)
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    MAX_KINDS,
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

_HELD_LIST = 1 + MAX_KINDS


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    own, enemy = state.sides[seat], state.sides[1 - seat]
    field_of(out, config, Field.PHASE)[state.phase] = 1.0
    field_of(out, config, Field.TO_ACT)[TO_ACT.me] = int(state.player == seat)
    for place in range(SEATS):
        _write_side(state, config, seat ^ place, place, out)
    if state.phase == Phase.TARGET:
        row = field_of(out, config, Field.IN_USE)
        row[IN_USE.card] = _number_of(config, state.card)
        row[IN_USE.picks] = COPY_SCALE * state.picks
        card = config.cards[state.card]
        row[IN_USE.does + card.verb] = POINT_SCALE * card.amount
    elif state.phase >= Phase.ATTACK.value:
        _write_fight(state, config, field_of(out, config, Field.FIGHT))
    _write_properties(config, own, field_of(out, config, Field.PROPERTIES))
    returning = state.phase == Phase.TARGET and config.cards[state.card].verb == Verb.RETURN
    _write_peon_cards(config, own, returning and state.player == seat, out)
    _write_effects_and_articles(config, own, enemy, out)
    rows = field_of(out, config, Field.ENEMY_PROPERTIES)
    _write_enemy_cards(config, enemy, Family.PROPERTY, rows)
    rows = field_of(out, config, Field.ENEMY_ARTICLES)
    _write_enemy_cards(config, enemy, Family.ARTICLE, rows)


@compiled
def _number_of(config: Config, kind: int) -> float:
    return (kind + 1) / config.num_kinds


@compiled
def _write_side(state: State, config: Config, seat: int, place: int, out: Floats) -> None:
    side, peon_kinds = state.sides[seat], kinds_in(config, Family.PEON)
    field_of(out, config, Field.DECKS)[place * config.num_decks + side.deck] = 1.0
    row = field_of(out, config, Field.SEATS)[place * SEAT.width :]
    _write_seat(state, config, side, row)
    row[SEAT.is_opponent] = place
    hospital = field_of(out, config, Field.HOSPITALS)[place * config.num_kinds :]
    write_counts(hospital, side.hospital, config.num_kinds, COPY_SCALE)
    shown = field_of(out, config, Field.SHOWN)[place * peon_kinds :]
    write_counts(shown, side.shown[RESOURCES:], peon_kinds, COPY_SCALE)
    rows = field_of(out, config, Field.OWN_PEONS.value + place)
    for slot in range(side.num_peons):
        row = rows[slot * PEON.width :]
        _write_peon(config, side.peons[slot], row)
        _write_outlook(state, config, seat, side.peons[slot], row)


@compiled
def _damage_in_use(state: State, config: Config) -> int:
    card = config.cards[state.card]
    return card.amount if state.phase == Phase.TARGET and card.verb == Verb.DAMAGE else 0


@compiled
def _write_seat(state: State, config: Config, side: Side, row: Floats) -> None:
    surplus = max(0, side.sanity - config.starting_sanity)
    row[SEAT.sanity] = (side.sanity - surplus) / config.starting_sanity
    row[SEAT.surplus] = surplus / (surplus + config.starting_sanity)
    row[SEAT.hand_size] = TOTAL_SCALE * side.hand_size
    row[SEAT.pile_size] = side.pile_size / DECK_SIZE
    row[SEAT.units] = TOTAL_SCALE * (ready(side, 0) + ready(side, 1))
    row[SEAT.peons] = TOTAL_SCALE * side.num_peons
    damage = health = sneaking = poised = guards = stealth_guards = 0
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        damage += damage_of(config, peon)
        health += health_of(config, peon)
        sneaking += damage_of(config, peon) * int(peon.stealth)
        poised += damage_of(config, peon) * int(may_attack(peon))
        guards += int(peon.whacked == 0)
        stealth_guards += int(peon.whacked == 0 and peon.stealth)
    row[SEAT.damage] = TOTAL_SCALE * damage
    row[SEAT.toughness] = TOTAL_SCALE * health
    row[SEAT.stealth_damage] = TOTAL_SCALE * sneaking
    row[SEAT.ready_damage] = TOTAL_SCALE * poised
    row[SEAT.blockers] = TOTAL_SCALE * guards
    row[SEAT.stealth_blockers] = TOTAL_SCALE * stealth_guards
    row[SEAT.would_lose] = int(0 < side.sanity <= _damage_in_use(state, config))


@compiled
def _write_peon(config: Config, peon: Peon, row: Floats) -> None:
    row[PEON.card] = _number_of(config, peon.kind)
    row[PEON.cost] = POINT_SCALE * config.cards[peon.kind].price
    row[PEON.damage] = POINT_SCALE * damage_of(config, peon)
    row[PEON.toughness] = POINT_SCALE * (health_of(config, peon) - peon.assigned)
    row[PEON.stealth] = int(peon.stealth)
    row[PEON.whacked] = peon.whacked / DAZED
    row[PEON.hung_over] = int(peon.hung_over)
    row[PEON.fighting] = int(peon.attacking) + peon.blocking / config.num_slots


@compiled
def _write_outlook(state: State, config: Config, seat: int, peon: Peon, row: Floats) -> None:
    """What would come of picking this peon now."""
    other = state.sides[1 - seat]
    if state.phase == Phase.TARGET:
        row[PEON.could_fall] = int(_damage_in_use(state, config) >= health_of(config, peon))
    if seat == active_seat(state):
        if may_attack(peon) and state.phase <= Phase.ATTACK.value:
            _write_attack_outlook(config, peon, other, state.phase != Phase.TARGET.value, row)
    elif state.phase == Phase.BLOCK and may_block(peon, other.peons[state.focus]):
        attacker = other.peons[state.focus]
        blockers, damage = blockers_on(config, state.sides[seat], state.focus)
        row[PEON.could_fall] = int(damage_of(config, attacker) >= health_of(config, peon))
        needed = health_of(config, attacker) - damage
        row[PEON.exchange] = int(0 < needed <= damage_of(config, peon))
        row[PEON.at_stake] = POINT_SCALE * damage_of(config, attacker) * int(blockers == 0)
    elif state.phase == Phase.ORDER and peon.blocking == state.focus + 1 and peon.assigned == 0:
        row[PEON.could_fall] = int(damage_to_assign(state, config) >= health_of(config, peon))


@compiled
def _write_attack_outlook(
    config: Config, peon: Peon, enemy: Side, with_falls: bool, row: Floats
) -> None:
    blockers, falls, in_vain = 0, False, False
    for slot in range(enemy.num_peons):
        blocker = enemy.peons[slot]
        if may_block(blocker, peon):
            blockers += 1
            if damage_of(config, blocker) >= health_of(config, peon):
                falls = True
                in_vain |= health_of(config, blocker) > damage_of(config, peon)
    if with_falls:
        row[PEON.could_fall] = int(falls)
    row[PEON.exchange] = int(in_vain)
    row[PEON.at_stake] = 1.0 / (1 + blockers)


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
def _write_properties(config: Config, own: Side, rows: Floats) -> None:
    held = int_scratch(_HELD_LIST)
    list_kinds(held, own.hand, config.num_kinds)
    for resource in range(RESOURCES):
        row = rows[resource * PROPERTY.width :]
        row[PROPERTY.in_hand] = COPY_SCALE * own.hand[resource]
        row[PROPERTY.in_play] = POINT_SCALE * own.in_play[resource]
        row[PROPERTY.ready] = POINT_SCALE * ready(own, resource)
        wanting = enabled = most = 0
        for place in range(1, held[0] + 1):  # the properties among them cost nothing
            copies, cost = own.hand[held[place]], config.cards[held[place]].cost
            lacking = cost[resource] - own.in_play[resource]
            has_the_rest = cost[1 - resource] <= own.in_play[1 - resource]
            wanting += copies * int(lacking > 0)
            enabled += copies * int(lacking == 1) * int(has_the_rest)
            most = max(most, lacking)
        row[PROPERTY.wanted_by] = COPY_SCALE * wanting
        row[PROPERTY.would_enable] = COPY_SCALE * enabled
        row[PROPERTY.most_lacking] = POINT_SCALE * most


@compiled
def _write_peon_cards(config: Config, own: Side, returning: bool, out: Floats) -> None:
    units = ready(own, 0) + ready(own, 1)
    for kind in range(RESOURCES, end_of(config, Family.PEON)):
        if own.hand[kind] > 0 or (returning and own.hospital[kind] > 0):
            card = config.cards[kind]
            row = field_of(out, config, Field.PEON_CARDS)[(kind - RESOURCES) * PEON_CARD.width :]
            row[PEON_CARD.in_hand] = COPY_SCALE * own.hand[kind]
            row[PEON_CARD.cost] = POINT_SCALE * card.price
            row[PEON_CARD.units_left] = POINT_SCALE * max(0, units - card.price)
            row[PEON_CARD.damage] = POINT_SCALE * card.damage
            row[PEON_CARD.toughness] = POINT_SCALE * card.toughness
            row[PEON_CARD.stealth] = int(card.stealth)


@compiled
def _prey_of(config: Config, card: Card, enemy: Side) -> float:
    """The cost of the dearest enemy peon that a card's damage would fell; 2 if it would win."""
    if card.verb != Verb.DAMAGE.value:
        return 0.0
    if aims_at(card, Target.OPPONENT) and card.amount >= enemy.sanity:
        return 2.0
    dearest = 0
    for slot in range(enemy.num_peons if aims_at(card, Target.ENEMY_PEON) else 0):
        if health_of(config, enemy.peons[slot]) <= card.amount:
            dearest = max(dearest, config.cards[enemy.peons[slot].kind].price)
    return POINT_SCALE * dearest


@compiled
def _write_effect(config: Config, kind: int, own: Side, enemy: Side, row: Floats) -> None:
    card = config.cards[kind]
    row[EFFECT.in_hand] = COPY_SCALE * own.hand[kind]
    row[EFFECT.cost] = POINT_SCALE * card.price
    row[EFFECT.prey] = _prey_of(config, card, enemy)
    row[EFFECT.does + card.verb] = POINT_SCALE * card.amount


@compiled
def _write_effects_and_articles(config: Config, own: Side, enemy: Side, out: Floats) -> None:
    effects, articles = first_of(config, Family.EFFECT), first_of(config, Family.ARTICLE)
    for kind in range(effects, articles):
        if own.hand[kind] > 0:
            row = field_of(out, config, Field.EFFECTS)[(kind - effects) * EFFECT.width :]
            _write_effect(config, kind, own, enemy, row)
    for kind in range(articles, config.num_kinds):
        if own.hand[kind] + own.in_play[kind] > 0:
            row = field_of(out, config, Field.ARTICLES)[(kind - articles) * ARTICLE.width :]
            _write_effect(config, kind, own, enemy, row)
            alcohol, cigarettes = config.cards[kind].use_cost[0], config.cards[kind].use_cost[1]
            row[ARTICLE.use_cost] = POINT_SCALE * (alcohol + cigarettes)
            row[ARTICLE.ready] = COPY_SCALE * ready(own, kind)
            row[ARTICLE.spent] = COPY_SCALE * own.spent[kind]


@compiled
def _write_enemy_cards(config: Config, enemy: Side, family: int, rows: Floats) -> None:
    first = first_of(config, family)
    unit = POINT_SCALE if family == Family.PROPERTY else COPY_SCALE
    for kind in range(first, end_of(config, family)):
        if enemy.in_play[kind] > 0:
            row = rows[(kind - first) * ENEMY_CARD.width :]
            row[ENEMY_CARD.in_play] = unit * enemy.in_play[kind]
            row[ENEMY_CARD.spent] = unit * enemy.spent[kind]
            row[ENEMY_CARD.cost] = POINT_SCALE * config.cards[kind].price


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    kinds, enemy = config.num_kinds, state.sides[1 - seat]
    write_counts(field_of(out, config, Field.ENEMY_HAND), enemy.hand, kinds, COPY_SCALE)
    for place in range(SEATS):
        side = state.sides[seat ^ place]
        row = field_of(out, config, Field.PILES)[place * DECK_SIZE :]
        write_pile(row, side.pile, side.pile_size, kinds)
