"""Matches, arenas and the standard benchmark."""
