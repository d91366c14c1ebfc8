"""Leduc poker for vexzoo. `leduc.game.GAME` is the game."""
