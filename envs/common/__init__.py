"""Errors, files and validation: the part of `envs` that is no game logic."""
