"""One-seat envs and learners. Importing this registers the games with Gymnasium."""

from vexzoo.training.making import make_gym, make_vec

__all__ = ["make_gym", "make_vec"]
