"""The traits of Vudù's seats, curses, artifacts and choices of dice."""

import numpy as np

from vexzoo.envs.authoring import (
    Array,
    Traits,
    crossed_traits,
    seat_traits,
    traits_at,
    traits_by_member,
)
from vexzoo.envs.vudu.dice import PAIRS, one
from vexzoo.envs.vudu.layout import DIE_SCALE, POINT_SCALE, Field
from vexzoo.envs.vudu.state import FACES, MAX_DICE, Breaking, Config, Effect


def _curse_traits(curses: Array) -> Traits:
    parts = curses["body_parts"]
    needs = {f: curses["ingredients"] // one(f) % one(1) for f in range(FACES)}
    return {
        **{f"needs_face_{face}": DIE_SCALE * dice for face, dice in needs.items()},
        "ingredients": DIE_SCALE * curses["num_ingredients"],
        **{name: POINT_SCALE * curses[name] for name in ("casting_points", "breaking_points")},
        **{name: curses[name] for name in ("slip_chance", "hits_all", "dice_lost")},
        **traits_by_member("is", Breaking, curses["breaking"]),
        "shares_body_parts": (parts[:, None] & parts != 0).mean(axis=1),
    }


def _dice_traits(verb: str, picks: Array) -> Traits:
    """`picks` has a bit for each die."""
    return {f"{verb}_die_{die}": picks >> die & 1 for die in range(MAX_DICE)}


def traits(config: Config) -> dict[Field, Traits | tuple[Traits, Traits]]:
    seats, dice, castable = seat_traits(config), int(config.num_dice), int(config.num_curses)
    kinds: Array = np.asarray(config.curses)[: castable + config.num_permanents]
    burdens = _curse_traits(kinds)
    curses = traits_at(burdens, slice(castable))
    in_school = np.arange(config.num_schools)[:, None] == kinds["school"][:castable]
    artifact_kinds: Array = np.asarray(config.artifacts)[: config.num_artifact_kinds]
    artifacts = {
        **traits_by_member("does", Effect, artifact_kinds["effect"]),
        "copies": DIE_SCALE * artifact_kinds["copies"],
    }
    faces = {f"to_face_{face}": np.arange(FACES) == face for face in range(FACES)}
    return {
        Field.SCHOOLS: {
            n: in_school @ (1.0 * v) / in_school.sum(axis=1) for n, v in curses.items()
        },
        Field.OPPONENTS: seat_traits(config, 1),
        Field.REROLLS: _dice_traits("keeps", np.arange(2**dice - 1)),
        Field.PAYMENTS: _dice_traits("pays", PAIRS[: config.num_pairs]),
        Field.TURNED_DICE: crossed_traits(_dice_traits("turns", 1 << np.arange(dice)), faces),
        Field.ARTIFACTS: artifacts,
        **dict.fromkeys([Field.CURSES, Field.WHEREABOUTS], curses),
        Field.SWEEPING: (traits_at(burdens, kinds["hits_all"]), seats),
        Field.PERMANENTS: traits_at(burdens, slice(castable, None)),
        Field.CURSE_HANDS: (seats, curses),
        Field.ARTIFACT_HANDS: (seats, artifacts),
    }
