"""The contract suite, for any game."""
