"""Who takes part in an arena. An entrant is one agent, or several training seeds of one method."""

import hashlib
import inspect
import itertools
import os
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from vexzoo.agents.agent import Agent
from vexzoo.agents.custom import CustomAgent
from vexzoo.agents.loading import AgentLike, Description, load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import POLICY_FILE, seed_folders
from vexzoo.agents.policy.loading import TRANSFER_NOTE
from vexzoo.agents.search.agent import SearchAgent
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.importing import import_typed_object
from vexzoo.envs.common.validation import find, quoted, require
from vexzoo.envs.core.spec.game_spec import GameSpec

MOST_ENTRANTS = 64  # the intervals' work grows with the fourth power of this
MOST_SEEDS = 1000
_TOO_MANY_ENTRANTS = f"an arena has at most {MOST_ENTRANTS} entrants"
_TOO_MANY_SEEDS = f"an entrant has at most {MOST_SEEDS:,} training seeds"
# What a policy adds to its label.
_NOTES = re.compile(rf"( \(warm start: .*\))?({re.escape(TRANSFER_NOTE)})?$")

EntrantLike = AgentLike | Sequence[AgentLike]
EntrantsLike = Sequence[EntrantLike] | Mapping[str, EntrantLike]


@dataclass(frozen=True)
class Member:
    """One agent, in a form from which any process can make a fresh copy."""

    name: str  # its description, or an object's class
    fingerprint: str  # of its weights, its source and the files that it names
    pickled: bytes | None = None
    pretrained: int | None = None  # the version, if its description names none

    def load(self, game_spec: GameSpec, seed: int) -> Agent:
        if self.pickled is None:
            return _load(self.name, game_spec, seed, self.pretrained)
        with _copying(self.name):
            agent = pickle.loads(self.pickled)
        return load(agent, game_spec, seed)


@dataclass(frozen=True)
class Entrant:
    label: str  # with what its agents add to it, such as a warm start
    own_label: str  # as the user gave it
    members: tuple[Member, ...]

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
    for place, entry in enumerate(agents):
        label = Description.parse(entry).label if isinstance(entry, str) else None
        key = place if label is None or label == entry else label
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
    given = _listed(entry)
    require(given, "an entrant needs at least one agent")
    # An agent that is given twice would pass for two seeds that agree.
    each = {_key(agent): agent for listed in given for agent in _seeds_in(listed)}
    require(len(each) <= MOST_SEEDS, _TOO_MANY_SEEDS)
    loaded = [(agent, _load(agent, game_spec, 0, pretrained)) for agent in each.values()]
    if label is None:
        label = _given_label(given[0], loaded[0][1])
        own_label = label if _described(given[0]) else _NOTES.sub("", label)
    else:
        own_label = label
    # What an agent adds to its label stays in every table, with a transfer last.
    added = {made.label.removeprefix(_given_label(agent, made)) for agent, made in loaded}
    notes = sorted({note.removesuffix(TRANSFER_NOTE) for note in added})
    notes += [TRANSFER_NOTE] * any(made.label.endswith(TRANSFER_NOTE) for _, made in loaded)
    full = label.strip() + "".join(note for note in notes if note not in label)
    require(label.strip() and full.isprintable(), f"a label is a line of text, not {quoted(label)}")
    members = tuple(_member(agent, made, pretrained) for agent, made in loaded)
    return Entrant(full, own_label.strip(), members)


def find_entrant(what: str, label: object, entrants: Sequence[Entrant]) -> int:
    """The place of the entrant with this label, which is the user's own or the full one."""
    labels = [each.label for each in entrants] + [each.own_label for each in entrants]
    is_exact = isinstance(label, str) and label in labels
    return (labels.index(str(label)) if is_exact else find(what, label, labels)) % len(entrants)


def _listed(entry: EntrantLike) -> list[AgentLike]:
    if isinstance(entry, Sequence) and not isinstance(entry, str):
        require(len(entry) <= MOST_SEEDS, _TOO_MANY_SEEDS)
        return list(entry)
    return [entry]


def _described(agent: AgentLike) -> Description | None:
    return Description.parse(os.fspath(agent)) if isinstance(agent, str | os.PathLike) else None


def _load(agent: AgentLike, game_spec: GameSpec, seed: int, pretrained: int | None) -> Agent:
    """With `pretrained` in this version, unless its description names one."""
    described = None if pretrained is None else _described(agent)
    if described is None or described.name != "pretrained" or "version" in described.settings:
        return load(agent, game_spec, seed)
    pin = f",version={pretrained}"
    made = load(f"{agent}{pin}", game_spec, seed)
    made.label = made.label.replace(pin, "")
    return made


def _key(agent: AgentLike) -> str | int:
    return os.fspath(agent) if isinstance(agent, str | os.PathLike) else id(agent)


def _given_label(agent: AgentLike, made: Agent) -> str:
    described = _described(agent)
    return made.label if described is None else described.label


def _seeds_in(agent: AgentLike) -> list[AgentLike]:
    """The runs in a folder of training seeds, each with the folder's settings; else the agent."""
    described = _described(agent)
    if described is None or not os.path.isdir(described.name):  # noqa: PTH112  (never raises)
        return [agent]
    folder, settings = Path(described.name), str(_key(agent)).partition(described.name)[2]
    runs = seed_folders(folder)
    if not runs or (folder / POLICY_FILE).exists():
        return [agent]
    return [f"{run}{settings}" for run in runs]


def _member(agent: AgentLike, made: Agent, pretrained: int | None) -> Member:
    if isinstance(agent, str | os.PathLike):
        return Member(os.fspath(agent), _fingerprint(agent, made), pretrained=pretrained)
    with _copying(made.label):
        pickled = cloudpickle.dumps(agent)
    return Member(f"<{type(agent).__qualname__}>", _fingerprint(agent, made), pickled)


def _fingerprint(agent: AgentLike, made: Agent) -> str:
    digest, described = hashlib.sha256(), _described(agent)
    settings = {} if described is None else described.settings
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
