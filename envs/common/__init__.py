"""Errors, files, validation and progress: the part of `envs` that is no game logic."""
