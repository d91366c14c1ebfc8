"""The options of every game. Each game's own options extend these."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from vexzoo.envs.common.validation import Model, between, quoted, require, unknown

# These change how a game is observed, paid, cut short, validated or shown, but not its rules.
HOUSEKEEPING = ("observation", "reward", "max_steps", "on_illegal", "render_mode")

MaxSteps = Annotated[
    int,
    between(1, 1_000_000),
    Field(description="the number of steps at which a game is truncated"),
]


class GameOptions(Model):
    # Options whose None draws a value for each game, so a policy trained so can play any value.
    DRAWN_IF_NONE: ClassVar[tuple[str, ...]] = ()

    num_players: int
    card_set: str | None = Field(
        None, description="a shipped or generated set's name, or a TOML file; None for the default"
    )
    observation: Literal["default", "plain"] = Field(
        "default",
        description='"default" also previews what actions would do; "plain" has only the facts',
    )
    reward: Literal["win", "shaped", "score"] = Field(
        "win",
        description='"win" pays for the result; "shaped" also for each change of the lead; '
        '"score" pays the final lead in points',
    )
    max_steps: MaxSteps
    on_illegal: Literal["raise", "forfeit"] = Field(
        "raise", description='after an illegal action, "raise" an error or "forfeit" the game'
    )
    render_mode: Literal["ansi", "rgb_array", "human"] | None = Field(
        None, description='"ansi", "rgb_array" or "human"'
    )

    @classmethod
    def expansions_in(cls, options: Mapping[str, Any]) -> dict[str, bool]:
        """The flags that are on in these options, and off by default."""
        off = [name for name, field in cls.model_fields.items() if field.default is False]
        return {name: True for name in off if options.get(name)}


def checked_reset_options(
    options: Mapping[str, Any] | None, ignored: Collection[str] = ()
) -> Mapping[str, Any]:
    """The options of an env's `reset`, which takes a position and nothing else."""
    options = {} if options is None else options
    require(isinstance(options, Mapping), f"reset's options are a dict, not {quoted(options)}")
    for name in options:
        if name != "position" and name not in ignored:
            raise unknown("option of reset", name, ["position"])
    return options
