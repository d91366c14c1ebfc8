"""Who takes part in an arena. An entrant is one agent, or several training seeds of one method."""

import hashlib
import inspect
import os
import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import CustomAgent
from vexzoo.agents.loading import AgentLike, Description, load
from vexzoo.agents.policy.agent import POLICY_FILE, PolicyAgent
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.spec.game_spec import GameSpec

EntrantLike = AgentLike | Sequence[AgentLike]
EntrantsLike = Sequence[EntrantLike] | Mapping[str, EntrantLike]


@dataclass(frozen=True)
class Member:
    """One agent, in a form from which any process can make a fresh copy."""

    name: str  # its description, or an object's class
    fingerprint: str  # of its weights, its source and the files that it names
    pickled: bytes | None = None

    def load(self, game_spec: GameSpec, seed: int) -> Agent:
        return load(
            self.name if self.pickled is None else pickle.loads(self.pickled), game_spec, seed
        )


@dataclass(frozen=True)
class Entrant:
    label: str
    members: tuple[Member, ...]


def grouped(agents: EntrantsLike) -> list[tuple[str | None, list[AgentLike]]]:
    """Each entrant's label, if it was given one, and its agents: all those with that `label=`."""
    if isinstance(agents, Mapping):
        return [(str(label), _listed(entry)) for label, entry in agents.items()]
    require(isinstance(agents, list | tuple), f"give a list of agents, not {quoted(agents)}")
    groups: dict[str | int, list[AgentLike]] = {}
    for place, entry in enumerate(agents):
        label = Description.parse(entry).label if isinstance(entry, str) else None
        key = place if label is None or label == entry else label
        groups.setdefault(key, []).extend(_listed(entry))
    return [(None, group) for group in groups.values()]


def entrants_of(agents: EntrantsLike, game_spec: GameSpec) -> list[Entrant]:
    """Load every agent once, which checks it."""
    return _told_apart([entrant_of(group, game_spec, label) for label, group in grouped(agents)])


def entrant_of(entry: EntrantLike, game_spec: GameSpec, label: str | None = None) -> Entrant:
    given = _listed(entry)
    require(given, "an entrant needs at least one agent")
    # An agent that is given twice would pass for two seeds that agree.
    each = {_key(agent): agent for listed in given for agent in _seeds_in(listed)}
    loaded = [(agent, load(agent, game_spec, seed=0)) for agent in each.values()]
    label = _plain_label(given[0], loaded[0][1]) if label is None else label
    # What an agent adds to its label, such as a warm start, stays in every table.
    notes = {made.label.removeprefix(_plain_label(agent, made)) for agent, made in loaded}
    label = label.strip() + "".join(sorted(note for note in notes if note not in label))
    require(label and label.isprintable(), f"a label is a line of text, not {quoted(label)}")
    return Entrant(label, tuple(_member(agent, made) for agent, made in loaded))


def _listed(entry: EntrantLike) -> list[AgentLike]:
    if isinstance(entry, Sequence) and not isinstance(entry, str):
        return list(entry)
    return [entry]


def _described(agent: AgentLike) -> Description | None:
    return Description.parse(os.fspath(agent)) if isinstance(agent, str | os.PathLike) else None


def _key(agent: AgentLike) -> str | int:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else id(agent)


def _plain_label(agent: AgentLike, made: Agent) -> str:
    described = _described(agent)
    return made.label if described is None else described.label


def _seeds_in(agent: AgentLike) -> list[AgentLike]:
    """The runs in a folder of training seeds, each with the folder's settings; else the agent."""
    described = _described(agent)
    if described is None or not os.path.isdir(described.name):  # noqa: PTH112  (never raises)
        return [agent]
    folder, settings = Path(described.name), str(_key(agent)).partition(described.name)[2]
    runs = sorted(folder.glob("seed_*/"), key=lambda run: (len(run.name), run.name))
    if not runs or (folder / POLICY_FILE).exists():
        return [agent]
    return [f"{run}{settings}" for run in runs]


def _member(agent: AgentLike, made: Agent) -> Member:
    if isinstance(agent, str | os.PathLike):
        return Member(os.fspath(agent), _fingerprint(agent, made))
    try:
        pickled = cloudpickle.dumps(agent)
    except Exception as error:
        raise InputError(
            f"the agent {made.label} cannot be copied ({error}): give it as module:Class"
        ) from error
    return Member(f"<{type(agent).__qualname__}>", _fingerprint(agent, made), pickled)


def _fingerprint(agent: AgentLike, made: Agent) -> str:
    digest = hashlib.sha256()
    if isinstance(made, PolicyAgent):
        for _, weights in sorted(made.network.weights.items()):
            digest.update(weights.tobytes())
    described = _described(agent)
    paths = [] if described is None else [str(value) for value in described.settings.values()]
    if isinstance(made, CustomAgent):
        with suppress(TypeError, OSError):  # a class from a notebook has no file
            paths.append(inspect.getfile(type(made.player)))
    for path in filter(os.path.isfile, paths):
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """The entrants, with "#2" and so on after a label that is taken."""
    apart: dict[str, Entrant] = {}
    for entrant in entrants:
        label, copy = entrant.label, 1
        while label in apart:
            copy += 1
            label = f"{entrant.label} #{copy}"
        apart[label] = Entrant(label, entrant.members)
    return list(apart.values())
