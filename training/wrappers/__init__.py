"""One seat of a game as a Gymnasium env or an SB3 VecEnv."""
