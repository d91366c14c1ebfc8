"""Play in text, as for a language model: the prompts, the parser of answers, and the agent."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from vexzoo.agents.view import View
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.validation import checked_count, checked_flag, quoted, require
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import QUIT
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.descriptions import rules_of

TRIES = 2  # at one decision, before the seat forfeits

_THINKING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|thought|reasoning)[>\]]", re.IGNORECASE)
_BRACKETS = re.compile(r"\[([^\[\]]*)(\]?)")
_NUMBER = re.compile(r"\s*0*([0-9]{1,9})\s*")

_SOURCES = re.compile(r"^## Sources\n.*?(?=^#)", re.MULTILINE | re.DOTALL)
_SOURCE_MARK = re.compile(r"\[[RBO]\]\s")
_LAYOUT = {
    r"^\|( --- \|)+\n": "",  # the line under a table's header
    r"^\| | \|$|(?<!\\)(\*\*|`)": "",  # a table's outer bars, bold type and code type
    r"(?<=\S)\n +(?=[^\s-])": " ",  # the wrapped lines of a list's item
    r"\n\n+": "\n",
}


class BadAnswerError(ValueError):
    """An answer that does not clearly name a move. The message tells the player why."""


def read_answer(answer: str, moves: Mapping[int, str]) -> int:
    """The action that an answer names, of the legal ones in the order of the prompt's list.

    That is the last `[n]` outside any thinking, or else the whole answer as one number.
    """
    require(isinstance(answer, str), f"an answer is a string, not {quoted(answer)}")
    said = _without_thinking(answer)
    # Any later try at a number overrules an earlier one, even if it is garbled or cut off.
    tries = [each for each in _BRACKETS.finditer(said) if any(map(str.isnumeric, each[1]))]
    text, is_closed = tries[-1].groups() if tries else (said, True)
    if not (is_closed and (found := _NUMBER.fullmatch(text))):
        if tries:
            raise BadAnswerError("its last square brackets do not hold just one whole number")
        raise BadAnswerError("it has no number in square brackets outside any thinking")
    index, before = int(found[1]) - 1, said[: tries[-1].start()] if tries else ""
    if not 0 <= index < len(moves):
        raise BadAnswerError(f"there is no move {index + 1}")
    # Small models copy the list until they run out of tokens, which is no choice of its last line.
    if index > 0 and before.rstrip().endswith(_menu(moves)[index - 1]):
        raise BadAnswerError("it repeats the list of moves")
    return list(moves)[index]


def _menu(moves: Mapping[int, str]) -> list[str]:
    return [f"[{number}] {name}" for number, name in enumerate(moves.values(), start=1)]


def _without_thinking(answer: str) -> str:
    first, *rest = _THINKING_TAG.split(answer)
    said, depth = [first], 0
    for closes, text in zip(rest[::2], rest[1::2], strict=True):
        if closes and depth == 0:  # some chat templates open the thinking in the prompt
            said.clear()
        depth = max(0, depth - 1) if closes else depth + 1
        if depth == 0:
            said.append(text)
    return " ".join(said)


def rules_prompt(game_spec: GameSpec) -> str:
    """The rules and the cards in play, without their sources and their layout."""
    try:
        rules = rules_of(game_spec)
    except InputError:
        if game_spec.game.rules_page is not None:
            raise
        return f"# {game_spec.game.title}"  # its author wrote no rules
    rules, has_sources = _SOURCES.subn("", rules)
    rules = _SOURCE_MARK.sub("", rules) if has_sources else rules
    for layout, plain in _LAYOUT.items():
        rules = re.sub(layout, plain, rules, flags=re.MULTILINE)
    return rules.strip()


def opening(rules: str, seat: int) -> str:
    # The seat comes last, so that a model's cache of the rules serves all seats.
    return f"{rules}\n\nYou are {agent_name(seat)}. Play to win."


def question(moves: Mapping[int, str], problem: str | None = None) -> str:
    """The numbered moves, with what was wrong with the last answer."""
    request = "Answer with the number of one move in square brackets."
    if problem is not None:
        request = f"Your answer was not understood: {problem}. One more loses the game. {request}"
    return "\n".join(["Your moves:", *_menu(moves), f"\n{request}"])


class TextAgent:
    """An agent made of a function from a prompt to an answer, such as a language model.

    Each prompt stands alone: it has the rules, the latest events, the table and the numbered moves.
    After a bad answer the function is told why and asked once more, and a second bad answer
    forfeits the game. The attributes `answers`, `bad_answers` and `forfeits` count these.

    Args:
        function: Takes a prompt and returns an answer that names a move, as in "[3]".
        batched: The function instead takes a list of prompts, and returns a list of answers.
        events: The number of events in a prompt.
    """

    may_forfeit = True

    def __init__(
        self,
        function: Callable[[str], str] | Callable[[list[str]], Sequence[str]],
        *,
        batched: bool = False,
        events: int = 30,
    ) -> None:
        require(callable(function), f"a TextAgent needs a function, not {quoted(function)}")
        self.function: Callable[[Any], Any] = function
        self.batched = checked_flag("batched", batched)
        self.events = checked_count("events", events, least=0)
        self.answers = self.bad_answers = self.forfeits = 0

    def act(self, view: View) -> list[int]:
        """Return an action for each game of the view."""
        menus, contexts = view.action_names(), self._contexts(view)
        actions = [next(iter(menu)) for menu in menus]  # a forced move needs no prompt
        undecided: dict[int, str | None] = {g: None for g, m in enumerate(menus) if len(m) > 1}
        for _ in range(TRIES):
            prompts = [
                f"{contexts[game]}\n\n{question(menus[game], problem)}"
                for game, problem in undecided.items()
            ]
            for game, answer in zip(list(undecided), self._ask(prompts), strict=True):
                self.answers += 1
                try:
                    actions[game] = read_answer(answer, menus[game])
                    del undecided[game]
                except BadAnswerError as problem:
                    actions[game], undecided[game] = QUIT, str(problem)
                    self.bad_answers += 1
        self.forfeits += len(undecided)
        return actions

    def _contexts(self, view: View) -> list[str]:
        rules = rules_prompt(view.game_spec)
        stories = view.history_text(self.events) if self.events else [""] * len(view)
        return [
            opening(rules, seat)
            + (story and f"\n\nThe last events:\n{story}")
            + f"\n\nThe table:\n{table}"
            for seat, story, table in zip(view.seat.tolist(), stories, view.text(), strict=True)
        ]

    def _ask(self, prompts: list[str]) -> Sequence[str]:
        if not (self.batched and prompts):
            return [self.function(prompt) for prompt in prompts]
        answers: Sequence[str] = self.function(prompts)
        require(
            isinstance(answers, list | tuple) and len(answers) == len(prompts),
            f"a batched function returns a list of {len(prompts)} answers, not {quoted(answers)}",
        )
        return answers
