"""Sets of curses, such as a hand: a row of words with one bit for each curse."""

from vexzoo.envs.authoring import Floats, Ints, clear, compiled, int_scratch, lowest_of, only
from vexzoo.envs.vudu.state import CURSES_A_WORD, MAX_CURSES, SET_WORDS

CURSE_LIST = 1 + MAX_CURSES  # the room that `list_curses` needs


@compiled
def add_curse(curses: Ints, curse: int) -> None:
    curses[curse // CURSES_A_WORD] |= only(curse % CURSES_A_WORD)


@compiled
def remove_curse(curses: Ints, curse: int) -> None:
    curses[curse // CURSES_A_WORD] &= ~only(curse % CURSES_A_WORD)


@compiled
def list_curses(listed: Ints, curses: Ints) -> None:
    """Write the number of curses, and then the curses in rising order."""
    count = 0
    for word in range(SET_WORDS):
        left = int(curses[word])
        while left != 0:
            count += 1
            listed[count], left = word * CURSES_A_WORD + lowest_of(left), left & (left - 1)
    listed[0] = count


@compiled
def mark_curses(curses: Ints, mark: float, rows: Ints | Floats, width: int) -> None:
    """Write `mark` at the start of each curse's row."""
    for word in range(SET_WORDS):
        left = int(curses[word])
        while left != 0:
            rows[(word * CURSES_A_WORD + lowest_of(left)) * width], left = mark, left & (left - 1)


@compiled
def pool_curses(pool: Ints, curses: Ints) -> None:
    """Empty a set into a row of counts."""
    mark_curses(curses, 1, pool, 1)
    clear(curses)


def curses_in(curses: Ints) -> list[int]:
    listed = int_scratch(CURSE_LIST)
    list_curses(listed, curses)
    return listed[1 : 1 + listed[0]].tolist()
