"""Positions in which the person, at player_0, has a move to build."""

import json
from dataclasses import replace
from pathlib import Path

from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting

HATS = {"happy_hat": {"seat": 1, "pawn": 0}, "cursed_cap": {"seat": 0, "pawn": 0}}


def _written(game, name):
    return game, json.loads(Path(__file__).with_name(f"{game}-{name}.json").read_text())


# With a pair in hand, and eight pieces on tile 3.
CROWDED_TILE = (
    "verflixxt",
    HATS
    | {
        "course": ["-3", "clover", "+5", "-8", "risk 4", "+3", "-2", "+7", "-10", "risk 5"],
        "guards": [2, 3, 6],
        "seats": [
            {"pawns": [5, 3, 3], "hand": ["yellow 2", "orange 2"]},
            {"pawns": [3, 3, 1]},
            {"pawns": [3, 0, 0]},
            {"pawns": [3, 7, 7]},
        ],
    },
)
# Going home ends on 3 + 8 + 2 (a disc) − 10 (the cap) = 3, against player_1's −9 + 10 = 1.
# Going back leaves it the −10 tile to take as well, and loses.
WINNING_MOVE = _written("verflixxt", "winning-move")
KNUCKLEBONES = _written("vudu", "reroll")
FIVE_DICE = (
    "vudu",
    {
        "dice": ["skull", "star", "star", "bat", "ghost"],
        "phase": "roll",
        "seats": [{"artifacts": ["Knucklebones"]}, {}, {}, {}],
    },
)
_SHADOW = {"Kiss of Narcissus": None, "Interdimensional Honey": None}
THREE_HEXES = (
    "hex_effects",
    {
        "seats": [
            {
                "shadow": _SHADOW,
                "hand": [
                    "Whisper Worms",
                    "Sentient Slime",
                    "Hanahaki",
                    "Evil Alter Ego",
                    "Disaster",
                ],
            },
            *[{"shadow": _SHADOW, "hand": ["Salt Circle"]}] * 3,
        ]
    },
)
_PEONS = ["Eager Freshman", "Eager Freshman", "Beer Pong Champ", "Rugby Prop"]
FOUR_PEONS = (
    "havic",
    {
        "phase": "main",
        "seats": [
            {
                "deck": "kegger",
                "peons": _PEONS,
                "hand": ["Pop Quiz"],
                "ready": ["Brewery", "Air Horn"],
            },
            {"deck": "kegger", "peons": _PEONS[2:]},
        ],
    },
)
_ATTACKERS = [{"card": name, "attacking": True, "whacked": True} for name in _PEONS[2:]]
TWO_ATTACKERS = (
    "havic",
    {
        "phase": "block",
        "attacker": 0,
        "seats": [{"deck": "kegger", "peons": _PEONS[1:]}, {"deck": "kegger", "peons": _ATTACKERS}],
    },
)


def sit_at(game_and_position, advisers=("heuristic",), **changes):
    game, position = game_and_position
    return Sitting(
        make_game_spec(game), 0, ["heuristic"], advisers, seed=2, position=position | changes
    )


def labels(sitting, picked=()):
    """The legal actions by their labels, after the steps with the labels `picked`."""
    scene = sitting.scene(sitting.seat)
    steps = []
    for start in [*picked, None]:
        now = replace(scene, state_batch=sitting.draft(steps).state_batch)
        named = {now.action_label(action): action for action in now.legal}
        if start is not None:
            steps.append(next(action for label, action in named.items() if label.startswith(start)))
    return named
