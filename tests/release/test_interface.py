"""A program that was written against a release still finds all that it used."""

import json

import pytest

from tests.release import interface
from tests.tiny.game import GAME as TINY
from vexzoo import benchmarks, envs, web

# These take or give the engine's own objects, which were never public.
INTERNAL = {
    "vexzoo.agents.Agent.choose",
    "vexzoo.agents.Agent.play",
    "vexzoo.envs.Batch.table",
    "vexzoo.envs.GameEnv.sit_at",
    "vexzoo.envs.GameEnv.table",
    "vexzoo.envs.Replay.of",
}
# The parser leaves this one unset, so that a resumed game can keep its seat. A new game has seat 0.
DEFAULT_SET_LATER = {"play --seat"}
# This default is all the sections, so a new one only adds to the report.
DEFAULT_GROWS = {"speed --only", "vexzoo.benchmarks.speed: sections has another default"}
BY_PLACE = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"


def released(release, name):
    return json.loads((release / "interface" / f"{name}.json").read_text(encoding="utf-8"))


def broken_calls(old, new):
    """How a call that fitted the parameters `old` could fail or mean something else now."""
    places = {name: place for place, (name, _, _) in enumerate(new)}
    if any(name.startswith("_") for name, _, _ in old):  # only we make such objects
        return
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            if kind not in [each for _, each, _ in new]:
                yield f"*{name} is gone"
        elif name not in places:
            yield f"{name} is gone"
        elif kind in BY_PLACE and (places[name], new[places[name]][1]) != (place, kind):
            yield f"{name} has moved"
        elif default not in (None, new[places[name]][2]):
            yield f"{name} has another default"
    known = [name for name, _, _ in old]
    for name, kind, default in new:
        if name not in known and default is None and not kind.startswith("VAR_"):
            yield f"{name} is new and has no default"


@pytest.mark.parametrize(
    ("changed", "problem"),
    [
        (lambda game, seed=0, *, out=None, more=1: 0, None),
        (lambda name, seed=0, *, out=None: 0, "game is gone"),
        (lambda game, *, seed=0, out=None: 0, "seed has moved"),
        (lambda game, more=1, seed=0, *, out=None: 0, "seed has moved"),
        (lambda game, seed=1, *, out=None: 0, "seed has another default"),
        (lambda game, seed=0, *, out=None, more: 0, "more is new and has no default"),
    ],
)
def test_the_comparison_finds_each_kind_of_break(changed, problem):
    old = interface.parameters_of(lambda game, seed=0, *, out=None: 0)
    assert next(broken_calls(old, interface.parameters_of(changed)), None) == problem


def test_every_name_and_parameter_is_still_accepted(release):
    now, problems = interface.signatures(), []
    for name, parameters in released(release, "signatures").items():
        if name in INTERNAL:
            continue
        if name not in now:
            problems.append(f"{name} is gone")
        elif parameters is not None:
            problems += [f"{name}: {each}" for each in broken_calls(parameters, now[name])]
    assert set(problems) - DEFAULT_GROWS == set()


@pytest.mark.parametrize("spelling", ["env", "setup"])
def test_versus_takes_its_documented_and_its_old_keyword(spelling):
    env, match = envs.make(TINY), {"agent": "heuristic", "opponent": "random", "games": 20}
    assert benchmarks.versus(**{spelling: env}, **match) == benchmarks.versus(env, **match)


@pytest.mark.parametrize("spelling", ["env", "like"])
def test_sitting_takes_its_documented_and_its_old_keyword(spelling):
    table = {"opponents": ["random"], "advisers": ["random"], "seed": 0}
    by_name = web.Sitting(**{spelling: envs.make(TINY)}, **table)
    assert by_name.env.position() == web.Sitting(envs.make(TINY), **table).env.position()


@pytest.mark.parametrize("command", interface.COMMANDS)
def test_every_flag_is_still_accepted(release, command):
    now = interface.flags_of(command)
    for name, old in released(release, "flags").items():
        if name.startswith(f"{command} "):
            new = now[name.removeprefix(f"{command} ")]
            became_optional = " argument " in name and (old["nargs"], new["nargs"]) == (None, "?")
            assert new["nargs"] == old["nargs"] or became_optional, name
            has_grown = name in DEFAULT_GROWS and new["default"].startswith(old["default"][:-1])
            assert new["default"] == old["default"] or has_grown or name in DEFAULT_SET_LATER, name
            assert new["required"] <= old["required"], name
            if new["choices"] is not None:
                assert set(new["choices"]) >= set(old["choices"] or ["anything"]), name
            del now[name.removeprefix(f"{command} ")]
    assert [name for name, new in now.items() if new["required"]] == []


def test_every_route_is_still_served(release):
    assert set(interface.routes()) >= set(released(release, "routes"))


@pytest.mark.parametrize("game", envs.GAMES)
def test_layouts_and_observations_are_the_same_at_every_player_count_and_edition(release, game):
    variants = [each for each in released(release, "layouts") if each["game"] == game]
    assert variants
    for each in variants:
        assert interface.layout_of(game, each["options"]) == each["layout"], each["options"]
