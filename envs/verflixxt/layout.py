"""The fields of Verflixxt's observation, and their columns."""

from enum import IntEnum

from vexzoo.envs.authoring import Columns, ObservationField, columns, numbered
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.state import Config, Phase

POINT_SCALE = 0.1
PIECE_SCALE = 0.5
SIGHT = 6  # how far ahead each of my pawns looks


class Field(IntEnum):
    PHASE = 0
    TO_ACT = 1
    VALUE = 2
    TURN = 3
    STOCKS = 4
    SEATS = 5
    MY_PAWNS = 6
    REVERSE = 7
    GUARDS = 8
    MY_CARDS = 9
    PAWNS = 10
    COURSE = 11
    COLLECTED = 12
    DISCARDS = 13
    HANDS = 14
    PILE = 15


# The field goes on with a column for each pawn.
TURN = columns(may_double="a yellow card began this turn, so a second card may follow")
STOCKS = columns(
    tiles="the share of the tiles that is still on the course",
    discs="the share of the discs that is not taken",
    cards="the share of the cards that is in the draw pile",
)
SEAT = columns(
    lead="its score less mine",
    disc_points="its points from discs",
    clover_gain="what one more clover would add to its score",
    spare_clover="it has a clover that turns no tile",
    odd_risk_tiles="it has an odd number of risk tiles",
    pawns_out="the share of its pawns that are not home",
    hand_size="its cards in hand, in twos",
)
SPOT = columns(
    worth="its worth to me",
    is_clover="is a clover",
    is_risk="is a risk tile",
    own_pawns="my pawns on it",
    rival_pawns="other pawns on it",
    guards="guards on it",
)
LEG = columns(
    points="what the move scores at once, by the tile left, a disc and a hat brought home",
    ends_home="the move ends at the finish",
    reaches_hat="the move reaches the happy hat's tile",
    reaches_cap="the move reaches the cursed cap's tile",
    to=(SPOT, "the tile reached"),
)
PAWN = columns(
    to_go="the pawn's distance from the finish",
    wears_hat="it wears the happy hat",
    wears_cap="it wears the cursed cap",
)
MY_PAWN = columns(
    move=(LEG, ""),
    pawn=(PAWN, ""),
    on=(SPOT, "its own tile"),
    ahead=(SIGHT, "the worth of each of the next tiles"),
)
GUARD = columns(
    to_go="its distance from the finish",
    disc="the disc that its move would earn",
    on=(SPOT, "its own tile"),
    to=(SPOT, "the tile reached"),
)
# The field goes on with a preview for each pawn, and one for the cap's reversed move.
CARD = columns(
    copies="copies in my hand, in twos",
    value="its value, as a share of the highest",
    is_yellow="is yellow",
    reaches_hat="a pawn of mine would reach a rival's happy hat",
    sheds_cap="my cap's wearer would reach a rival pawn",
    guard_disc="the disc that a guard's move would earn",
)
PREVIEW = columns(
    points="points at once",
    worth_if_empty="the worth of the tile reached, if no piece is on it",
    worth_if_occupied="that worth, if a piece is on it",
)
TILE = columns(
    points="the points of a plus or minus tile",
    is_clover="is a clover",
    risk_points="the points of a risk tile",
    guards="guards on it",
    pawns="pawns on it",
)


def _with_previews(card: Columns, pawns: int) -> Columns:
    previews = {f"pawn_{number}": (PREVIEW, f"with pawn {number}") for number in range(pawns)}
    return columns(card, **previews, reverse=(PREVIEW, "with the cap reversed"))


def observation_fields(config: Config) -> dict[Field, ObservationField]:
    seats, pawns = config.num_players, config.num_pawns
    card_kinds = numbered("card", config.num_card_kinds)
    # One tile can swing a score by twice its points, and pieces can all share a tile.
    swing = 2 * POINT_SCALE * config.potential_span
    crowd = PIECE_SCALE * (seats * pawns + config.num_guards)
    most = max(swing, crowd, PIECE_SCALE * config.num_tiles) + 1.0

    def signed(rows: int, row: Columns, meaning: str, *moves: Move) -> ObservationField:
        return ObservationField((rows, row), meaning, -most, most, rows_for=moves)

    return {
        Field.PHASE: ObservationField(Phase, "one-hot"),
        Field.TO_ACT: ObservationField(numbered("seat", seats), "one-hot: the seat to act"),
        Field.VALUE: ObservationField(
            columns(value_minus_1="", value=(config.highest_value + 1, "")),
            "one-hot: the card or die in play",
        ),
        Field.TURN: ObservationField(
            columns(TURN, arrived=(pawns, "one-hot: the pawn that chooses about hats")),
            "the turn so far",
        ),
        Field.STOCKS: ObservationField(STOCKS, "what is left"),
        Field.SEATS: signed(seats, SEAT, "by seat"),
        Field.MY_PAWNS: signed(
            pawns,
            MY_PAWN,
            "by pawn of mine that is out, with its move by the value in play",
            Move.PAWN,
            Move.ATTACK,
        ),
        Field.REVERSE: signed(int(config.with_cards), LEG, "my cap's reversed move", Move.REVERSE),
        Field.GUARDS: signed(
            config.num_guards, GUARD, "by guard; only `to_go` unless I may move it", Move.GUARD
        ),
        Field.MY_CARDS: signed(
            card_kinds.width, _with_previews(CARD, pawns), "by card, if I hold it", Move.CARD
        ),
        Field.PAWNS: ObservationField((seats, pawns, PAWN), "by seat, then pawn"),
        Field.COURSE: signed(config.num_tiles, TILE, "by tile, from the finish back"),
        Field.COLLECTED: ObservationField(
            (seats, numbered("tile", config.num_tile_kinds)),
            "by seat: the tiles held of each kind, in twos",
            high=most,
        ),
        Field.DISCARDS: ObservationField(
            card_kinds, "the share of each kind of card that lies in the discards"
        ),
        Field.HANDS: ObservationField(
            (seats, card_kinds), "by seat: copies in hand, in twos", secret=True
        ),
        Field.PILE: ObservationField(
            numbered("depth", config.num_cards),
            "the draw pile from the top: (kind + 1) / kinds",
            secret=True,
        ),
    }
