"""Hex Effects' options."""

from typing import Annotated

from pydantic import Field

from vexzoo.envs.authoring import MAX_PLAYERS, GameOptions, MaxSteps, between


class Options(GameOptions):
    num_players: Annotated[int, between(2, MAX_PLAYERS)] = Field(4, description="2 to 8")
    # Over 3,000 turns of any play: a turn averages at most 11 decisions with the default set.
    max_steps: MaxSteps = 40_000
    deals: bool = Field(True, description="allow one offer to swap cards per turn")
