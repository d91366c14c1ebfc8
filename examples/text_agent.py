"""An agent around any function from text to text, such as a language model.

python examples/text_agent.py [GAME] [GAMES] [MODEL]     (after pip install torch transformers)
"""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any

from vexzoo import agents, benchmarks, envs

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NO_ACTION = -1  # never legal


class TextAgent:
    """Puts each decision to `complete` as a prompt, and reads a move's number from the answer."""

    def __init__(self, complete: Callable[[str], str], rules: str = "", events: int = 6) -> None:
        self.complete, self.rules, self.events = complete, rules, events

    def act(self, view: agents.View) -> list[int]:
        texts = view.history_text(last=self.events), view.text(), view.action_names()
        return [self.decide(*each) for each in zip(*texts, strict=True)]

    def decide(self, history: str, table: str, moves: dict[int, str]) -> int:
        actions = {str(number): action for number, action in enumerate(moves, start=1)}
        menu = "\n".join(f"{number}. {moves[action]}" for number, action in actions.items())
        parts = [
            self.rules,
            history and f"The last events:\n{history}",
            f"The table:\n{table}",
            f"Your moves:\n{menu}",
            "Which is your best move? Answer with its number alone.",
        ]
        number = re.search(r"\d+", self.complete("\n\n".join(filter(None, parts))))
        # A bad answer is not mended: how often it comes is part of the result.
        return actions.get(number[0], NO_ACTION) if number else NO_ACTION


@functools.cache  # an arena copies its agents, and each copy need not hold a model
def loaded(model: str) -> Any:
    from transformers import pipeline

    return pipeline("text-generation", model, dtype="float32")


def ask(model: str, prompt: str) -> str:
    # The answer's first words are given, or a small model would begin to chat.
    opening = "The number of my best move is"
    chat = [{"role": "user", "content": prompt}, {"role": "assistant", "content": opening}]
    [reply] = loaded(model)(chat, max_new_tokens=3, do_sample=False)
    return str(reply["generated_text"][-1]["content"]).removeprefix(opening)


def play(complete: Callable[[str], str], game: str, games: int) -> dict[str, Any]:
    """A match against random players. An illegal answer or an error loses that game."""
    reader = TextAgent(complete, envs.rules_text(game))
    entrants: dict[str, Any] = {"reader": reader, "random": "random"}
    results = benchmarks.arena(game, entrants, games=games, on_agent_error="forfeit", workers=1)
    match: dict[str, Any] = next(row for row in results["matches"] if row["label"] == "reader")
    return match


def main(game: str = "verflixxt", games: int | str = 4, model: str = MODEL) -> None:
    loaded(model)  # so that a wrong name is an error, and not a row of forfeits
    match = play(functools.partial(ask, model), game, int(games))
    print("Wins {share:.0%} ({low:.0%} to {high:.0%}), where {fair:.0%} is fair.".format(**match))
    print("It forfeited {forfeits} of {games} games.".format(**match))


if __name__ == "__main__":
    main(*sys.argv[1:4])
