"""Making an agent from a policy file: a user's, or one that ships with the package."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vexzoo.agents.agent import TRANSFER, Agent, labelled
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import Header, read_policy
from vexzoo.agents.policy.network import Network, NetworkSpec
from vexzoo.agents.policy.rows import ROWS, TRAITS, RowsWeights, weight_shapes
from vexzoo.agents.policy.win_shares import keep_curve
from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.importing import import_typed_object, is_import_path
from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.spec.game_spec import GameSpec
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
    return _load(game_spec, label, seed, path, f"the policy {path}", temperature, transfer, network)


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
    source = f"pretrained,version={_version_of(path)}"
    return _load(game_spec, label, seed, path, source, temperature, transfer, None)


def _version_of(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])


def newest_pretrained(game_spec: GameSpec) -> int:
    """The version of the game's newest released policy, or 0 if it has none."""
    return max(map(_version_of, _PRETRAINED.glob(f"{game_spec.game.name}-*")), default=0)


def strongest_pretrained(game_spec: GameSpec, newest: int | None = None) -> int:
    """The version that plain `pretrained` means at this table, or meant when `newest` came out."""
    newest = newest or newest_pretrained(game_spec)
    unbeaten = read_toml(_PRETRAINED / "unbeaten.toml", "list of policies").get(str(newest), {})
    if older := unbeaten.get(game_spec.game.name):
        header, _ = read_policy(pretrained_path(game_spec, older))
        return newest if _other_rules(game_spec, header, "it") else int(older)
    return newest


def pretrained_path(game_spec: GameSpec, version: int | None = None) -> Path:
    """The file of one of the game's released policies; by default of the strongest here."""
    name, newest = game_spec.game.name, newest_pretrained(game_spec)
    require(newest, f"{name} has no pretrained agent")
    version = strongest_pretrained(game_spec) if version is None else version
    require(
        type(version) is int and 1 <= version <= newest,
        f"pretrained has the versions 1 to {newest}, not {quoted(version)}",
    )
    return _PRETRAINED / f"{name}-{version}.safetensors"


def _other_rules(game_spec: GameSpec, header: Header, source: str) -> str | None:
    """How this table differs from the one in the header, if it does."""
    try:
        game_spec.require_rules(header.rules, source, for_policy=True)
    except InputError as error:
        return str(error)
    return None


def _fits_every_table(game_spec: GameSpec, header: Header) -> bool:
    """Without traits, and for some moves in a plain observation, weights belong to row numbers."""
    has_traits = game_spec.game.traits is not None and not game_spec.config.plain
    same_rules = header.rules.get("version") == game_spec.game.version
    return header.vocabulary is not None and has_traits and same_rules


def _load(
    game_spec: GameSpec,
    label: str,
    seed: int | None,
    path: Path,
    source: str,
    temperature: Any,
    transfer: Any,
    named: Any,
) -> PolicyAgent:
    header, weights = read_policy(path)
    require(type(transfer) is bool, f"transfer is true or false, not {quoted(transfer)}")
    difference = _other_rules(game_spec, header, source)
    require(header.rules.get("game") == game_spec.game.name, str(difference))
    game_spec.require_observation(header.rules, source)  # no transfer can bridge two layouts
    spec = NetworkSpec.of(game_spec, header.context, header.scorer, header.pooled)
    spec = replace(spec, vocabulary=header.vocabulary)
    transfers = difference is not None and not _fits_every_table(game_spec, header)
    if misfit := _misfit(spec, header, weights):
        advice = _other_policy(game_spec, path) if difference else ""
        raise InputError(
            f"{difference or source}: its weights do not fit here, as {misfit}{advice}"
        )
    require(transfer or not transfers, f"{difference}; add ,transfer=true to play it all the same")
    temperature = header.temperature if temperature is None else temperature
    require(
        type(temperature) in (int, float) and 0 <= temperature <= sys.float_info.max,
        f"temperature must be a number of at least 0, not {quoted(temperature)}",
    )
    network = _network(spec, header, weights, path, named)
    if difference is None and (curve := header.curve()):
        keep_curve(network, curve)
    agent = PolicyAgent(game_spec, label, seed, network, temperature, *header.trained_for())
    agent.add_notes(*_warm_start_notes(header.warm_start), *[TRANSFER] * transfers)
    return agent


def _misfit(spec: NetworkSpec, header: Header, weights: Mapping[str, Array]) -> str | None:
    spaces = [spec.observation_size, spec.num_actions]
    if header.vocabulary is None and header.spaces not in (None, spaces):
        return f"its floats and actions are {quoted(header.spaces)}, and this table's are {spaces}"
    shapes = {name: each.shape for name, each in weights.items() if each.dtype == np.float32}
    if header.network in (TRAITS, ROWS) and shapes != weight_shapes(spec):
        return "they have other shapes"
    return None


def _other_policy(game_spec: GameSpec, path: Path) -> str:
    if game_spec.game.traits is None or game_spec.config.plain:
        return ""
    if path.parent == _PRETRAINED:
        return "; leave out the version, as plain pretrained plays every table"
    return "; a policy with the network traits, the default, plays every table"


def _network(
    spec: NetworkSpec, header: Header, weights: Mapping[str, Array], path: Path, named: Any
) -> Network:
    is_ours = header.network in (TRAITS, ROWS, *SHIPPED_MODULES)
    require(named is None or not is_ours, f"{path} has one of our networks: leave out network=")
    if header.network in (TRAITS, ROWS):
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
