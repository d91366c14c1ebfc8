"""The tiles, cards and numbers of the set in play, for a player."""

from typing import Any

from vexzoo.envs.authoring import Ints, listed, markdown_table
from vexzoo.envs.verflixxt.card_set import CardSet, tile_names
from vexzoo.envs.verflixxt.state import CURSED_CAP, HAPPY_HAT, Config, FlixxyDie
from vexzoo.envs.verflixxt.text import FLIXXY_FACES, cards_text


def _numbers(row: Ints) -> str:
    return ", ".join(map(str, row)) or "none"


def set_text(config: Config, cards: CardSet) -> str:
    tiles = tile_names(config)
    card_copies: Any = [kind.copies for kind in config.cards]
    rows: list[tuple[str, object]] = [
        ("tiles", listed(config.tile_copies, tiles)),
        ("pawns a player", config.num_pawns),
        ("guards", config.num_guards),
    ]
    if config.with_cards:
        rows += [
            ("cards", cards_text(config, card_copies)),
            ("discs, from the top", _numbers(config.discs[: config.num_discs])),
            ("the happy hat's points", config.hat_points[HAPPY_HAT]),
            ("the cursed cap's points", config.hat_points[CURSED_CAP]),
        ]
    else:
        rows.append(("the die", f"1 to {config.die}"))
    if config.nochmal:
        places = config.verflixxt_places[: config.num_verflixxt_tiles]
        faces = [FLIXXY_FACES[FlixxyDie(face)] for face in config.flixxy_die[: config.flixxy_sides]]
        rows += [
            ("the Verflixxt tiles' places", _numbers(places)),
            ("lap chips, from the top", _numbers(config.chips[: config.num_chips])),
            ("Flixxy's die", ", ".join(faces)),
        ]
    if not config.shuffled:
        course = config.standard_course[: config.num_tiles]
        rows.append(("the course, from the start", ", ".join(tiles[kind] for kind in course)))
    return markdown_table(["what", "in play"], rows)
