"""The `vexzoo` command."""

import argparse
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from vexzoo import __version__

# Each has a module in `vexzoo.commands` with `add_arguments(parser)` and `run(arguments)`.
COMMANDS = {
    "games": "list the games, with their options and the sizes of their spaces",
    "train": "train a policy against fixed opponents",
    "selfplay": "train a policy against a league of its own snapshots",
    "exploit": "measure what a learnt response and a search win from an agent",
    "arena": "compare agents in fair matches, with intervals and ratings",
    "bench": "run the standard benchmark for an agent",
    "compare": "put runs and results side by side, in a table and a plot",
    "replay": "show a recorded game as text, in the browser or as a GIF",
    "play": "play against agents in the browser or the terminal",
    "speed": "measure steps per second, beside other suites",
}

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141  # as a shell reports SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {' '.join(message.splitlines())}\n")


def parser_for(words: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="vexzoo", description="Tabletop games for reinforcement learning.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        # No abbreviations: a flag that is added later would make one ambiguous.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:  # the others are not imported, which keeps start-up short
            module = importlib.import_module(f"vexzoo.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


@contextmanager
def _starting_up() -> Iterator[None]:
    """Here Ctrl-C ends the process at once, which loses nothing yet.

    A library that is being imported may swallow `KeyboardInterrupt`, or turn it into another error.
    """
    previous = signal.getsignal(signal.SIGINT)
    is_main_thread = threading.current_thread() is threading.main_thread()
    if previous is not signal.default_int_handler or not is_main_thread:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: os._exit(_fail("interrupted", INTERRUPTED)))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack some of our characters
    try:
        status = _run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt as interrupt:
        return _fail(str(interrupt) or "interrupted", INTERRUPTED)
    except BrokenPipeError:  # as under `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE


def _run(words: Sequence[str]) -> int:
    with _starting_up():
        arguments = parser_for(words).parse_args(words)
        from vexzoo.envs import InputError, MissingExtraError
    try:
        arguments.run(arguments)
    except (InputError, MissingExtraError) as error:
        return _fail(str(error), BAD_INPUT)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        return _fail(f"{where}{error.strerror or error}", BAD_INPUT)
    return 0


def _fail(message: str, status: int) -> int:
    print(f"vexzoo: {' '.join(message.splitlines())}", file=sys.stderr, flush=True)
    return status
