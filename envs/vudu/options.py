"""Vudù's options."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from vexzoo.envs.authoring import MAX_PLAYERS, GameOptions, MaxSteps, between, quoted, require
from vexzoo.envs.vudu.state import MAX_CLUMSINESS

_MOST_PLAYERS_IN_BASE = 6


def _checked_clumsiness(given: Any) -> Any:
    for value in given if isinstance(given, list) else [given]:
        require(
            type(value) in (int, float) and 0 <= value <= MAX_CLUMSINESS,
            f"should be a number from 0 to {MAX_CLUMSINESS}, or a list of one for each seat, "
            f"not {quoted(given)}",
        )
    return given


class Options(GameOptions):
    num_players: Annotated[int, between(3, MAX_PLAYERS)] = Field(
        4, description='3 to 8; in "base" 3 to 6'
    )
    max_steps: MaxSteps = 5000
    edition: Literal["zombi_vs_barbari", "base"] = Field(
        "zombi_vs_barbari", description='"zombi_vs_barbari" or "base"'
    )
    clumsiness: Annotated[float | list[float], BeforeValidator(_checked_clumsiness)] = Field(
        1.0, description="multiplies slip chances: a number from 0 to 10, or one for each seat"
    )

    @model_validator(mode="after")
    def _fit_the_table(self) -> Self:
        require(
            self.edition != "base" or self.num_players <= _MOST_PLAYERS_IN_BASE,
            f"num_players: edition='base' takes 3 to {_MOST_PLAYERS_IN_BASE} players",
        )
        if isinstance(self.clumsiness, list):
            require(
                len(self.clumsiness) == self.num_players,
                f"clumsiness: give one number, or one for each of the {self.num_players} seats",
            )
            if len(set(self.clumsiness)) == 1:  # the same rules, so the same identity
                self.clumsiness = self.clumsiness[0]
        return self
