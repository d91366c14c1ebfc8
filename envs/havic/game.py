"""Havic, as the engine sees it."""

from itertools import product
from pathlib import Path

from vexzoo.envs.authoring import Game
from vexzoo.envs.havic import (
    actions,
    card_set,
    dealing,
    generated,
    layout,
    observation,
    plain,
    position,
    rules,
    scoring,
    set_text,
    text,
    traits,
)
from vexzoo.envs.havic.options import Options
from vexzoo.envs.havic.state import SEATS, Config, Ending, EventKind, State

_DECKS = "kegger", "lounge", "dorm"

GAME = Game(
    name="havic",
    title="Havic",
    version=1,
    id_version=0,
    variants=[
        {},
        *({"decks": list(pairing)} for pairing in product(_DECKS, repeat=SEATS)),
        {"card_set": "finals"},
    ],
    state=State,
    config=Config,
    options=Options,
    card_set=card_set.CardSet,
    position=position.Position,
    endings=Ending,
    events=EventKind,
    forgets_at=[EventKind.HAD_NO_PROPERTY],
    default_set=Path(__file__).with_name("default_set.toml"),
    shipped_sets={"finals": Path(__file__).with_name("finals.toml")},
    generate_set=generated.generate_set,
    configure=card_set.configure,
    blocks=actions.blocks,
    observation_fields=layout.observation_fields,
    traits=traits.traits,
    reset=dealing.reset,
    legal=actions.legal,
    step=rules.step,
    observe=observation.observe,
    plain_fields=layout.plain_fields,
    observe_plain=plain.observe,
    privileged_state=observation.privileged_state,
    redeal=dealing.redeal,
    reshuffle=dealing.reshuffle,
    potential=scoring.potential,
    score=scoring.score,
    write_position=position.write_position,
    read_position=position.read_position,
    action_name=text.action_name,
    event_text=text.event_text,
    text_view=text.text_view,
    action_label=text.action_label,
    ending_text=text.ending_text,
    move_goes_on=text.move_goes_on,
    heuristic="vexzoo.agents.heuristics.havic:HEURISTIC",
    picture="vexzoo.envs.havic.picture:draw",
    rules_page=Path(__file__).with_name("rules.md"),
    set_text=set_text.set_text,
)
