"""`vexzoo selfplay`."""

import argparse
from functools import partial

from vexzoo import training
from vexzoo.commands import learning, shared
from vexzoo.training.runs.settings import SelfPlaySettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_game(parser)
    learning.add_run_flags(parser, [SelfPlaySettings], without=["algo"])


def run(arguments: argparse.Namespace) -> None:
    learning.run_job(partial(training.selfplay, arguments.game), arguments)
