"""What programs rely on, as data: signatures, flags, routes and layouts.

`python -m tests.release.interface` stores them for the installed release.
"""

import argparse
import hashlib
import inspect
import json
import random
from pathlib import Path
from unittest import mock

import numpy as np

from vexzoo import __version__, agents, benchmarks, cli, envs, training, web

PACKAGES = envs, agents, benchmarks, training, web
COMMANDS = "games", "train", "selfplay", "exploit", "arena", "bench", "replay", "play", "speed"
STEPS = 120


def parameters_of(function):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else shown(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def shown(default):
    return "<function>" if inspect.isfunction(default) else repr(default)


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("vexzoo")


def signatures():
    """The parameters of each public callable and method. Other public names have None."""
    found = {}
    for package in PACKAGES:
        for name in package.__all__:
            thing, path = getattr(package, name), f"{package.__name__}.{name}"
            is_error = isinstance(thing, type) and issubclass(thing, Exception)
            found[path] = parameters_of(thing) if callable(thing) and not is_error else None
            if hasattr(thing, "model_fields"):  # its class's signature changes with its first use
                found[path] = parameters_of(thing.__init__)[1:]
            for member, value in inspect.getmembers(thing) if isinstance(thing, type) else ():
                if not member.startswith("_") and is_ours(getattr(value, "fget", value)):
                    found[f"{path}.{member}"] = parameters_of(value) if callable(value) else None
    return found


def parser_of(command):
    """The parser that `vexzoo COMMAND --help` prints."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help:
        try:
            cli.main([command, "--help"])
        except SystemExit:
            return print_help.call_args.args[0]


def flags_of(command):
    """Each flag, and each positional argument by its place."""
    flags, place = {}, 0
    for action in parser_of(command)._actions:
        facts = {
            "nargs": action.nargs,
            "default": shown(action.default),
            "required": action.required,
            "choices": action.choices and list(action.choices),
        }
        place += not action.option_strings
        flags |= dict.fromkeys(action.option_strings or [f"argument {place}"], facts)
    return flags


def routes():
    from vexzoo.web.server import make_app

    env = envs.make("verflixxt")
    env.reset(seed=0)
    rules = make_app(web.Viewing(env.replay())).url_map.iter_rules()
    return sorted(f"{method} {rule.rule}" for rule in rules for method in rule.methods)


def digest(arrays):
    data = b"".join(np.ascontiguousarray(array).tobytes() for array in arrays)
    return hashlib.sha256(data).hexdigest()[:16]


def layout_of(game, options):
    """The spaces, and a digest of all that the seats get in the first steps of one seeded game."""
    env = envs.make(game, reward="shaped", **options)
    env.reset(seed=0)
    agent = env.agent_selection
    box = env.observation_space(agent)["observation"]
    moves = env.game_spec.action_ranges
    return {
        "id": envs.describe_game(game, **options)["id"],
        "actions": " ".join(f"{move.name.lower()}:{len(ids)}" for move, ids in moves.items()),
        "fields": " ".join(
            f"{name}:{'x'.join(map(str, field.shape))}"
            for name, field in env.describe(agent).items()
        ),
        "sizes": [int(env.action_space(agent).n), *box.shape, *env.state_space.shape],
        "bounds": digest([box.low, box.high, env.state_space.low, env.state_space.high]),
        "play": digest(seen_in_play(env)),
    }


def seen_in_play(env):
    chance = random.Random(0)  # Python promises that `random()` stays the same for a seed
    for _ in range(STEPS):
        if env.results()["ending"]:
            return
        waiting = env.possible_agents[int(chance.random() * len(env.possible_agents))]
        mask = env.observe(env.agent_selection)["action_mask"]
        yield from (mask, env.state(), env.observe(waiting)["observation"])
        legal = np.flatnonzero(mask)
        env.step(int(legal[int(chance.random() * len(legal))]))
        yield np.array(list(env.rewards.values()), np.float32)


def layouts():
    for game in envs.GAMES:
        for options in envs.make(game).game_spec.game.variants:
            yield {"game": game, "options": options, "layout": layout_of(game, options)}


def write_lines(path, entries):
    """JSON with one entry a line, so that a person can look things up in it."""
    if isinstance(entries, dict):
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    else:
        lines = list(map(json.dumps, entries))
    opening, closing = "{}" if isinstance(entries, dict) else "[]"
    path.write_text(f"{opening}\n" + ",\n".join(lines) + f"\n{closing}\n", encoding="utf-8")


def main():
    folder = Path(__file__).with_name(__version__) / "interface"
    folder.mkdir(parents=True, exist_ok=True)
    flags = {f"{each} {flag}": facts for each in COMMANDS for flag, facts in flags_of(each).items()}
    write_lines(folder / "signatures.json", signatures())
    write_lines(folder / "flags.json", flags)
    write_lines(folder / "routes.json", routes())
    write_lines(folder / "layouts.json", list(layouts()))


if __name__ == "__main__":
    main()
