"""Golden games: recorded play in text, so that any change of behaviour shows as a diff.

To record them anew: python -m tests.contract.golden_games --write GAME...
Without --write, this checks the named games in that order, and prints those that differ.
"""

import sys
from pathlib import Path

from tests.tiny.game import GAME as TINY
from vexzoo.envs.registry import find_game
from vexzoo.envs.testing.transcripts import editions, transcript

FOLDER = Path(__file__).with_name("golden")


def golden_files(game):
    """Each edition's file, with what it should hold."""
    for options in editions(game):
        words = [name if value is True else value for name, value in options.items()]
        yield FOLDER / f"{'-'.join([game.name, *words])}.txt", transcript(game, **options)


if __name__ == "__main__":
    for game in (TINY if n == "tiny" else find_game(n) for n in sys.argv[1:] if n != "--write"):
        differing = []
        for path, text in golden_files(game):
            if "--write" in sys.argv:
                path.write_text(text, encoding="utf-8")
            elif text != path.read_text(encoding="utf-8"):
                differing.append(path.name)
        print(game.name, differing or "same")
