"""Leduc poker, as the engine sees it."""

from pathlib import Path

from leduc import heuristic, observation, position, rules, state, text
from vexzoo.envs.authoring import Game, GameConfig

GAME = Game(
    name="leduc",
    title="Leduc poker",
    version=1,
    state=state.State,
    config=GameConfig,
    options=state.Options,
    position=position.Position,
    endings=state.Ending,
    events=state.EventKind,
    configure=state.configure,
    blocks=rules.blocks,
    observation_fields=observation.fields,
    reset=rules.reset,
    legal=rules.legal,
    step=rules.step,
    observe=observation.observe,
    privileged_state=observation.privileged_state,
    redeal=rules.redeal,
    potential=rules.score,
    score=rules.score,
    write_position=position.write_position,
    read_position=position.read_position,
    action_name=text.action_name,
    event_text=text.event_text,
    text_view=text.text_view,
    heuristic=heuristic.HEURISTIC,
    picture="leduc.picture:draw",  # by its path, as it needs the `pictures` extra
    rules_page=Path(__file__).with_name("rules.md"),
)
