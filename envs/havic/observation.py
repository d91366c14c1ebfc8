"""What a seat sees of a game of Havic.

A card's numbers and properties are in fifths, copies of a card in halves, and a seat's totals in
tenths. The layout depends on the set alone, not on the decks in play.
"""

from enum import IntEnum

from vexzoo.envs.authoring import (
    Floats,
    ObservationField,
    compiled,
    int_scratch,
    list_kinds,
    piece,
    write_counts,
    write_pile,
)
from vexzoo.envs.havic.actions import Move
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

_POINT = 0.2
_COPY = 0.5
_HELD_LIST = 1 + MAX_KINDS
_COUNT = 0.1

# Floats a row.
_VERBS = len(Verb)
_SEAT = 14
_PROPERTY = 6
_PEON_CARD = 6
_EFFECT = 3 + _VERBS
_ARTICLE = 3 + _EFFECT
_ENEMY_CARD = 3
_PEON = 11


class Field(IntEnum):
    PHASE = 0
    TO_ACT = 1
    DECKS = 2
    SEATS = 3
    IN_USE = 4
    FIGHT = 5
    PROPERTIES = 6
    PEON_CARDS = 7
    EFFECTS = 8
    ARTICLES = 9
    ENEMY_PROPERTIES = 10
    ENEMY_ARTICLES = 11
    OWN_PEONS = 12
    ENEMY_PEONS = 13
    HOSPITALS = 14
    SHOWN = 15
    ENEMY_HAND = 16
    PILES = 17


def _upper_bound(config: Config) -> float:
    """No float exceeds a whole deck of the largest number, raised as far as it can be."""
    cards = config.cards[: config.num_kinds]
    largest = max(max(card.damage, card.toughness, card.amount, card.price) for card in cards)
    # Twice, as a written position may start with raised peons and the cards still in hand.
    points = DECK_SIZE * max(largest, RESOURCES) + 2 * config.most_raised
    return float(max(_POINT * points, _COPY * DECK_SIZE))


def parts(config: Config) -> dict[Field, ObservationField]:
    _, peons, effects, articles = (kinds_in(config, family) for family in Family)
    most = _upper_bound(config)

    def numbers(shape: int | tuple[int, ...], meaning: str, *moves: Move) -> ObservationField:
        return ObservationField(shape, meaning, high=most, rows_for=moves)

    enemy_card = "copies in play; those whacked or idle; cost"
    return {
        Field.PHASE: ObservationField(
            len(Phase), "one-hot: property, main, target, attack, block, order"
        ),
        Field.TO_ACT: ObservationField(1, "I am to act"),
        Field.DECKS: ObservationField((SEATS, config.num_decks), "one-hot: the seat's deck"),
        Field.SEATS: numbers(
            (SEATS, _SEAT),
            "sanity as a share of that at the start, up to 1; sanity above that, squashed; cards "
            "in hand; share of the deck left; unwhacked properties; peons; their damage; their "
            "toughness left; the damage of those with stealth; of those that may attack; "
            "unwhacked peons; unwhacked stealth peons; the card in use would take its last sanity; "
            "is the opponent",
            Move.AIM_PLAYER,
        ),
        Field.IN_USE: numbers(
            2 + _VERBS, "of the card being aimed: its number; targets to pick; its *verb*"
        ),
        Field.FIGHT: numbers(
            7,
            "unblocked damage; it would end the game; of the attacker in question: slot, damage, "
            "toughness that its blockers leave it, blockers, damage not assigned yet",
        ),
        Field.PROPERTIES: numbers(
            (RESOURCES, _PROPERTY),
            "mine: copies in hand; in play; unwhacked; cards in hand that need more of it; those "
            "that one more would pay for; the most that one of them lacks",
            Move.DROP,
        ),
        Field.PEON_CARDS: numbers(
            (peons, _PEON_CARD),
            "if I hold it or can return it now: copies in hand; cost; units left after paying; "
            "damage; toughness; stealth",
            Move.RECRUIT,
            Move.AIM_HOSPITAL,
        ),
        Field.EFFECTS: numbers(
            (effects, _EFFECT), "if I hold it: copies; cost; its *prey*; its *verb*", Move.CAST
        ),
        Field.ARTICLES: numbers(
            (articles, _ARTICLE),
            "if I have it: as for an effect; then cost of a use; copies ready; copies whacked or "
            "idle",
            Move.INSTALL,
            Move.USE,
        ),
        Field.ENEMY_PROPERTIES: numbers((RESOURCES, _ENEMY_CARD), enemy_card, Move.AIM_PROPERTY),
        Field.ENEMY_ARTICLES: numbers((articles, _ENEMY_CARD), enemy_card, Move.AIM_ARTICLE),
        Field.OWN_PEONS: numbers(
            (config.num_slots, _PEON),
            "by slot: the card's number; cost; damage; toughness left; stealth; whacked (1 if it "
            "misses an unwhacking, else ½); hung over; 1 if it attacks, or the slot of the "
            "attacker that it blocks; its *outlook*",
            Move.ATTACK,
            Move.BLOCK,
            Move.AIM_OWN_PEON,
        ),
        Field.ENEMY_PEONS: numbers(
            (config.num_slots, _PEON), "the same for the opponent", Move.HIT, Move.AIM_ENEMY_PEON
        ),
        Field.HOSPITALS: numbers((SEATS, config.num_kinds), "copies of each card in the hospital"),
        Field.SHOWN: numbers((SEATS, peons), "copies of each peon that both know to be in hand"),
        Field.ENEMY_HAND: ObservationField(
            config.num_kinds, "copies of each card in the opponent's hand", high=most, secret=True
        ),
        Field.PILES: ObservationField(
            (SEATS, DECK_SIZE), "each deck's cards from the top", secret=True
        ),
    }


@compiled
def observe(state: State, config: Config, seat: int, out: Floats) -> None:
    own, enemy = state.sides[seat], state.sides[1 - seat]
    piece(out, config, Field.PHASE)[state.phase] = 1.0
    piece(out, config, Field.TO_ACT)[0] = int(state.player == seat)
    for place in range(SEATS):
        _write_side(state, config, seat ^ place, place, out)
    if state.phase == Phase.TARGET:
        row = piece(out, config, Field.IN_USE)
        row[0], row[1] = _number_of(config, state.card), _COPY * state.picks
        row[2 + config.cards[state.card].verb] = _POINT * config.cards[state.card].amount
    elif state.phase >= Phase.ATTACK.value:
        _write_fight(state, config, piece(out, config, Field.FIGHT))
    _write_properties(config, own, piece(out, config, Field.PROPERTIES))
    returning = state.phase == Phase.TARGET and config.cards[state.card].verb == Verb.RETURN
    _write_peon_cards(config, own, returning and state.player == seat, out)
    _write_effects_and_articles(config, own, enemy, out)
    _write_enemy_cards(config, enemy, Family.PROPERTY, piece(out, config, Field.ENEMY_PROPERTIES))
    _write_enemy_cards(config, enemy, Family.ARTICLE, piece(out, config, Field.ENEMY_ARTICLES))


@compiled
def _number_of(config: Config, kind: int) -> float:
    return (kind + 1) / config.num_kinds


@compiled
def _write_side(state: State, config: Config, seat: int, place: int, out: Floats) -> None:
    side, peon_kinds = state.sides[seat], kinds_in(config, Family.PEON)
    piece(out, config, Field.DECKS)[place * config.num_decks + side.deck] = 1.0
    row = piece(out, config, Field.SEATS)[place * _SEAT :]
    _write_seat(state, config, side, row)
    row[_SEAT - 1] = place
    hospital = piece(out, config, Field.HOSPITALS)[place * config.num_kinds :]
    write_counts(hospital, side.hospital, config.num_kinds, _COPY)
    shown = piece(out, config, Field.SHOWN)[place * peon_kinds :]
    write_counts(shown, side.shown[RESOURCES:], peon_kinds, _COPY)
    rows = piece(out, config, Field.OWN_PEONS.value + place)
    for slot in range(side.num_peons):
        _write_peon(config, side.peons[slot], rows[slot * _PEON :])
        _write_outlook(state, config, seat, side.peons[slot], rows[slot * _PEON + 8 :])


@compiled
def _damage_in_use(state: State, config: Config) -> int:
    card = config.cards[state.card]
    return card.amount if state.phase == Phase.TARGET and card.verb == Verb.DAMAGE else 0


@compiled
def _write_seat(state: State, config: Config, side: Side, row: Floats) -> None:
    surplus = max(0, side.sanity - config.starting_sanity)
    row[0] = (side.sanity - surplus) / config.starting_sanity
    row[1] = surplus / (surplus + config.starting_sanity)
    row[2], row[3] = _COUNT * side.hand_size, side.pile_size / DECK_SIZE
    row[4], row[5] = _COUNT * (ready(side, 0) + ready(side, 1)), _COUNT * side.num_peons
    damage = health = sneaking = poised = guards = stealth_guards = 0
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        damage += damage_of(config, peon)
        health += health_of(config, peon)
        sneaking += damage_of(config, peon) * int(peon.stealth)
        poised += damage_of(config, peon) * int(may_attack(peon))
        guards += int(peon.whacked == 0)
        stealth_guards += int(peon.whacked == 0 and peon.stealth)
    row[6], row[7] = _COUNT * damage, _COUNT * health
    row[8], row[9] = _COUNT * sneaking, _COUNT * poised
    row[10], row[11] = _COUNT * guards, _COUNT * stealth_guards
    row[12] = int(0 < side.sanity <= _damage_in_use(state, config))


@compiled
def _write_peon(config: Config, peon: Peon, row: Floats) -> None:
    row[0], row[1] = _number_of(config, peon.kind), _POINT * config.cards[peon.kind].price
    row[2] = _POINT * damage_of(config, peon)
    row[3] = _POINT * (health_of(config, peon) - peon.assigned)
    row[4], row[5], row[6] = int(peon.stealth), peon.whacked / DAZED, int(peon.hung_over)
    row[7] = int(peon.attacking) + peon.blocking / config.num_slots


@compiled
def _write_outlook(state: State, config: Config, seat: int, peon: Peon, row: Floats) -> None:
    """What would come of picking this peon now. The first float says that it could fall."""
    other = state.sides[1 - seat]
    if state.phase == Phase.TARGET:
        row[0] = int(_damage_in_use(state, config) >= health_of(config, peon))
    if seat == active_seat(state):
        if may_attack(peon) and state.phase <= Phase.ATTACK.value:
            _write_attack_outlook(config, peon, other, state.phase != Phase.TARGET.value, row)
    elif state.phase == Phase.BLOCK and may_block(peon, other.peons[state.focus]):
        attacker = other.peons[state.focus]
        blockers, damage = blockers_on(config, state.sides[seat], state.focus)
        row[0] = int(damage_of(config, attacker) >= health_of(config, peon))
        row[1] = int(damage < health_of(config, attacker) <= damage + damage_of(config, peon))
        row[2] = _POINT * damage_of(config, attacker) * int(blockers == 0)
    elif state.phase == Phase.ORDER and peon.blocking == state.focus + 1 and peon.assigned == 0:
        row[0] = int(damage_to_assign(state, config) >= health_of(config, peon))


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
        row[0] = int(falls)
    row[1], row[2] = int(in_vain), 1.0 / (1 + blockers)


@compiled
def _write_fight(state: State, config: Config, row: Floats) -> None:
    attacker, defender = state.sides[active_seat(state)], state.sides[1 - active_seat(state)]
    unblocked = 0
    for slot in range(attacker.num_peons):
        if attacker.peons[slot].attacking and blockers_on(config, defender, slot)[0] == 0:
            unblocked += damage_of(config, attacker.peons[slot])
    row[0], row[1] = _COUNT * unblocked, int(unblocked >= defender.sanity)
    if state.phase != Phase.ATTACK.value:
        peon = attacker.peons[state.focus]
        blockers, damage = blockers_on(config, defender, state.focus)
        row[2], row[3] = (state.focus + 1) / config.num_slots, _POINT * damage_of(config, peon)
        row[4], row[5] = _POINT * max(0, health_of(config, peon) - damage), _COPY * blockers
    if state.phase == Phase.ORDER:
        row[6] = _POINT * damage_to_assign(state, config)


@compiled
def _write_properties(config: Config, own: Side, rows: Floats) -> None:
    held = int_scratch(_HELD_LIST)
    list_kinds(held, own.hand, config.num_kinds)
    for resource in range(RESOURCES):
        row = rows[resource * _PROPERTY :]
        row[0], row[1] = _COPY * own.hand[resource], _POINT * own.in_play[resource]
        row[2] = _POINT * ready(own, resource)
        wanting = enabled = most = 0
        for place in range(1, held[0] + 1):  # the properties among them cost nothing
            copies, cost = own.hand[held[place]], config.cards[held[place]].cost
            lacking = cost[resource] - own.in_play[resource]
            has_the_rest = cost[1 - resource] <= own.in_play[1 - resource]
            wanting += copies * int(lacking > 0)
            enabled += copies * int(lacking == 1) * int(has_the_rest)
            most = max(most, lacking)
        row[3], row[4], row[5] = _COPY * wanting, _COPY * enabled, _POINT * most


@compiled
def _write_peon_cards(config: Config, own: Side, returning: bool, out: Floats) -> None:
    units = ready(own, 0) + ready(own, 1)
    for kind in range(RESOURCES, end_of(config, Family.PEON)):
        if own.hand[kind] > 0 or (returning and own.hospital[kind] > 0):
            card = config.cards[kind]
            row = piece(out, config, Field.PEON_CARDS)[(kind - RESOURCES) * _PEON_CARD :]
            row[0], row[1] = _COPY * own.hand[kind], _POINT * card.price
            row[2] = _POINT * max(0, units - card.price)
            row[3], row[4] = _POINT * card.damage, _POINT * card.toughness
            row[5] = int(card.stealth)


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
    return _POINT * dearest


@compiled
def _write_effect(config: Config, kind: int, own: Side, enemy: Side, row: Floats) -> None:
    card = config.cards[kind]
    row[0], row[1] = _COPY * own.hand[kind], _POINT * card.price
    row[2], row[3 + card.verb] = _prey_of(config, card, enemy), _POINT * card.amount


@compiled
def _write_effects_and_articles(config: Config, own: Side, enemy: Side, out: Floats) -> None:
    effects, articles = first_of(config, Family.EFFECT), first_of(config, Family.ARTICLE)
    for kind in range(effects, articles):
        if own.hand[kind] > 0:
            row = piece(out, config, Field.EFFECTS)[(kind - effects) * _EFFECT :]
            _write_effect(config, kind, own, enemy, row)
    for kind in range(articles, config.num_kinds):
        if own.hand[kind] + own.in_play[kind] > 0:
            row = piece(out, config, Field.ARTICLES)[(kind - articles) * _ARTICLE :]
            _write_effect(config, kind, own, enemy, row)
            row[_EFFECT] = _POINT * (
                config.cards[kind].use_cost[0] + config.cards[kind].use_cost[1]
            )
            row[_EFFECT + 1], row[_EFFECT + 2] = _COPY * ready(own, kind), _COPY * own.spent[kind]


@compiled
def _write_enemy_cards(config: Config, enemy: Side, family: int, rows: Floats) -> None:
    first = first_of(config, family)
    unit = _POINT if family == Family.PROPERTY else _COPY
    for kind in range(first, end_of(config, family)):
        if enemy.in_play[kind] > 0:
            row = rows[(kind - first) * _ENEMY_CARD :]
            row[0], row[1] = unit * enemy.in_play[kind], unit * enemy.spent[kind]
            row[2] = _POINT * config.cards[kind].price


@compiled
def privileged_state(state: State, config: Config, seat: int, out: Floats) -> None:
    kinds = config.num_kinds
    write_counts(piece(out, config, Field.ENEMY_HAND), state.sides[1 - seat].hand, kinds, _COPY)
    for place in range(SEATS):
        side, row = state.sides[seat ^ place], piece(out, config, Field.PILES)[place * DECK_SIZE :]
        write_pile(row, side.pile, side.pile_size, kinds)
