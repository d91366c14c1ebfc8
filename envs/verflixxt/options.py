"""Verflixxt's options."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from vexzoo.envs.authoring import GameOptions, MaxSteps, between, require
from vexzoo.envs.verflixxt.state import MAX_SEATS


class Options(GameOptions):
    num_players: Annotated[int, between(2, MAX_SEATS)] = Field(4, description="2 to 6")
    max_steps: MaxSteps = 3000
    edition: Literal["hoch2", "base"] = Field("hoch2", description='"hoch2" or "base"')
    attack: bool = Field(True, description='the Attack variant; always off in "base"')
    course: Literal["shuffled", "standard"] = Field(
        "shuffled", description='"shuffled", or in "base" also "standard"'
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
