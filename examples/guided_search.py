"""A search that a small value network guides, written with the batch's public calls alone.

The network learns from random games what an observation is worth. The agent tries each legal
action in several redeals, and plays the one after which the network likes its chances best.
"""

import numpy as np
from numpy.typing import NDArray

from vexzoo import agents, benchmarks, envs

GAME = "verflixxt"
REDEALS = 8
Floats = NDArray[np.float32]


class ValueNetwork:
    """One hidden layer, from a seat's observation to its share of the win."""

    def __init__(self, inputs: int, rng: np.random.Generator) -> None:
        self.first = (0.02 * rng.standard_normal((inputs, 32))).astype(np.float32)
        self.second = (0.1 * rng.standard_normal(32)).astype(np.float32)

    def __call__(self, observations: Floats) -> Floats:
        values: Floats = np.maximum(observations @ self.first, 0) @ self.second
        return values

    def learn(self, observations: Floats, shares: Floats, rate: float = 0.1) -> None:
        hidden = np.maximum(observations @ self.first, 0)
        steps = rate * (shares - hidden @ self.second) / len(shares)
        self.first += observations.T @ (np.outer(steps, self.second) * (hidden > 0))
        self.second += steps @ hidden


def trained_network(rounds: int = 12) -> ValueNetwork:
    rng = np.random.default_rng(0)
    batch = envs.make_batch(GAME, 256, auto_reset=False, skip_forced=True)
    network = ValueNetwork(batch.reset(seed=0).observation.shape[1], rng)
    for _ in range(rounds):
        step, seen = batch.reset(), []
        while not (step.terminated | step.truncated).all():
            step = batch.step(batch.random_actions())  # −1 for the games that are over
            if rng.random() < 0.2:
                seats = rng.integers(batch.num_players, size=batch.num_envs)
                seen.append((batch.observe(seats), seats))
        shares = batch.results()["shares"].astype(np.float32)
        for moment in rng.permutation(len(seen)):
            observations, seats = seen[moment]
            network.learn(observations, shares[np.arange(batch.num_envs), seats])
    return network


class GuidedSearch:
    def __init__(self, network: ValueNetwork, seed: int = 0) -> None:
        self.network, self.rng = network, np.random.default_rng(seed)

    def act(self, view: agents.View) -> NDArray[np.int64]:
        # One line of play for each game, legal action and redeal.
        games, actions = (np.repeat(each, REDEALS) for each in np.nonzero(view.action_mask))
        seats, seeds = view.seat[games], self.rng.integers(2**63, size=(len(view), REDEALS))
        lines = envs.make_batch(GAME, len(games), auto_reset=False)
        lines.reset(seed=int(seeds[0, 0]))
        lines.restore(view.redeal(seed=0).snapshot(), games)
        # All actions of a game meet the same redeals (common random numbers).
        lines.redeal(seats, seeds[games, np.arange(len(games)) % REDEALS])

        step = lines.step(actions)
        for _ in range(3):  # finish the seat's own turn, and leave the other lines as they are
            step = lines.step(np.where(step.player == seats, lines.random_actions(), -1))

        values = np.where(view.action_mask, 0.0, -np.inf)
        np.add.at(values, (games, actions), self.network(lines.observe(seats)))
        best: NDArray[np.int64] = values.argmax(axis=1)
        return best


if __name__ == "__main__":
    result = benchmarks.versus(
        envs.make(GAME), GuidedSearch(trained_network()), "random", games=200
    )
    print(f"against random: {result.share:.0%} ({result.low:.0%} to {result.high:.0%})")
    print(f"the fair share: {result.fair:.0%}")
