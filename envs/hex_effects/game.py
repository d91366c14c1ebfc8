"""Hex Effects, as the engine sees it."""

from pathlib import Path

from vexzoo.envs.authoring import Game
from vexzoo.envs.hex_effects import (
    actions,
    card_set,
    dealing,
    layout,
    observation,
    position,
    rules,
    scoring,
    set_text,
    text,
)
from vexzoo.envs.hex_effects.options import Options
from vexzoo.envs.hex_effects.state import Config, Ending, EventKind, State

GAME = Game(
    name="hex_effects",
    title="Hex Effects",
    version=1,
    id_version=0,
    variants=[{"num_players": n, "deals": deals} for deals in (True, False) for n in range(2, 9)],
    state=State,
    config=Config,
    options=Options,
    card_set=card_set.CardSet,
    position=position.Position,
    endings=Ending,
    events=EventKind,
    seat_columns={
        EventKind.GAVE_HEX: {"b": 1},
        EventKind.INFLICTED: {"b": 1},
        EventKind.SAW: {"a": 1},
        EventKind.TOOK: {"a": 1},
        EventKind.BEGAN_ALCHEMY: {"b": 1},
        EventKind.STOLE: {"b": 1},
        EventKind.ASKED: {"b": 1},
        EventKind.ACCEPTED: {"c": 1},
    },
    default_set=Path(__file__).with_name("default_set.toml"),
    configure=card_set.configure,
    blocks=actions.blocks,
    observation_fields=layout.observation_fields,
    reset=dealing.reset,
    legal=actions.legal,
    step=rules.step,
    observe=observation.observe,
    privileged_state=observation.privileged_state,
    redeal=dealing.redeal,
    reshuffle=dealing.reshuffle,
    potential=scoring.score,
    score=scoring.score,
    write_position=position.write_position,
    read_position=position.read_position,
    action_name=text.action_name,
    event_text=text.event_text,
    text_view=text.text_view,
    action_label=text.action_label,
    ending_text=text.ending_text,
    move_goes_on=text.move_goes_on,
    heuristic="vexzoo.agents.heuristics.hex_effects:HEURISTIC",
    picture="vexzoo.envs.hex_effects.picture:draw",
    rules_page=Path(__file__).with_name("rules.md"),
    set_text=set_text.set_text,
)
