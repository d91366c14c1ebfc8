"""TextArena's own registry, wrappers and loop play each game.

python examples/libraries/textarena_loop.py            a scripted agent, under each set of wrappers
python examples/libraries/textarena_loop.py MODEL      a model (after pip install transformers)
"""

import random
import re
import sys
from typing import Any

import textarena as ta
from textarena import wrappers

from vexzoo import envs

BOARD_GAME = [
    wrappers.GameMessagesAndCurrentBoardObservationWrapper,
    wrappers.ActionFormattingWrapper,
]
WRAPPERS = [
    BOARD_GAME,
    [wrappers.LLMObservationWrapper, wrappers.ActionFormattingWrapper],
    [wrappers.GameBoardObservationWrapper, wrappers.ClipCharactersActionWrapper],
    [wrappers.GameMessagesObservationWrapper],
]


class Scripted(ta.Agent):  # type: ignore[misc]
    """It picks from the last list of moves that it is shown, but its first answer is a bad one."""

    def __init__(self) -> None:
        self.rng, self.calls = random.Random(0), 0

    def __call__(self, observation: str) -> str:
        self.calls += 1
        assert observation.count("Play to win.") == 1
        assert self.calls != 2 or "not understood" in observation
        moves = re.findall(r"^\[(\d+)\]", observation.rpartition("Your moves:")[2], re.MULTILINE)
        return "-1" if self.calls == 1 else f"<think>1 is weak.</think>{self.rng.choice(moves)}"


class Model(ta.Agent):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        from transformers import pipeline

        self.generate = pipeline("text-generation", name, dtype="float32")

    def __call__(self, observation: str) -> str:
        chat = [{"role": "user", "content": observation}]
        [reply] = self.generate(chat, max_new_tokens=32, do_sample=False)
        answer = str(reply["generated_text"][-1]["content"])
        print(f"  {answer!r}", flush=True)
        return answer


def play(env: Any, agent: ta.Agent, seed: int) -> dict[str, Any]:
    """One game. The results are those of the agent's seat."""
    env.reset(num_players=env.game_spec.num_players, seed=seed)
    done = False
    while not done:
        player_id, observation = env.get_observation()
        done, _ = env.step(action=agent(observation))
    rewards, game_info = env.close()
    return {"reward": round(rewards[player_id], 2), **game_info[player_id]}


def main(model: str | None = None) -> None:
    agent = None if model is None else Model(model)
    for game in envs.GAMES:
        for number, stack in enumerate(WRAPPERS if agent is None else [BOARD_GAME]):
            name = f"vexzoo-{game}-{number}"
            ta.register(name, "vexzoo.training:make_text", stack, game=game, opponents="random")
            results = play(ta.make(name), agent or Scripted(), seed=number)
            print(game, stack[0].__name__, results, flush=True)
            assert agent or (results["bad_answers"] == 1 and not results["invalid_move"])


if __name__ == "__main__":
    main(*sys.argv[1:2])
