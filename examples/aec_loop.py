"""The plain PettingZoo loop: player_0 picks legal actions at random, against heuristics."""

from vexzoo import agents, envs


def main(game: str = "verflixxt") -> dict[str, float]:
    env = envs.make(game)
    env.reset(seed=1)
    env.action_space("player_0").seed(1)
    heuristic = agents.load("heuristic", env)
    returns = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        if terminated or truncated:
            env.step(None)
        elif agent == "player_0":
            env.step(env.action_space(agent).sample(observation["action_mask"]))
        else:
            env.step(heuristic.act(env))
    print(env.text(), returns, sep="\n")
    return returns


if __name__ == "__main__":
    main()
