"""The fields of Verflixxt's observations, default and plain, and their columns."""

import functools
from enum import IntEnum

from vexzoo.envs.authoring import Columns, ObservationField, columns, numbered
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.state import SIGHT, Config, Face, FlixxyDie, Phase

POINT_SCALE = 0.1
PIECE_SCALE = 0.5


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
    FLIXXY = 16
    FLIXXY_MOVE = 17
    VERFLIXXT_TILES = 18
    NOCHMAL_SEATS = 19
    TILE_ORDER = 20


# The field goes on with a column for each pawn.
TURN = columns(may_double="a yellow card began this turn, so a second card may follow")
STOCKS = columns(
    tiles="the share of the tiles that is still on the course",
    discs="the share of the discs that is not taken",
    cards="the share of the cards that is in the draw pile",
)
PLAIN_SEAT = columns(disc_points="its points from discs", hand_size="its cards in hand, in twos")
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
# The field goes on with a preview for each pawn, for the cap's reversed move and for Flixxy.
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
PLAIN_TILE = columns(
    points="the points of a plus or minus tile",
    is_clover="is a clover",
    risk_points="the points of a risk tile",
)
TILE = columns(PLAIN_TILE, guards="guards on it", pawns="pawns on it")
FLIXXY = columns(
    to_go="its distance from the finish",
    die=(FlixxyDie, "one-hot: its die, which is `may_not` after a turn's first card"),
)
FLIXXY_MOVE = columns(
    points="what the move scores at once, by the tile left and a lap chip",
    ends_lap="the move ends a lap",
    on=(SPOT, "its own tile"),
    to=(SPOT, "the tile reached"),
)
NOCHMAL_SEAT = columns(
    chip_points="its points from lap chips", last=(PLAIN_TILE, "the tile that it got last")
)


def tabulate(config: Config) -> None:
    """Work out once the floats that would otherwise be worked out for each observation."""
    for tiles in range(len(config.to_go)):
        config.to_go[tiles] = tiles / (config.num_tiles + 1)
    for pieces in range(len(config.crowds)):
        config.crowds[pieces] = PIECE_SCALE * pieces
    for kind in range(config.num_card_kinds):
        config.card_shares[kind] = 1 / config.cards[kind].copies
    for kind in range(config.num_tile_kinds):
        face, points = config.tiles[kind].face, config.tiles[kind].points
        row = config.tile_columns[kind * PLAIN_TILE.width :]
        sign = int(face == Face.PLUS) - int(face == Face.MINUS)
        row[PLAIN_TILE.points] = POINT_SCALE * (points * sign)
        row[PLAIN_TILE.is_clover] = int(face == Face.CLOVER)
        row[PLAIN_TILE.risk_points] = POINT_SCALE * (points * int(face == Face.RISK))


def _card_with_previews(config: Config) -> Columns:
    previews = {f"pawn_{n}": (PREVIEW, f"with pawn {n}") for n in range(config.num_pawns)}
    previews["reverse"] = PREVIEW, "with the cap reversed"
    if config.nochmal:
        previews["flixxy"] = PREVIEW, "with Flixxy"
    return columns(CARD, **previews)


def _bound(config: Config) -> float:
    # One tile can swing a score by twice its points, and pieces can all share a tile.
    swing = 2 * POINT_SCALE * config.potential_span
    crowd = PIECE_SCALE * (config.num_players * config.num_pawns + config.num_guards)
    return max(swing, crowd, PIECE_SCALE * config.num_tiles) + 1.0


def _signed(
    config: Config, rows: int, row: Columns, meaning: str, *moves: Move
) -> ObservationField:
    return ObservationField((rows, row), meaning, -_bound(config), _bound(config), rows_for=moves)


def _shared_fields(config: Config) -> dict[Field, ObservationField]:
    seats, pawns = config.num_players, config.num_pawns
    fields = {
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
        Field.PAWNS: ObservationField((seats, pawns, PAWN), "by seat, then pawn"),
        Field.COLLECTED: ObservationField(
            (seats, numbered("tile", config.num_tile_kinds)),
            "by seat: the tiles held of each kind, in twos",
            high=_bound(config),
        ),
        Field.DISCARDS: ObservationField(
            numbered("card", config.num_card_kinds),
            "the share of each kind of card that lies in the discards",
        ),
    }
    return fields | _nochmal_fields(config) if config.nochmal else fields


def _nochmal_fields(config: Config) -> dict[Field, ObservationField]:
    return {
        Field.FLIXXY: ObservationField((1, FLIXXY), "Flixxy", rows_for=(Move.FLIXXY,)),
        Field.VERFLIXXT_TILES: ObservationField(
            numbered("tile", config.num_verflixxt_tiles),
            "by Verflixxt tile, from the finish back: its distance from the finish",
        ),
        Field.NOCHMAL_SEATS: _signed(config, config.num_players, NOCHMAL_SEAT, "by seat"),
        Field.TILE_ORDER: ObservationField(
            numbered("tile", config.num_tiles - config.num_verflixxt_tiles),
            "all collected tiles, seat after seat and oldest first: (kind + 1) / kinds",
        ),
    }


def plain_fields(config: Config) -> dict[Field, ObservationField]:
    fields = _shared_fields(config) | {
        Field.SEATS: _signed(
            config, config.num_players * int(config.with_cards), PLAIN_SEAT, "by seat"
        ),
        Field.GUARDS: ObservationField(
            (config.num_guards, columns(to_go="its distance from the finish")),
            "by guard",
            rows_for=(Move.GUARD,),
        ),
        Field.MY_CARDS: ObservationField(
            numbered("card", config.num_card_kinds), "copies in my hand, in twos"
        ),
        Field.COURSE: _signed(
            config, config.num_tiles, PLAIN_TILE, "by tile, from the finish back"
        ),
    }
    return dict(sorted(fields.items()))


def observation_fields(config: Config) -> dict[Field, ObservationField]:
    seats, signed = config.num_players, functools.partial(_signed, config)
    fields = _shared_fields(config) | {
        Field.STOCKS: ObservationField(STOCKS, "what is left"),
        Field.SEATS: signed(seats, SEAT, "by seat"),
        Field.MY_PAWNS: signed(
            config.num_pawns,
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
            config.num_card_kinds, _card_with_previews(config), "by card, if I hold it", Move.CARD
        ),
        Field.COURSE: signed(config.num_tiles, TILE, "by tile, from the finish back"),
        Field.HANDS: ObservationField(
            (seats, numbered("card", config.num_card_kinds)),
            "by seat: copies in hand, in twos",
            secret=True,
        ),
        Field.PILE: ObservationField(
            numbered("depth", config.num_cards),
            "the draw pile from the top: (kind + 1) / kinds",
            secret=True,
        ),
    }
    if config.nochmal:
        fields[Field.FLIXXY_MOVE] = signed(
            1, FLIXXY_MOVE, "Flixxy's move by the value in play", Move.FLIXXY
        )
    return dict(sorted(fields.items()))
