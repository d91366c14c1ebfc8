"""Print the decisions per CPU second of a search in Verflixxt, by its guide, for docs/agents.md.

python -m benchmarks.studies.guide_speed
"""

import time

import torch

from examples.expert_iteration import Guide
from vexzoo import agents, envs

GAMES = 64

if __name__ == "__main__":
    torch.set_num_threads(1)
    batch = envs.make_batch("verflixxt", GAMES, skip_forced=True, history=True)
    step = batch.reset(seed=0)
    for _ in range(30):
        step = batch.step(batch.random_actions())
    network = Guide(step.observation.shape[1], step.action_mask.shape[1])
    guides = agents.load(network, batch), agents.load("pretrained,version=2", batch)
    for name, guide in zip(("torch", "compiled"), guides, strict=True):
        agents.load("search:1", batch, policy=guide).act(batch)
        start = time.process_time()
        agents.load("search:200", batch, seed=0, policy=guide).act(batch)
        print(f"{name}: {GAMES / (time.process_time() - start):.0f} decisions per second")
