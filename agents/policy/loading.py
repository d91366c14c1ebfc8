"""Making an agent from a policy file: a user's, or one that ships with the package."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.agents.agent import TRANSFER, Agent, labelled
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import Header, read_policy
from vexzoo.agents.policy.network import Network, NetworkSpec
from vexzoo.agents.policy.rows import ROWS, RowsWeights, weight_shapes
from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.importing import import_typed_object, is_import_path
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import HOUSEKEEPING
from vexzoo.envs.core.spec.records import Array

# Our own torch modules. A file may name these, as its user trusts us already.
SHIPPED_MODULES = {"gru": "vexzoo.training.networks.gru:GruNetwork"}
_PRETRAINED = Path(__file__).parents[1] / "pretrained"


def with_warm_start(label: str, teacher: str | None) -> str:
    return labelled(label, _warm_start_notes(teacher))


def _warm_start_notes(teacher: str | None) -> list[str]:
    return [] if teacher is None else [f"warm start: {teacher}"]


def teacher_label(teacher: Agent) -> str:
    """A teacher's label in its pupil's: without its own warm start, but with its transfer."""
    return labelled(teacher.own_label, {TRANSFER} & set(teacher.notes))


def load_policy(
    game_spec: GameSpec,
    label: str,
    seed: int | None,
    path: Path,
    *,
    temperature: float | None = None,
    transfer: bool = False,
    network: str | None = None,
) -> PolicyAgent:
    header, weights = read_policy(path)
    transfers = _transfers(game_spec, header, f"the policy {path}", transfer)
    made = _network(game_spec, header, weights, path, network)
    return _agent(game_spec, label, seed, header, made, temperature, transfers)


def load_pretrained(
    game_spec: GameSpec,
    label: str,
    seed: int | None,
    *,
    version: int | None = None,
    temperature: float | None = None,
    transfer: bool = False,
) -> PolicyAgent:
    path = pretrained_path(game_spec, version)
    header, weights = read_policy(path)
    options = [f"{k}={v!r}" for k, v in header.rules["options"].items() if k not in HOUSEKEEPING]
    supported = f": it supports only the default set with {', '.join(options)}"
    transfers = _transfers(game_spec, header, "pretrained", transfer, supported)
    made = _network(game_spec, header, weights, path, None)
    return _agent(game_spec, label, seed, header, made, temperature, transfers)


def newest_pretrained(game_spec: GameSpec) -> int:
    """The version of the game's newest released policy, or 0 if it has none."""
    files = _PRETRAINED.glob(f"{game_spec.game.name}-*")
    return max((int(path.stem.rpartition("-")[2]) for path in files), default=0)


def pretrained_path(game_spec: GameSpec, version: int | None = None) -> Path:
    """The file of one of the game's released policies; by default of the newest."""
    name, newest = game_spec.game.name, newest_pretrained(game_spec)
    require(newest, f"{name} has no pretrained agent")
    version = newest if version is None else version
    require(
        type(version) is int and 1 <= version <= newest,
        f"pretrained has the versions 1 to {newest}, not {quoted(version)}",
    )
    return _PRETRAINED / f"{name}-{version}.safetensors"


def _transfers(
    game_spec: GameSpec, header: Header, source: str, allowed: Any, supported: str = ""
) -> bool:
    """Whether the policy is to play under other rules than it was trained for."""
    require(type(allowed) is bool, f"transfer is true or false, not {quoted(allowed)}")
    if header.rules.get("game") == game_spec.game.name:  # no transfer can bridge two layouts
        game_spec.require_observation(header.rules, source)
    try:
        game_spec.require_rules(header.rules, source, for_policy=True)
    except InputError as error:
        if header.rules.get("game") != game_spec.game.name:
            raise
        require(allowed, f"{error}{supported}; add ,transfer=true to play it all the same")
        return True
    return False


def _network(
    game_spec: GameSpec, header: Header, weights: Mapping[str, Array], path: Path, named: Any
) -> Network:
    spec = NetworkSpec.of(game_spec, header.context, header.scorer, header.pooled)
    spaces = [spec.observation_size, spec.num_actions]
    misfit = f"the weights in {path} do not fit this game's spaces"
    require(
        header.spaces in (None, spaces),
        f"{misfit}: its floats and actions are {quoted(header.spaces)}, and here they are {spaces}",
    )
    is_ours = header.network == ROWS or header.network in SHIPPED_MODULES
    require(named is None or not is_ours, f"{path} has one of our networks: leave out network=")
    if header.network == ROWS:
        shapes = {name: each.shape for name, each in weights.items() if each.dtype == np.float32}
        require(shapes == weight_shapes(spec), misfit)
        return RowsWeights(spec, weights)
    require(
        is_ours or is_import_path(named),
        f"{path} has the network {quoted(header.network)}, which we import only if you name it: "
        "add ,network=MODULE:CLASS",
    )
    import_extra("torch", "train", f"the network of {path}")
    from vexzoo.agents.policy.modules import restored_module

    kind = import_typed_object(named or SHIPPED_MODULES[header.network], "network")
    return restored_module(kind, spec, named or header.network, weights, str(path))


def _agent(
    game_spec: GameSpec,
    label: str,
    seed: int | None,
    header: Header,
    network: Network,
    temperature: Any,
    transfers: bool,
) -> PolicyAgent:
    temperature = header.temperature if temperature is None else temperature
    require(
        type(temperature) in (int, float) and 0 <= temperature <= sys.float_info.max,
        f"temperature must be a number of at least 0, not {quoted(temperature)}",
    )
    agent = PolicyAgent(game_spec, label, seed, network, temperature, *header.trained_for())
    agent.add_notes(*_warm_start_notes(header.warm_start), *[TRANSFER] * transfers)
    return agent
