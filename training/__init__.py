"""One-seat envs and learners."""
