"""Making an agent from its description."""

import ast
import inspect
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vexzoo.agents.agent import Agent
from vexzoo.agents.baselines import HeuristicAgent, RandomAgent
from vexzoo.agents.custom import CustomAgent, Player
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.importing import import_typed_object, is_import_path
from vexzoo.envs.common.validation import quoted, require, unknown
from vexzoo.envs.core.spec.game_spec import GameSpec

AgentLike = str | os.PathLike[str] | Agent | Player

_FORMS = ("random", "heuristic", "search:N", "pretrained", "a policy or run", "module:Class")
_NEXT_SETTING = re.compile(r",(?=\s*\w+=)")


def read_value(text: str) -> Any:
    """A value typed on a command line: a Python literal, true, false or none, or else the text."""
    words = {"true": True, "false": False, "none": None}
    try:
        return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


@dataclass(frozen=True)
class Description:
    """`name,key=value,...` taken apart. The key `label` names the agent in tables."""

    text: str
    name: str
    label: str
    settings: dict[str, Any]

    @classmethod
    def parse(cls, text: str) -> "Description":
        # A path is taken whole, even if it has a comma and an equals sign in it.
        name, *pairs = [text] if os.path.exists(text) else _NEXT_SETTING.split(text)  # noqa: PTH110
        typed = dict(pair.strip().split("=", 1) for pair in pairs)
        label = typed.pop("label", text)
        settings = {key: read_value(value) for key, value in typed.items()}
        return cls(text, name.strip(), label, settings)

    def pinned(self, game_spec: GameSpec, version: int | None = None) -> "Description":
        """With the version of a `pretrained` that names none, now or when `version` was new.

        Store its `text`, which means the same policy in every later release. The label stays.
        """
        policy = self.settings.get("policy") if self.name.startswith("search:") else self.name
        if policy != "pretrained" or self.settings.get("version") is not None:
            return self
        from vexzoo.agents.policy.loading import strongest_pretrained

        version = strongest_pretrained(game_spec, version)
        settings = self.settings | {"version": version}
        return replace(self, text=f"{self.text},version={version}", settings=settings)

    def class_takes(self, parameter: str) -> bool:
        """Whether this is a user's `module:Class`, which it imports, with such a parameter."""
        if not is_import_path(self.name) or self.name.startswith("search:"):
            return False
        try:
            return (
                parameter in inspect.signature(import_typed_object(self.name, "agent")).parameters
            )
        except (TypeError, ValueError):  # making the agent will say what is wrong with it
            return False


def game_spec_of(env: Any) -> GameSpec:
    """The game, set and options of an env of any kind, wrapped or not, or of a batch."""
    game_spec = getattr(getattr(env, "unwrapped", env), "game_spec", env)
    if not isinstance(game_spec, GameSpec):
        raise InputError(f"expected a vexzoo env or batch, not {quoted(env)}")
    return game_spec


def load(
    agent: AgentLike | Description,
    env: Any,
    seed: int | None = None,
    *,
    policy: AgentLike | None = None,
) -> Agent:
    """Make an agent from its description, or wrap an object of your own.

    Args:
        agent: "random", "heuristic", "search:500", "pretrained", the path of a policy or a run,
            "my_module:MyAgent,key=value", or an object with a method `act(view)`.
        env: An env of any kind, a batch or a view. It supplies the game and its options.
        seed: Decides the agent's own random choices. With `None`, they differ at each load.
        policy: The guide of a search, for a guide that is an object and has no description.
    """
    game_spec = game_spec_of(env)
    if policy is not None:
        require(isinstance(agent, str) and agent.startswith("search:"), "policy= is for a search")
        return _load_search(Description.parse(str(agent)), game_spec, seed, policy)
    if isinstance(agent, Agent):
        agent.require_fit(game_spec)
        return agent
    if isinstance(agent, str | os.PathLike):
        agent = Description.parse(os.fspath(agent))
    if isinstance(agent, Description):
        return _load_described(agent, game_spec, seed)
    require(not isinstance(agent, type), f"pass an instance of {quoted(agent)}, not the class")
    require(isinstance(agent, Player), f"an agent has a method act(view); {quoted(agent)} has none")
    return CustomAgent(game_spec, str(getattr(agent, "label", type(agent).__name__)), agent)


def _load_described(described: Description, game_spec: GameSpec, seed: int | None) -> Agent:
    name, label = described.name, described.label
    if name == "random":
        return _build(RandomAgent, described, game_spec, label, seed)
    if name == "heuristic":
        return _build(HeuristicAgent, described, game_spec, label)
    if name.partition(":")[0] == "search":
        return _load_search(described, game_spec, seed)
    if name == "pretrained" or os.path.exists(name):  # noqa: PTH110  (Path's raises on long names)
        from vexzoo.agents.policy.loading import load_policy, load_pretrained

        if name == "pretrained":
            return _build(load_pretrained, described, game_spec, label, seed)
        return _build(load_policy, described, game_spec, label, seed, Path(name))
    if is_import_path(name):
        return CustomAgent(game_spec, label, _make_player(described, seed))
    raise unknown("agent", name, _FORMS)


def _load_search(
    described: Description, game_spec: GameSpec, seed: int | None, given: AgentLike | None = None
) -> Agent:
    """The settings that the search does not have are those of its `policy=`."""
    from vexzoo.agents.search.agent import SearchAgent

    simulations, settings = described.name.partition(":")[2], dict(described.settings)
    require(
        simulations.isdecimal() and len(simulations) < 20,
        f"give the simulations, as in search:500, not {quoted(described.name)}",
    )
    guide = None if given is None else load(given, game_spec, seed)
    if guide is None and (name := settings.pop("policy", None)) is not None:
        require(isinstance(name, str), f"policy must be an agent, not {quoted(name)}")
        theirs = {key: settings.pop(key) for key in settings.keys() - _settings_of(SearchAgent)}
        guide = load(Description(name, name, name, theirs), game_spec, seed)
    if isinstance(guide, CustomAgent):
        problem = f"the guide of a search needs a method evaluate(view); {guide.label} has none"
        require(hasattr(guide.player, "evaluate"), problem)
    arguments = game_spec, described.label, seed, int(simulations)
    guide = None if type(guide) is HeuristicAgent else guide  # which is compiled in
    return _build(SearchAgent, replace(described, settings=settings), *arguments, guide)


def _settings_of(maker: Any) -> list[str]:
    parameters = inspect.signature(maker).parameters.values()
    return [each.name for each in parameters if each.kind == each.KEYWORD_ONLY]


def _build(maker: Any, described: Description, *arguments: Any) -> Agent:
    valid = _settings_of(maker) + ["policy"] * described.name.startswith("search:")
    for key in described.settings:
        if key not in _settings_of(maker):
            raise unknown(f"setting of {described.name}", key, [*valid, "label"])
    agent: Agent = maker(*arguments, **described.settings)
    return agent


def _make_player(described: Description, seed: int | None) -> Player:
    maker = import_typed_object(described.name, "agent")
    try:
        seeding = {"seed": seed} if described.class_takes("seed") else {}
        player: Player = maker(**seeding | described.settings)
    except (Exception, SystemExit) as error:
        problem = f"cannot make the agent {described.name}: {type(error).__name__}: {error}"
        raise InputError(problem) from error
    require(isinstance(player, Player), f"the agent {described.name} has no method act(view)")
    return player
