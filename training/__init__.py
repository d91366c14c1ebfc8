"""One-seat envs and learners. Importing this registers the games with Gymnasium."""

from vexzoo.training.jobs import exploit, selfplay, train
from vexzoo.training.making import make_gym, make_vec
from vexzoo.training.summary import Summary

__all__ = ["Summary", "exploit", "make_gym", "make_vec", "selfplay", "train"]
