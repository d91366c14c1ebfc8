"""Four tabletop games as PettingZoo environments: `from vexzoo import envs, agents, ...`."""

__version__ = "0.3.0"
