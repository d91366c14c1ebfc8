"""Short ways to write positions of Verflixxt. player_0 is to act unless a test says otherwise."""

from tests.envs.tables import play, table_at
from vexzoo.envs.verflixxt.actions import Move
from vexzoo.envs.verflixxt.card_set import card_names

HOME = "finish"
COURSE = ["-1", "+3", "-2", "+4", "-8", "+5", "-9", "+6"]  # places 1 to 8; the finish is 9
NOCHMAL_COURSE = ["-10", "+3", "Verflixxt", "+4", "-8", "+5", "-9", "+6"]


def base(mine, theirs=(0, 0, 0), die=1, course=COURSE, tiles=((), ()), nochmal=False, **facts):
    seats = [{"pawns": p, "tiles": t} for p, t in zip((mine, theirs), tiles, strict=True)]
    position = {"course": course, "seats": seats, "value": die} | facts
    return table_at("verflixxt", position, edition="base", num_players=2, nochmal=nochmal)


def hoch2(
    mine,
    theirs=(0, 0, 0),
    hand=("orange 1", "orange 2"),
    hat=(2, 0),
    cap=(2, 1),
    third=(0, 0, 0),
    course=COURSE,
    tiles=(),
    attack=True,
    nochmal=False,
    **facts,
):
    """Three players. The third stands aside on the start tile, and wears both hats."""
    disc_points = facts.pop("disc_points", 0)
    position = {
        "course": course,
        "seats": [
            {"pawns": mine, "hand": hand, "tiles": tiles},
            {"pawns": theirs},
            {"pawns": third, "disc_points": disc_points},
        ],
        "happy_hat": dict(zip(("seat", "pawn"), hat, strict=True)),
        "cursed_cap": dict(zip(("seat", "pawn"), cap, strict=True)),
    }
    return table_at("verflixxt", position | facts, num_players=3, attack=attack, nochmal=nochmal)


def base_nochmal(mine, flixxy_die="may", course=NOCHMAL_COURSE, **facts):
    return base(mine, nochmal=True, flixxy_die=flixxy_die, course=course, **facts)


def hoch2_nochmal(mine, flixxy_die="may", course=NOCHMAL_COURSE, **facts):
    return hoch2(mine, nochmal=True, flixxy_die=flixxy_die, course=course, **facts)


def card(env, name):
    return Move.CARD, card_names(env.game_spec.config).index(name)


def move(env, name, kind=Move.PAWN, index=0):
    """Play a card, and move a piece with it."""
    play(env, *card(env, name))
    play(env, kind, index)


def seat(env, number=0):
    return env.position()["seats"][number]


def wearer(env, hat):
    return tuple(env.position()[hat].values())


def points(env, number=0):
    return env.results()["scores"][number]
