"""The games and their interfaces. Importing this registers them with PettingZoo."""

from vexzoo.envs.common.errors import IllegalActionError, InputError, MissingExtraError
from vexzoo.envs.core.engine.snapshots import Snapshot
from vexzoo.envs.core.spec.observation import FieldLayout
from vexzoo.envs.descriptions import observation_layout, rules_text
from vexzoo.envs.interfaces.adapters import OneAgentEnv
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch, Timestep
from vexzoo.envs.interfaces.replays import Replay, load_replay
from vexzoo.envs.making import make, make_batch
from vexzoo.envs.overview import check_set, describe_game, export_set, generated_sets
from vexzoo.envs.registry import GAMES, register, registered_games

__all__ = [
    "GAMES",
    "Batch",
    "FieldLayout",
    "GameEnv",
    "IllegalActionError",
    "InputError",
    "MissingExtraError",
    "OneAgentEnv",
    "Replay",
    "Snapshot",
    "Timestep",
    "check_set",
    "describe_game",
    "export_set",
    "generated_sets",
    "load_replay",
    "make",
    "make_batch",
    "observation_layout",
    "register",
    "registered_games",
    "rules_text",
]
