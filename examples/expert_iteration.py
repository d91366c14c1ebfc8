"""Expert iteration: a torch network guides the search, and learns from what the search finds.

python examples/expert_iteration.py
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from vexzoo import agents, benchmarks, envs

GAME = "verflixxt"
OPTIONS: dict[str, Any] = {"edition": "base", "num_players": 2}


class Guide(nn.Module):
    """A policy and a win share from one observation. With `evaluate`, it can guide a search."""

    def __init__(self, floats: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(floats, 64), nn.ReLU(), nn.Linear(64, actions + 1))

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.layers(observations)
        return outputs[:, 1:].masked_fill(masks == 0, -1e9).log_softmax(1), outputs[:, 0].sigmoid()

    @torch.no_grad()
    def evaluate(self, view: agents.View) -> agents.Evaluation:
        log_policy, values = self(torch.tensor(view.observation), torch.tensor(view.action_mask))
        return agents.Evaluation(log_policy.exp().numpy(), values.numpy())

    def act(self, view: agents.View) -> Any:
        return self.evaluate(view).probabilities.argmax(axis=1)


def searched_games(expert: agents.Agent, games: int, seed: int) -> list[Tensor]:
    """For each decision: the observation, the mask, the search's policy, and the final share."""
    batch = envs.make_batch(GAME, games, auto_reset=False, skip_forced=True, **OPTIONS)
    step, rng, decisions = batch.reset(seed), np.random.default_rng(seed), []
    while len(rows := np.flatnonzero(step.action_mask.any(axis=1))):
        policy = expert.evaluate(batch).probabilities[rows]
        decisions.append(
            [step.observation[rows], step.action_mask[rows], policy, rows, step.player[rows]]
        )
        actions = np.full(games, -1)
        actions[rows] = rng.multinomial(1, policy).argmax(axis=1)
        step = batch.step(actions)
    *inputs, rows, seats = map(np.concatenate, zip(*decisions, strict=True))
    shares = batch.results()["shares"][rows, seats]
    return [torch.tensor(each, dtype=torch.float32) for each in (*inputs, shares)]


def main(rounds: int = 3, games: int = 32, test_games: int = 100) -> list[benchmarks.WinShare]:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    env = envs.make_batch(GAME, 1, **OPTIONS)
    first = env.reset(0)
    guide = Guide(first.observation.shape[1], first.action_mask.shape[1])
    optimizer = torch.optim.AdamW(guide.parameters(), 1e-3)
    results = [benchmarks.versus(env, guide, "random", games=test_games)]
    for number in range(rounds):
        expert = agents.load("search:24,turns=1000", env, seed=number, policy=guide)
        data = searched_games(expert, games, number)
        for indices in torch.split(torch.cat([torch.randperm(len(data[0])) for _ in range(4)]), 64):
            observations, masks, targets, shares = (each[indices] for each in data)
            log_policy, values = guide(observations, masks)
            loss = -(targets * log_policy).sum(1).mean() + (values - shares).square().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        results.append(benchmarks.versus(env, guide, "random", games=test_games))
    print("the network against random, by round:", *(each.percent() for each in results), sep="\n")
    expert = agents.load("search:24,turns=1000", env, seed=0, policy=guide)
    print(
        "its search against it:", benchmarks.versus(env, expert, guide, games=test_games).percent()
    )
    return results


if __name__ == "__main__":
    main()
