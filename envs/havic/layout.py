"""The fields of Havic's observation, and their columns. They depend on the set, not the decks."""

from dataclasses import replace
from enum import IntEnum
from typing import cast

from vexzoo.envs.authoring import Columns, ObservationField, columns, numbered
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.board import kinds_in
from vexzoo.envs.havic.state import DECK_SIZE, RESOURCES, SEATS, Config, Family, Phase, Verb

POINT_SCALE = 0.2  # for a card's numbers, and for properties
COPY_SCALE = 0.5
TOTAL_SCALE = 0.1  # for a seat's totals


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


# A further column would move every float after it, so `fetch` shares that of `draw`.
_VERBS = {verb.name: verb.value for verb in Verb if verb != Verb.FETCH}
_DOES = cast(type[IntEnum], IntEnum("Does", _VERBS)), "its amount, in the column of what it does"

TO_ACT = columns(me="")
PLAIN_SEAT = columns(
    sanity="its sanity as a share of that at the start, up to 1",
    surplus="its sanity above that, s, as s / (s + starting sanity)",
    hand_size="its cards in hand",
    pile_size="the share of its deck that is left",
)
SEAT = columns(
    PLAIN_SEAT,
    units="its unwhacked properties",
    peons="its peons",
    damage="their damage",
    toughness="their toughness left",
    stealth_damage="the damage of those with stealth",
    ready_damage="the damage of those that may attack",
    blockers="its unwhacked peons",
    stealth_blockers="those of them with stealth",
    would_lose="the damage being aimed would take its last sanity",
    is_opponent="is the opponent",
)
PLAIN_IN_USE = columns(card="its number", picks="the targets still to pick, in twos")
IN_USE = columns(PLAIN_IN_USE, does=_DOES)
FIGHT = columns(
    unblocked="the damage of the attackers that nobody blocks, in tens",
    is_lethal="that would end the game",
    slot="the slot of the attacker in question",
    damage="its damage",
    toughness="the toughness that its blockers leave it",
    blockers="its blockers, in twos",
    unassigned="its damage that is not assigned yet",
)
PLAIN_PERMANENT = columns(
    in_hand="copies in my hand", in_play="copies in play", ready="those unwhacked"
)
PROPERTY = columns(
    PLAIN_PERMANENT,
    wanted_by="the cards in my hand that need more of it, in twos",
    would_enable="those of them that one more would pay for",
    most_lacking="the most that one of them lacks",
)
PEON_CARD = columns(
    in_hand="copies in my hand",
    cost="its cost",
    units_left="my units less its cost, both resources added together, and at least 0",
    damage="its damage",
    toughness="its toughness",
    stealth="it has stealth",
)
EFFECT = columns(
    in_hand="copies in my hand",
    cost="its cost",
    prey="the highest cost of an enemy peon that its damage would fell; 2 if it would win",
    does=_DOES,
)
ARTICLE = columns(
    EFFECT,
    use_cost="the cost of a use",
    ready="copies in play and ready",
    spent="copies whacked or idle",
)
PLAIN_ENEMY_CARD = columns(in_play="copies in play", spent="those whacked or idle")
ENEMY_CARD = columns(PLAIN_ENEMY_CARD, cost="its cost")
PEON = columns(
    card="its card's number",
    cost="its cost",
    damage="its damage",
    toughness="its toughness left",
    stealth="it has stealth",
    whacked="1 if it is to miss an unwhacking, else ½ if it is whacked",
    hung_over="it is hung over",
    fighting="1 if it attacks, or the slot of the attacker that it blocks",
    could_fall="a blocker, the attacker in question, or the damage being aimed or assigned "
    "could fell it",
    exchange="able to attack: a blocker that fells it would survive; able to block: adding it "
    "fells the attacker",
    at_stake="able to attack: 1 / (1 + its possible blockers); able to block: the damage that it "
    "would stop",
)

PLAIN_FIGHT = columns(
    slot="the slot of the attacker in question", unassigned="its damage that is not assigned yet"
)
PLAIN_HELD = columns(in_hand="copies in my hand")
PLAIN_PEON = columns(
    card="its card's number",
    damage="its damage",
    toughness="its toughness left",
    stealth="it has stealth",
    whacked="1 if it is to miss an unwhacking, else ½ if it is whacked",
    hung_over="it is hung over",
    fighting="1 if it attacks, or the slot of the attacker that it blocks",
)


def _upper_bound(config: Config) -> float:
    """No float exceeds a whole deck of the largest number, raised as far as it can be."""
    cards = config.cards[: config.num_kinds]
    largest = max(max(card.damage, card.toughness, card.amount, card.price) for card in cards)
    # Twice, as a written position may start with raised peons and the cards still in hand.
    points = DECK_SIZE * max(largest, RESOURCES) + 2 * config.most_raised
    return float(max(POINT_SCALE * points, COPY_SCALE * DECK_SIZE))


def observation_fields(config: Config) -> dict[Field, ObservationField]:
    _, peons, effects, articles = (kinds_in(config, family) for family in Family)
    slots, kinds, most = config.num_slots, numbered("card", config.num_kinds), _upper_bound(config)

    def rows(count: int, row: Columns, meaning: str, *moves: Move) -> ObservationField:
        ids = ("card",) if row is PEON else ()
        return ObservationField((count, row), meaning, high=most, rows_for=moves, id_columns=ids)

    return {
        Field.PHASE: ObservationField(Phase, "one-hot"),
        Field.TO_ACT: ObservationField(TO_ACT, "I am to act"),
        Field.DECKS: ObservationField(
            (SEATS, numbered("deck", config.num_decks)), "by seat, one-hot: its deck"
        ),
        Field.SEATS: rows(SEATS, SEAT, "by seat", Move.AIM_PLAYER),
        Field.IN_USE: ObservationField(
            IN_USE, "the card being aimed", high=most, id_columns=("card",)
        ),
        Field.FIGHT: ObservationField(FIGHT, "the attack under way", high=most),
        Field.PROPERTIES: rows(RESOURCES, PROPERTY, "by property, mine", Move.DROP),
        Field.PEON_CARDS: rows(
            peons,
            PEON_CARD,
            "by kind of peon, if I hold it or can return it now",
            Move.RECRUIT,
            Move.AIM_HOSPITAL,
        ),
        Field.EFFECTS: rows(effects, EFFECT, "by kind of effect, if I hold it", Move.CAST),
        Field.ARTICLES: rows(
            articles, ARTICLE, "by kind of article, if I have it", Move.INSTALL, Move.USE
        ),
        Field.ENEMY_PROPERTIES: rows(
            RESOURCES, ENEMY_CARD, "by property, the opponent's", Move.AIM_PROPERTY
        ),
        Field.ENEMY_ARTICLES: rows(
            articles, ENEMY_CARD, "by kind of article, the opponent's", Move.AIM_ARTICLE
        ),
        Field.OWN_PEONS: rows(
            slots, PEON, "by slot, mine", Move.ATTACK, Move.BLOCK, Move.AIM_OWN_PEON
        ),
        Field.ENEMY_PEONS: rows(
            slots, PEON, "by slot, the opponent's", Move.HIT, Move.AIM_ENEMY_PEON
        ),
        Field.HOSPITALS: rows(SEATS, kinds, "by seat: copies in the hospital"),
        Field.SHOWN: rows(
            SEATS, numbered("peon", peons), "by seat: copies that both know to be in hand"
        ),
        Field.ENEMY_HAND: ObservationField(
            kinds, "copies in the opponent's hand", high=most, secret=True
        ),
        Field.PILES: ObservationField(
            (SEATS, numbered("depth", DECK_SIZE)),
            "by seat: the numbers of its deck's cards, from the top",
            secret=True,
        ),
    }


_PLAIN_COLUMNS = {
    Field.SEATS: PLAIN_SEAT,
    Field.IN_USE: PLAIN_IN_USE,
    Field.FIGHT: PLAIN_FIGHT,
    Field.PROPERTIES: PLAIN_PERMANENT,
    Field.PEON_CARDS: PLAIN_HELD,
    Field.EFFECTS: PLAIN_HELD,
    Field.ARTICLES: PLAIN_PERMANENT,
    Field.ENEMY_PROPERTIES: PLAIN_ENEMY_CARD,
    Field.ENEMY_ARTICLES: PLAIN_ENEMY_CARD,
    Field.OWN_PEONS: PLAIN_PEON,
    Field.ENEMY_PEONS: PLAIN_PEON,
}


def plain_fields(config: Config) -> dict[Field, ObservationField]:
    """The same fields with fewer columns: no previews, no totals, and nothing printed on a card."""
    fields = {name: field for name, field in observation_fields(config).items() if not field.secret}
    for name, row in _PLAIN_COLUMNS.items():
        # Here a card's number is all that tells what it is, so a network must read it.
        field = fields[name]
        fields[name] = replace(field, shape=(*field.dimensions[:-1], row), id_columns=())
    fields[Field.PEON_CARDS] = replace(fields[Field.PEON_CARDS], meaning="by kind of peon")
    return fields
