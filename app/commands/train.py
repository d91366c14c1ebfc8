"""`vexzoo train`."""

import argparse
from functools import partial

from vexzoo import training
from vexzoo.commands import learning, shared
from vexzoo.training.runs.settings import LEARNERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_game(parser)
    learning.add_run_flags(parser, list(LEARNERS.values()))


def run(arguments: argparse.Namespace) -> None:
    learning.run_job(partial(training.train, arguments.game), arguments)
