"""Havic's options."""

from typing import Annotated, Any, ClassVar

from pydantic import Field, field_validator

from vexzoo.envs.authoring import GameOptions, MaxSteps, between, quoted, require
from vexzoo.envs.havic.state import SEATS


class Options(GameOptions):
    DRAWN_IF_NONE: ClassVar[tuple[str, ...]] = ("decks",)

    num_players: Annotated[int, between(SEATS, SEATS)] = Field(SEATS, description="always 2")
    max_steps: MaxSteps = 2000
    decks: list[str] | None = Field(
        None,
        description='two decks of the set, one per seat, as a list or as "kegger,lounge"; '
        "None gives each seat one at random",
    )

    @field_validator("decks", mode="before")
    @classmethod
    def _one_deck_a_seat(cls, decks: Any) -> Any:
        names = decks.split(",") if isinstance(decks, str) else decks
        fits = names is None or (isinstance(names, list) and len(names) == SEATS)
        require(fits, f"name two decks, one for each seat, not {quoted(decks)}")
        return names
