"""PPO in which one network plays every seat of a batch, with a critic that sees `state()`.

python examples/ppo_all_seats.py [GAME] [ITERATIONS]
"""

import sys

import numpy as np
import torch
from torch import Tensor, nn

from vexzoo import agents, envs

GAMES, HORIZON, MINIBATCH, EPOCHS = 256, 64, 2048, 2
DISCOUNT, TRACE, CLIP, ENTROPY = 0.997, 0.9, 0.2, 0.01


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, outputs))


class Learner(nn.Module):
    def __init__(self, batch: envs.Batch) -> None:
        super().__init__()
        self.seats = batch.num_players
        self.observed = batch.observation_space.shape[0]  # a state starts with the observation
        self.actor = network(self.observed, int(batch.action_space.n))
        self.critic = network(batch.state_space.shape[0], self.seats)

    def log_probs(self, observation: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.actor(observation[:, : self.observed])
        return logits.masked_fill(mask == 0, -1e9).log_softmax(dim=1)

    def values(self, state: Tensor, player: Tensor) -> Tensor:
        """Each seat's value. The critic counts seats from the one to act, as the state does."""
        relative: Tensor = self.critic(state)
        return relative.gather(1, (torch.arange(self.seats) - player[:, None]) % self.seats)


@torch.no_grad()
def collect(learner: Learner, batch: envs.Batch, step: envs.Timestep) -> list[Tensor]:
    """Play on, and return states, masks, players, actions, log-probs, advantages and returns."""
    rows = []
    for _ in range(HORIZON):
        # torch.tensor copies, and the batch reuses its arrays.
        state, mask, player = map(torch.tensor, (batch.state(), step.action_mask, step.player))
        log_probs = learner.log_probs(state, mask)
        action = torch.multinomial(log_probs.exp(), 1)
        step = batch.step(action[:, 0].numpy())
        # Truncation is rare enough to be treated as an ending.
        goes_on = torch.tensor(~(step.terminated | step.truncated))[:, None]
        outcome = learner.values(state, player), torch.tensor(step.rewards), goes_on
        rows.append((state, mask, player, action, log_probs.gather(1, action), *outcome))
    *decisions, values, rewards, goes_on = map(torch.stack, zip(*rows, strict=True))

    # With a value for every seat, the usual recursion carries rewards across others' turns.
    following = learner.values(torch.tensor(batch.state()), torch.tensor(step.player))
    advantages, later = torch.zeros_like(values), torch.zeros_like(following)
    for t in reversed(range(HORIZON)):
        surprise = rewards[t] + DISCOUNT * goes_on[t] * following - values[t]
        advantages[t] = later = surprise + DISCOUNT * TRACE * goes_on[t] * later
        following = values[t]
    own = advantages.gather(2, decisions[2][..., None])
    own = (own - own.mean()) / (own.std() + 1e-8)
    return [column.flatten(0, 1) for column in (*decisions, own, advantages + values)]


def improve(learner: Learner, optimiser: torch.optim.Optimizer, data: list[Tensor]) -> None:
    for _ in range(EPOCHS):
        for chosen in torch.split(torch.randperm(len(data[0])), MINIBATCH):
            state, mask, player, action, before, advantage, returns = (c[chosen] for c in data)
            log_probs = learner.log_probs(state, mask)
            ratio = (log_probs.gather(1, action) - before).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(log_probs.exp() * log_probs).sum(dim=1)
            error = (learner.values(state, player) - returns).square()
            optimiser.zero_grad()
            torch.autograd.backward(error.mean() - gain.mean() - ENTROPY * entropy.mean())
            optimiser.step()


@torch.no_grad()
def share_against_random(learner: Learner, game: str, games: int = 1000) -> float:
    batch = envs.make_batch(game, games, auto_reset=False, skip_forced=True)
    step, rival = batch.reset(seed=12345), agents.load("random", batch, seed=0)
    seat = np.arange(games) % batch.num_players
    while (playing := ~(step.terminated | step.truncated)).any():
        log_probs = learner.log_probs(
            torch.tensor(step.observation), torch.tensor(step.action_mask)
        )
        mine = playing & (step.player == seat)
        step = batch.step(np.where(mine, log_probs.argmax(dim=1).numpy(), rival.act(batch)))
    return float(batch.results()["shares"][np.arange(games), seat].mean())


def main(game: str = "verflixxt", iterations: int = 20) -> float:
    torch.manual_seed(0)
    batch = envs.make_batch(game, GAMES, reward="shaped", skip_forced=True)
    step, learner = batch.reset(seed=0), Learner(batch)
    optimiser = torch.optim.Adam(learner.parameters(), lr=2e-3)
    for _ in range(iterations):
        improve(learner, optimiser, collect(learner, batch, step))
    share = share_against_random(learner, game)
    print(f"Wins {share:.1%} against random; the fair share is {1 / batch.num_players:.1%}.")
    return share


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:])) if sys.argv[1:] else main()
