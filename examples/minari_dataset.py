"""A Minari data set for offline RL from any agent's play: an episode for each game and seat.

python examples/minari_dataset.py [GAME] [AGENT] [GAMES]     (after pip install "minari[hdf5]")
"""

import sys
from collections import defaultdict
from typing import Any

import numpy as np

from vexzoo import agents, envs


def episodes_of(env: envs.GameEnv, agent: agents.Agent, seed: int) -> list[dict[str, Any]]:
    """One game. A seat's reward is all that it got from one of its decisions to the next."""
    env.reset(seed=seed)
    seen, actions = defaultdict(list), defaultdict(list)
    for player in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        seen[player].append((observation, reward, terminated, truncated))
        if terminated or truncated:
            env.step(None)
        else:
            actions[player].append(agent.act(env))
            env.step(actions[player][-1])
    episodes = []
    for player, played in actions.items():
        observations, rewards, terminations, truncations = zip(*seen[player], strict=True)
        episode = {
            "seed": seed,
            "observations": {k: np.stack([o[k] for o in observations]) for k in observations[0]},
            "actions": played,
            "rewards": list(rewards[1:]),
            "terminations": list(terminations[1:]),
            "truncations": list(truncations[1:]),
        }
        episodes.append(episode)
    return episodes


def main(game: str = "verflixxt", description: str = "heuristic", games: int | str = 20) -> None:
    import minari
    from minari.data_collector import EpisodeBuffer

    env = envs.make(game)
    agent = agents.load(description, env, seed=0)
    episodes = [each for seed in range(int(games)) for each in episodes_of(env, agent, seed)]
    name = "".join(letter if letter.isalnum() else "_" for letter in f"{game} {description}")
    dataset = minari.create_dataset_from_buffers(
        f"vexzoo/{name}-v0",
        [EpisodeBuffer(**episode) for episode in episodes],
        observation_space=env.observation_space("player_0"),
        action_space=env.action_space("player_0"),
        algorithm_name=agent.label,
        description=f"{games} games of {game}, with {agent.label} in every seat",
    )
    print(f"{dataset.id}: {dataset.total_episodes} episodes, {dataset.total_steps} steps")


if __name__ == "__main__":
    main(*sys.argv[1:4])
