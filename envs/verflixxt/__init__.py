"""Verflixxt hoch 2: a race in which the last to leave a tile must take it."""
