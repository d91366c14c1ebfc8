"""One-seat envs and learners. Importing this registers the games with Gymnasium."""

from vexzoo.agents.policy.network import NetworkSpec
from vexzoo.training.envs.text import make_text
from vexzoo.training.runs.jobs import exploit, selfplay, train
from vexzoo.training.runs.summary import Summary
from vexzoo.training.wrappers.making import make_gym, make_vec

__all__ = [
    "NetworkSpec",
    "Summary",
    "exploit",
    "make_gym",
    "make_text",
    "make_vec",
    "selfplay",
    "train",
]
