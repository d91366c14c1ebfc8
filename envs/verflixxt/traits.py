"""The traits of Verflixxt's seats, cards and tiles."""

import numpy as np

from vexzoo.envs.authoring import Array, Traits, crossed_traits, seat_traits
from vexzoo.envs.verflixxt.layout import PIECE_SCALE, POINT_SCALE, Field
from vexzoo.envs.verflixxt.state import MAX_PAWNS, SIGHT, Config, Face


def traits(config: Config) -> dict[Field, Traits | tuple[Traits, Traits]]:
    seats, pawns = seat_traits(config), int(config.num_pawns)
    cards: Array = np.asarray(config.cards)[: config.num_card_kinds]
    card = {
        "value": cards["value"] / SIGHT,
        "is_yellow": cards["yellow"],
        "share": cards["copies"] / max(1, config.num_cards),
    }
    tiles: Array = np.asarray(config.tiles)[: config.num_tile_kinds]
    face, points = tiles["face"], POINT_SCALE * tiles["points"]
    tile = {
        "points": points * (face == Face.PLUS) - points * (face == Face.MINUS),
        "is_clover": face == Face.CLOVER,
        "risk_points": points * (face == Face.RISK),
        "is_verflixxt": face == Face.VERFLIXXT,
        "copies": PIECE_SCALE * np.asarray(config.tile_copies)[: len(tiles)],
    }
    pawn = {"pawns": np.full(pawns, pawns / MAX_PAWNS)}
    to_go = np.arange(1, config.num_tiles + 1)
    return {
        **dict.fromkeys([Field.TO_ACT, Field.SEATS, Field.NOCHMAL_SEATS], seats),
        **dict.fromkeys([Field.MY_CARDS, Field.DISCARDS], card),
        Field.VALUE: {"value": np.arange(-1, config.highest_value + 1) / SIGHT},
        Field.MY_PAWNS: pawn,
        Field.PAWNS: crossed_traits(seats, pawn),
        Field.COURSE: {"to_go": to_go / (len(to_go) + 1), "nearness": 1 / to_go},
        Field.COLLECTED: (seats, tile),
        Field.HANDS: (seats, card),
    }
