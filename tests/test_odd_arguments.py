"""Whatever a public call or a command is given, it refuses nonsense with an `InputError`.

Each is called with usual arguments, of which one at a time is swapped for an odd one. The odd ones
are a seeded sample; with `VEXZOO_ODD_ARGUMENTS=all`, every parameter gets every one of them.
"""

import argparse
import dataclasses
import inspect
import os
import random
import re
import sys
import sysconfig
import tempfile
import traceback
import webbrowser
from collections.abc import Iterator
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pydantic
import pytest
from werkzeug.serving import BaseWSGIServer

from tests.benchmarks.arenas import TINY
from tests.tiny.game import GAME
from vexzoo import agents, benchmarks, cli, envs, training, web
from vexzoo.benchmarks.throughput import workloads
from vexzoo.envs import registry
from vexzoo.training.settings import LEARNERS, settings_class

TRIES_ALL = os.environ.get("VEXZOO_ODD_ARGUMENTS") == "all"
LIBRARIES = sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")

# Every path stays within the folder of its call, which holds `folder` and `noise`.
ODD_TEXTS = ["", " ", "x" * 300, "é\n\udcff", "folder", "noise", "noise/below", "os:getcwd"]
ODD_VALUES = [
    *ODD_TEXTS,
    *("\0", b"bytes", None, True, 0, -1, 10**13, 2**64, 1.5, float("nan"), float("inf")),
    *([], [None], [[0], [0, 1]], {}, {1: None}, {"x"}, range(10**13)),
    *(np.zeros((2, 2)), np.array([]), object(), list),
]
ODD_WORDS = [
    *ODD_TEXTS,
    *("0", "-1", "10000000000000", "9" * 5000, "1.5", "nan", "1e999", "²", "none", "[", "{1}"),
    *("=", "x=", "game=1", "seed=1", "path=1", "num_players=[[2],", "random,x=" + "[" * 600),
]


# Which odd values may be accepted, by the parameter's name. Types decide the rest.
TAKES_ANY_TEXT = {"out", "path", "name", "label"}
TAKES_0 = {"seed", "seeds", "seat", "seats", "port", "step", "action", "last"}
TAKES_0 |= {"pooled", "warmup", "learning_starts"}
TAKES_A_HUGE_NUMBER = {"seed", "seeds"}
ALSO_FINE = {
    "card_set": ["", "noise"],  # none; and a file to write, for `export_set`
    "ray": [""],
    "seed": [None],
    "advisers": [None],
    "seats": [-1],  # leaves a game as it is
}


def makes_sense(parameter, kinds, value):
    """Whether a call may accept this odd value. `kinds` is the parameter's type in words."""
    kinds = set(re.findall(r"\w+", kinds))
    if any(type(value) is type(each) and value == each for each in ALSO_FINE.get(parameter, [])):
        return True
    if value is None:
        return bool(kinds & {"None", "Optional", "bool"})
    if isinstance(value, str):
        return parameter in TAKES_ANY_TEXT and value.strip("\0") != ""
    if type(value) in (list, dict):
        fitting = {"dict", "Mapping"} if type(value) is dict else {"list", "Sequence"}
        return not value and bool(kinds & fitting)
    if type(value) not in (bool, int, float) or not 0 <= value < float("inf"):
        return False
    if value is True or type(value) is float:
        return type(value).__name__ in kinds
    if value == 0:
        return bool(kinds & {"bool", "float"}) or parameter in TAKES_0
    return "float" in kinds or (parameter in TAKES_A_HUGE_NUMBER and value < 2**64)


class Started(BaseException):
    """A training run has accepted its arguments, and stores its first file."""


def new_env():
    env = envs.make(GAME)
    env.reset(seed=0)
    return env


def new_batch():
    batch = envs.make_batch(GAME, 2, history=True)
    batch.reset(0)
    return batch


def legal_action(games):
    return agents.load("random", games, seed=0).act(games)


def played_env():
    env = new_env()
    env.step(legal_action(env))
    return env


def after_reset(env):
    env.reset()
    return env


def saved_replay():
    played_env().save_replay("replay.json")
    return "replay.json"


def exported_set():
    envs.export_set(GAME, "set.toml")
    return "set.toml"


# By the name of a parameter, or else of the call and the parameter. A function makes the value.
USUAL = {
    **dict.fromkeys(("seat", "seats", "port"), 0),
    **dict.fromkeys(("deals", "k", "rounds", "workers"), 1),
    **dict.fromkeys(("games", "num_envs"), 2),
    "env": new_env,
    **dict.fromkeys(("agent", "opponent"), "random"),
    "game": GAME,
    "split": "test",
    "generated_sets game": "havic",
    "model": lambda: training.SeatPPO("RowsPolicy", training.make_vec(GAME, 2)),
    "function": lambda: lambda prompt: "[1]",
    **dict.fromkeys(("GameEnv game_spec", "Batch game_spec"), lambda: new_env().game_spec),
    "agents": ["random", "heuristic"],
    "opponents": ["random"],
    "advisers": ["random"],
    "action": 1,
    "actions": lambda: legal_action(new_batch()),
    "path": "new.json",
    "open_browser": False,
    "event": lambda: played_env().history(None)[0],
    "snapshots": lambda: new_batch().snapshot(),
    "replay": lambda: played_env().replay(),
    "viewing": lambda: web.Viewing(played_env().replay()),
    "OneAgentEnv env": lambda: training.make_gym(GAME),
    "GameEnv agent": "player_0",
    "OneAgentEnv agent": lambda: new_one_agent_env().possible_agents[0],
    "Replay agent": "player_0",
    "Agent games": new_env,
    "load_replay path": saved_replay,
    "check_set path": exported_set,
    "speed games": [TINY],
    "speed sections": ["aec"],
    "results": lambda: benchmarks.arena(GAME, ["random"] * 2, games=2, workers=1),
    "methods": lambda: [made(USUAL["results"])],
    "payoffs": [[0.5, 0.7], [0.3, 0.5]],
    "register name": "odd",
    "rules_text game": "verflixxt",
}
SMALL_RUN = {"steps": 64, "num_envs": 2, "batch_size": 8, "eval_games": 2, "final_games": 2}
QUICK = ["--workers", "1"]
SMALL_RUN_FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL_RUN.items()]
# For each command: its positional arguments, and its flags.
USUAL_WORDS = {
    "games": ([TINY], []),
    "train": ([TINY], SMALL_RUN_FLAGS),
    "selfplay": ([TINY], SMALL_RUN_FLAGS),
    "exploit": ([TINY, "random"], SMALL_RUN_FLAGS),
    "arena": ([TINY, "random", "heuristic"], ["--games", "2", *QUICK]),
    "bench": (["random"], ["--game", TINY, "--deals", "1", "--opponents", "random", *QUICK]),
    "compare": ([str(Path(__file__).parent / "release/0.2.0/runs/seeds")], []),
    "replay": ([saved_replay], ["--port", "0", "--no-browser"]),
    "play": ([TINY], ["--hints", "random", "--port", "0", "--no-browser"]),
    "speed": ([TINY], ["--only", "aec", "--rounds", "1"]),
}
TRAINS = ("train", "selfplay", "exploit")


def new_one_agent_env():
    return after_reset(envs.OneAgentEnv(training.make_gym(GAME)))


# What the public calls return. Those of their methods that the docs name are public too.
OBJECTS = {
    "GameEnv": played_env,
    "Batch": new_batch,
    "Replay": lambda: played_env().replay(),
    "OneAgentEnv": new_one_agent_env,
    "Agent": lambda: agents.load("random", new_env()),
    "make_gym": lambda: after_reset(training.make_gym(GAME)),
    "make_vec": lambda: after_reset(training.make_vec(GAME, 2)),
}
DOCS = "".join(page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md"))


def takes_input(thing):
    """Errors, protocols and results are classes that users get, and do not make."""
    if not isinstance(thing, type):
        return callable(thing)
    is_data = issubclass(thing, BaseException | tuple | pydantic.BaseModel | envs.Snapshot)
    is_interface = inspect.isabstract(thing) or getattr(thing, "_is_protocol", False)
    is_sb3s = hasattr(thing, "learn")  # SB3 handles most of their arguments, in its own way
    return not (is_data or is_interface or is_sb3s or dataclasses.is_dataclass(thing))


FUNCTIONS = {
    name: getattr(package, name)
    for package in (envs, agents, benchmarks, training, web)
    for name in package.__all__
    if takes_input(getattr(package, name))
}


def public_methods(instance):
    for name, method in inspect.getmembers(type(instance), inspect.isfunction):
        is_ours = method.__module__.startswith("vexzoo") and not name.startswith("_")
        takes_internals = "StateBatch" in str(inspect.signature(method))
        if is_ours and not takes_internals and re.search(rf"[`.]{name}[`(]", DOCS):
            yield name


def flags_of(command):
    (commands,) = cli.parser_for([command])._subparsers._group_actions
    actions = commands.choices[command]._actions
    return [each for each in actions if each.option_strings and each.dest != "help"]


def made(value):
    return value() if inspect.isfunction(value) else value


def sample(odd, *place):
    """Seeded by its place, so that a new parameter changes no other's sample."""
    count = 1 if place[0] in TRAINS else 4
    return odd if TRIES_ALL else random.Random(" ".join(place)).sample(odd, count)


def call(name, function_of, changes):
    function = function_of()
    arguments = dict(SMALL_RUN) if name in TRAINS else {}
    for each in inspect.signature(function).parameters.values():
        key = next((k for k in (f"{name} {each.name}", each.name) if k in USUAL), None)
        if key is not None:
            arguments[each.name] = made(USUAL[key])
    bound = inspect.signature(function).bind_partial()
    arguments |= changes
    for each in bound.signature.parameters.values():
        if each.kind == each.POSITIONAL_ONLY:
            bound.arguments[each.name] = arguments.pop(each.name)
    result = function(*bound.args, **arguments)
    if isinstance(result, Iterator):
        next(result, None)


def kinds_of(flag):
    """The type of a flag's value, in words. None leaves a setting at its default."""
    kind = "bool" if flag.nargs == 0 else getattr(flag.type, "__name__", "str")
    for learner in LEARNERS:
        fields = settings_class("selfplay", learner).model_fields
        if field := fields.get(flag.dest.partition("setting_")[2]):
            kind = str(field.annotation)
    return f"{kind} None" + " list dict" * (flag.nargs in ("*", "+") or flag.default == [])


def odd_calls(name, function_of, title):
    """Each call's title and work, and whether it may succeed. The first is the usual one."""
    yield title, partial(call, name, function_of, {}), True
    parameters = {}  # the default and the type of each
    for each in inspect.signature(function_of()).parameters.values():
        if each.kind != each.VAR_KEYWORD:
            parameters[each.name] = each.default, str(each.annotation)
        elif name not in TRAINS:
            fields = GAME.options.model_fields.items()
            parameters |= {option: (each.empty, str(field.annotation)) for option, field in fields}
            parameters["unknown"] = each.empty, ""
        elif name == "train":
            for flag in (flag for flag in flags_of(name) if "setting" in flag.dest):
                setting = flag.option_strings[-1][2:].replace("-", "_")
                parameters[setting] = each.empty, kinds_of(flag)
    for parameter, (default, kinds) in parameters.items():
        for value in sample(ODD_VALUES, name, title, parameter):
            if value is not default:
                work = partial(call, name, function_of, {parameter: value})
                is_fine = makes_sense(parameter, kinds, value)
                yield f"{title}({parameter}={ascii(value)[:30]})", work, is_fine


def run_command(words):
    try:
        status = cli.main([made(word) for word in words])
    except SystemExit as refusal:  # argparse's
        status = refusal.code
    if status == cli.BAD_INPUT:
        raise envs.InputError(words)
    assert status == 0


def word_makes_sense(flag, word):
    is_a_path = flag.metavar in ("FILE", "FOLDER", "PATH")
    parameter = "path" if is_a_path else flag.option_strings[-1][2:].replace("-", "_")
    values = [word, *[None] * (word == "none" and "setting" in flag.dest)]
    with suppress(ValueError):
        values.append(float(word) if "." in word else int(word))
    return any(makes_sense(parameter, kinds_of(flag), value) for value in values)


def odd_commands(command):
    positional, flags = USUAL_WORDS[command]
    lines = {"": ([*positional, *flags], True)}
    for place in range(len(positional)):
        for word in sample(ODD_WORDS, command, str(place)):
            swapped = [*positional[:place], word, *positional[place + 1 :]]
            lines[f"with {ascii(word)[:30]} as word {place + 1}"] = [*swapped, *flags], False
    for action in flags_of(command):
        flag = action.option_strings[-1]
        if action.nargs in (0, argparse.OPTIONAL):
            lines[flag] = [*positional, *flags, flag], True
        for word in sample(ODD_WORDS, command, flag) if action.nargs != 0 else []:
            words = [*positional, *flags, f"{flag}={word}"]
            lines[f"{flag} {ascii(word)[:30]}"] = words, word_makes_sense(action, word)
    for title, (words, is_fine) in lines.items():
        yield f"vexzoo {command} {title}", partial(run_command, [command, *words]), is_fine


def attempt(work, parent):
    """Work in a folder of its own. Return what it raised, if anything."""
    with tempfile.TemporaryDirectory(dir=parent) as folder, chdir(folder):
        Path("folder").mkdir()
        Path("noise").write_bytes(random.Random(0).randbytes(200))
        try:
            work()
        except Started:
            return None
        except Exception as error:
            return error
    return None


def require_clean_refusals(calls, folder):
    (title, usual, _), *odd = calls
    if (error := attempt(usual, folder)) is not None:
        raise AssertionError(f"{title} fails with its usual arguments") from error
    faults = {}
    for title, work, is_fine in odd:
        error = attempt(work, folder)
        if error is None and not is_fine:
            faults[title] = f"{title} is accepted"
        elif not isinstance(error, envs.InputError | envs.MissingExtraError | None):
            frames = traceback.extract_tb(error.__traceback__)
            last = [each for each in frames if not each.filename.startswith(LIBRARIES)][-1]
            where = f"{'/'.join(Path(last.filename).parts[-2:])}:{last.lineno}"
            # One example for each parameter and place.
            fault = re.split("[='\"]", title)[0], where
            faults.setdefault(fault, f"{title}: {ascii(error)[:100]} at {where}")
    assert not faults, "\n".join(faults.values())


@pytest.fixture(autouse=True)
def nothing_lasts(request, monkeypatch, tmp_path):
    """Nothing is served, timed or drawn, Ray is not there, and training stops once it starts."""
    monkeypatch.setattr(BaseWSGIServer, "serve_forever", BaseWSGIServer.server_close)
    monkeypatch.setattr(webbrowser, "open", lambda address: None)
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    monkeypatch.setattr(registry, "_listeners", [])
    monkeypatch.setattr(sys, "path", sys.path.copy())
    idle = workloads.Workload(lambda: 1, 1, 1, lambda: None)
    for name in ("aec", "connect_four"):
        monkeypatch.setattr(workloads, name, lambda *_: idle)
    replace = os.replace

    def replace_or_stop(source, target):
        if Path(target).absolute().is_relative_to(tmp_path):
            raise Started
        replace(source, target)

    name = request.node.callspec.params["name"]
    if name in TRAINS:
        monkeypatch.setattr(os, "replace", replace_or_stop)
    elif name in ("arena", "speed"):
        monkeypatch.setitem(sys.modules, "matplotlib.figure", None)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name, tmp_path):
    require_clean_refusals(odd_calls(name, lambda: FUNCTIONS[name], name), tmp_path)


@pytest.mark.parametrize("name", OBJECTS)
def test_methods(name, tmp_path):
    def method_of_a_new_one(method):
        return getattr(OBJECTS[name](), method)

    def calls():
        for method in public_methods(OBJECTS[name]()):
            yield from odd_calls(name, partial(method_of_a_new_one, method), f"{name}.{method}")

    require_clean_refusals(calls(), tmp_path)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_commands(name, tmp_path):
    require_clean_refusals(odd_commands(name), tmp_path)


@pytest.mark.parametrize("name", ["careless"])
def test_a_call_that_takes_any_value_for_a_flag_is_found(name, tmp_path):
    def careless(overwrite: bool = False):
        return overwrite is not None

    with pytest.raises(AssertionError, match=r"careless\(overwrite=.*\) is accepted"):
        require_clean_refusals(odd_calls(name, lambda: careless, name), tmp_path)
