"""Verflixxt's options."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from vexzoo.envs.authoring import GameOptions, MaxSteps, quoted, require
from vexzoo.envs.verflixxt.state import MAX_SEATS, MAX_SEATS_WITHOUT_NOCHMAL


class Options(GameOptions):
    num_players: int = Field(4, description="2 to 6, or to 8 with nochmal")
    max_steps: MaxSteps = 3000
    edition: Literal["hoch2", "base"] = Field("hoch2", description='"hoch2" or "base"')
    attack: bool = Field(True, description='the Attack variant; always off in "base"')
    course: Literal["shuffled", "standard"] = Field(
        "shuffled", description='"shuffled", or in "base" also "standard"'
    )
    nochmal: bool = Field(
        False, description="adds Flixxy, lap chips and the Verflixxt tiles to either edition"
    )

    @model_validator(mode="before")
    @classmethod
    def _base_has_no_attack(cls, data: Any) -> Any:
        in_base = isinstance(data, dict) and data.get("edition") == "base"
        return {"attack": False} | data if in_base else data

    @model_validator(mode="after")
    def _fit_the_edition(self) -> Self:
        if self.edition == "base":
            require(not self.attack, "attack=True needs edition='hoch2'")
        else:
            require(self.course == "shuffled", "course='standard' needs edition='base'")
        return self

    @model_validator(mode="after")
    def _fit_nochmal(self) -> Self:
        require(
            2 <= self.num_players <= (MAX_SEATS if self.nochmal else MAX_SEATS_WITHOUT_NOCHMAL),
            f"num_players: should be from 2 to {MAX_SEATS_WITHOUT_NOCHMAL}, or to {MAX_SEATS} "
            f"with nochmal=True, not {quoted(self.num_players)}",
        )
        require(
            self.course == "shuffled" or not self.nochmal, "course='standard' needs nochmal=False"
        )
        return self
