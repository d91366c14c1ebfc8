"""Generated sets: their names, their splits, and their random generator.

Stored files hold only such a set's name and hash, so a name must mean the same cards for ever. A
generator that is to draw differently is a new version, and needs a name beside `generated`.
"""

import random
import re
from collections.abc import Sequence
from typing import TypeVar

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import quoted

GENERATOR_VERSION = 1
# Far apart, so that a range of further sets to train on does not run into the test split.
SPLITS = {"train": range(1000), "test": range(1_000_000, 1_000_100)}

_PREFIX = "generated:"
_STARTS = "B Br Cl D Dr F Fl G Gr H J K L M N P Pl Qu R S Sn St T Tr V W Z"
_VOWELS = "a e i o u"
_ENDS = "bble dwyn ffin lby lmo lvar mber mble ndle ntle nwick rble rlow rnip verly"

Item = TypeVar("Item")


def generated_name(number: int) -> str:
    return f"{_PREFIX}{number}"


def generated_number(card_set: str | None) -> int | None:
    """The N of "generated:N", or None for any other kind of set."""
    if card_set is None or not card_set.lower().startswith(_PREFIX):
        return None
    if not re.fullmatch("[0-9]{1,18}", number := card_set[len(_PREFIX) :].strip()):
        raise InputError(
            f"a generated set has one number from 0, as in 'generated:17', not {quoted(card_set)}"
        )
    return int(number)


class Draws:
    """The random draws of one generated set, which is the same on every machine."""

    def __init__(self, game: str, number: int) -> None:
        # Of Python's generator, only the seeding and `random()` are promised never to change.
        self._random = random.Random(f"{game} {GENERATOR_VERSION} {number}").random
        self._words: set[str] = set()

    def between(self, low: int, high: int) -> int:
        """A random integer, with both ends included."""
        return low + int(self._random() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())

    def split(self, total: int, limits: Sequence[tuple[int, int]]) -> list[int]:
        """Uneven numbers that add up to `total`, each within its pair of limits."""
        parts, weights = [low for low, _ in limits], [self.between(1, 4) for _ in limits]
        for _ in range(total - sum(parts)):
            has_room = [index for index, (_, high) in enumerate(limits) if parts[index] < high]
            parts[self.choice([index for index in has_room for _ in range(weights[index])])] += 1
        return parts

    def name(self, nouns: str) -> str:
        """A made-up word that this set has not had, and one of these words: "Brindle Tonic"."""
        word = "".join(self.choice(part.split()) for part in (_STARTS, _VOWELS, _ENDS))
        if word in self._words:
            return self.name(nouns)
        self._words.add(word)
        return f"{word} {self.choice(nouns.split())}"
