"""Who takes part in an arena. An entrant is one agent, or several training seeds of one method."""

import hashlib
import inspect
import itertools
import os
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from vexzoo.agents.agent import TRANSFER, Agent, labelled
from vexzoo.agents.custom import CustomAgent, Player
from vexzoo.agents.loading import AgentLike, Description, load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import POLICY_FILE, seed_folders
from vexzoo.agents.search.agent import SearchAgent
from vexzoo.benchmarks.arenas.seeds import require_one_method
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.importing import import_typed_object
from vexzoo.envs.common.validation import find, quoted, require
from vexzoo.envs.core.spec.game_spec import GameSpec

MOST_ENTRANTS = 64  # the intervals' work grows with the fourth power of this
MOST_SEEDS = 1000
_TOO_MANY_ENTRANTS = f"an arena has at most {MOST_ENTRANTS} entrants"
_TOO_MANY_SEEDS = f"an entrant has at most {MOST_SEEDS:,} training seeds"

EntrantLike = AgentLike | Sequence[AgentLike]
EntrantsLike = Sequence[EntrantLike] | Mapping[str, EntrantLike]


@dataclass(frozen=True)
class Member:
    """One agent, in a form from which any process can make a fresh copy."""

    name: str  # its description as typed, or an object's class
    fingerprint: str  # of its weights, its source and the files that it names
    source: Description | bytes  # with the version of a `pretrained`; or the pickled object
    runs_users_code: bool
    may_change: bool  # in ways that neither its fingerprint nor a version shows

    @property
    def description(self) -> str:
        return self.source.text if isinstance(self.source, Description) else self.name

    def load(self, game_spec: GameSpec, seed: int) -> Agent:
        if isinstance(self.source, Description):
            return load(self.source, game_spec, seed)
        with _copying(self.name):
            agent = pickle.loads(self.source)
        return load(agent, game_spec, seed)


@dataclass(frozen=True)
class Entrant:
    label: str  # with what its agents add to it, such as a warm start
    own_label: str  # as the user gave it
    members: tuple[Member, ...]

    @property
    def runs_users_code(self) -> bool:
        return any(member.runs_users_code for member in self.members)

    @classmethod
    def of(cls, agent: Agent) -> "Entrant":
        """An agent that plays in this process, as it is."""
        member = Member(agent.label, "", b"", agent.runs_users_code, may_change=True)
        return cls(agent.label, agent.own_label, (member,))

    def names(self) -> dict[str, str]:
        """The keys that name it in a row of results."""
        return {"agent": self.label, "label": self.own_label}


@contextmanager
def _copying(name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        problem = f"the agent {name} cannot be copied ({error!r}): give it as module:Class"
        raise InputError(problem) from error


def grouped(agents: EntrantsLike) -> list[tuple[str | None, list[AgentLike]]]:
    """Each entrant's label, if it was given one, and its agents: all those with that `label=`."""
    is_listed = isinstance(agents, list | tuple | Mapping)
    require(is_listed, f"give a list of agents, not {quoted(agents)}")
    if isinstance(agents, Mapping):
        require(len(agents) <= MOST_ENTRANTS, _TOO_MANY_ENTRANTS)
        return [(str(label), _listed(entry)) for label, entry in agents.items()]
    groups: dict[str | int, list[AgentLike]] = {}
    for index, entry in enumerate(agents):
        label = Description.parse(entry).label if isinstance(entry, str) else None
        key = index if label is None or label == entry else label
        groups.setdefault(key, []).extend(_listed(entry))
    require(len(groups) <= MOST_ENTRANTS, _TOO_MANY_ENTRANTS)
    return [(None, group) for group in groups.values()]


def entrants_of(
    agents: EntrantsLike, game_spec: GameSpec, pretrained: int | None = None
) -> list[Entrant]:
    """Load every agent once, which checks it."""
    entrants = [entrant_of(group, game_spec, label, pretrained) for label, group in grouped(agents)]
    labels = _told_apart(each.label for each in entrants)
    own_labels = _told_apart(each.own_label for each in entrants)
    return list(map(Entrant, labels, own_labels, (each.members for each in entrants)))


def entrant_of(
    entry: EntrantLike, game_spec: GameSpec, label: str | None = None, pretrained: int | None = None
) -> Entrant:
    """`pretrained` is the version that the name means; by default the newest."""
    given = [_described(agent) for agent in _listed(entry)]
    require(given, "an entrant needs at least one agent")
    # An agent that is given twice would pass for two seeds that agree.
    each = {_key(agent): agent for listed in given for agent in _seeds_in(listed)}.values()
    require(len(each) <= MOST_SEEDS, _TOO_MANY_SEEDS)
    require_one_method([Path(one.name) for one in each if isinstance(one, Description)])
    members, made = zip(*(_member(agent, game_spec, pretrained) for agent in each), strict=True)
    if label is None:
        label = given[0].label if isinstance(given[0], Description) else made[0].own_label
    notes = sorted({note for one in made for note in one.notes}, key=lambda n: (n == TRANSFER, n))
    full = labelled(label.strip(), notes)
    require(label.strip() and full.isprintable(), f"a label is a line of text, not {quoted(label)}")
    return Entrant(full, label.strip(), members)


def find_entrant(what: str, label: object, entrants: Sequence[Entrant]) -> int:
    """The index of the entrant with this label, which is the user's own or the full one."""
    labels = [each.label for each in entrants] + [each.own_label for each in entrants]
    is_exact = isinstance(label, str) and label in labels
    return (labels.index(str(label)) if is_exact else find(what, label, labels)) % len(entrants)


def _listed(entry: EntrantLike) -> list[AgentLike]:
    if isinstance(entry, Sequence) and not isinstance(entry, str):
        require(len(entry) <= MOST_SEEDS, _TOO_MANY_SEEDS)
        return list(entry)
    return [entry]


def _described(agent: AgentLike) -> Description | Agent | Player:
    return Description.parse(os.fspath(agent)) if isinstance(agent, str | os.PathLike) else agent


def _key(agent: object) -> str | int:
    return agent.text if isinstance(agent, Description) else id(agent)


def _seeds_in(agent: Description | Agent | Player) -> list[Description | Agent | Player]:
    """The runs in a folder of training seeds, each with the folder's settings; else the agent."""
    if not isinstance(agent, Description) or not os.path.isdir(agent.name):  # noqa: PTH112
        return [agent]
    folder, settings = Path(agent.name), agent.text.partition(agent.name)[2]
    runs = [] if (folder / POLICY_FILE).exists() else seed_folders(folder)
    return [replace(agent, name=str(run), text=f"{run}{settings}") for run in runs] or [agent]


def _member(
    agent: Description | Agent | Player, game_spec: GameSpec, pretrained: int | None
) -> tuple[Member, Agent]:
    source: Description | bytes
    if isinstance(agent, Description):
        name, source, settings = agent.text, agent.pinned(game_spec, pretrained), agent.settings
        made = load(source, game_spec, 0)
    else:
        name, made, settings = f"<{type(agent).__qualname__}>", load(agent, game_spec, 0), {}
        with _copying(made.label):
            source = cloudpickle.dumps(agent)
    may_change = made.runs_users_code or isinstance(source, bytes) or not game_spec.game.is_built_in
    return Member(
        name, _fingerprint(made, settings), source, made.runs_users_code, may_change
    ), made


def _fingerprint(made: Agent, settings: Mapping[str, Any]) -> str:
    digest = hashlib.sha256()
    paths = [str(value) for value in settings.values()]
    if isinstance(made, SearchAgent):
        made = made.policy or made
    if isinstance(made, PolicyAgent):
        for _, weights in sorted(made.network.weights.items()):
            digest.update(weights.tobytes())
    with suppress(TypeError, OSError):  # a class from a notebook has no file
        if isinstance(made, CustomAgent):
            paths.append(inspect.getfile(type(made.player)))
        elif "network" in settings:
            paths.append(inspect.getfile(import_typed_object(settings["network"], "network")))
    for path in filter(os.path.isfile, paths):
        with Path(path).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _told_apart(labels: Iterable[str]) -> list[str]:
    """The labels, with "#2" and so on after one that is taken."""
    apart: list[str] = []
    for label in labels:
        copies = (f"{label} #{copy}" if copy > 1 else label for copy in itertools.count(1))
        apart.append(next(each for each in copies if each not in apart))
    return apart
