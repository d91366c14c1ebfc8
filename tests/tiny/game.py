from dataclasses import replace
from pathlib import Path

from tests.tiny import card_set, heuristic, observation, position, rules, text
from tests.tiny.state import Config, Ending, EventKind, State
from vexzoo.envs.authoring import Game

GAME = Game(
    name="tiny",
    title="Tiny Bids",
    version=1,
    variants=[{"num_players": 2}, {"num_players": 3}],
    state=State,
    config=Config,
    options=card_set.Options,
    card_set=card_set.CardSet,
    position=position.Position,
    endings=Ending,
    events=EventKind,
    default_set=Path(__file__).with_name("default_set.toml"),
    shipped_sets={"tall": Path(__file__).with_name("tall.toml")},
    configure=card_set.configure,
    blocks=rules.blocks,
    observation_fields=observation.fields,
    reset=rules.reset,
    legal=rules.legal,
    step=rules.step,
    observe=observation.observe,
    plain_fields=observation.plain_fields,
    observe_plain=observation.observe_plain,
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
)

# The same rules, so it compiles nothing more.
WITHOUT_HEURISTIC = replace(GAME, heuristic=None)
