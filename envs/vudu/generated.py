"""Vudù's generated sets: other ingredients, points, slips and artifacts, in the boxes' numbers."""

from typing import Any

from vexzoo.envs.authoring import Draws
from vexzoo.envs.vudu.state import Effect

_FACES = ["pumpkin", "skull", "star", "raven", "bat", "ghost"]
_BODY_PARTS = ["hands", "legs", "head", "voice"]
_CURSES = "Twitch Mumble Limp Stare Shiver Hiccup Crouch Squint Stammer Wobble"
_ARTIFACTS = "Bone Wand Mask Feather Candle Drum Needle Mirror Gourd Bell"
# Each school's breaking, its curses, and those of them that can start a game.
_SCHOOLS = [("plain", 12, 4)] * 3 + [("contagious", 10, 3), ("stubborn", 10, 3)]


def _burden(draws: Draws, most_percent: int) -> dict[str, Any]:
    return {
        "name": draws.name(_CURSES),
        "slip_chance": 5 * draws.between(1, most_percent // 5) / 100,
        "body_parts": draws.shuffled(_BODY_PARTS)[: draws.choice([1, 1, 2])],
    }


def _curse(draws: Draws, size: int, faces: list[str], most_percent: int) -> dict[str, Any]:
    return _burden(draws, most_percent) | {
        "ingredients": draws.shuffled(faces)[:size],
        "casting_points": max(size - 1 + draws.choice([-1, 0, 0, 1]), 0),
        "breaking_points": draws.between(1, 3),
        "dice_lost": int(draws.chance(0.1)),
    }


def generate_set(draws: Draws) -> dict[str, Any]:
    most_percent, schools = draws.choice([25, 35, 45, 60]), []
    for breaking, size, starters in _SCHOOLS:
        # A school favours some faces, so that its curses compete for the same dice.
        faces = _FACES + [draws.choice(_FACES) for _ in range(draws.between(1, 4))]
        sizes = [2] * starters + sorted(draws.choice([3, 3, 4]) for _ in range(size - starters))
        school: dict[str, Any] = {"name": draws.name("Circle Lodge Coven"), "breaking": breaking}
        school["expansion"] = breaking != "plain"
        school["curses"] = [_curse(draws, each, faces, most_percent) for each in sizes]
        schools.append(school)
    for school in draws.shuffled(schools[:3])[:2]:
        school["curses"][-1] |= {"every_opponent": True, "slip_chance": 0.1, "dice_lost": 0}
    copies = zip(draws.split(13, [(1, 4)] * 7), draws.split(5, [(0, 2)] * 7), strict=True)
    effects = [effect.name.lower() for effect in Effect]
    return {
        "dice": 5,
        "faces": _FACES,
        "goal": 11,
        "milestones": [3, 6, 9],
        "starting_ingredients": 2,
        "stubborn_points": 1,
        "slips": {
            "crowding": draws.between(0, 4) / 4,
            "highest_chance": 0.95,
            "body_parts": _BODY_PARTS,
        },
        "artifacts": [
            {"name": draws.name(_ARTIFACTS), "effect": draws.choice(effects)}
            | {"copies": base, "expansion_copies": more}
            for base, more in copies
        ],
        "permanent_curses": [_burden(draws, 25) | {"expansion": n >= 10} for n in range(15)],
        "schools": schools,
    }
