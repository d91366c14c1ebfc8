"""`vexzoo train`."""

import argparse

from vexzoo.commands import learning, shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_game(parser)
    learning.add_run_flags(parser, "train")


def run(arguments: argparse.Namespace) -> None:
    learning.run_job(arguments)
