"""Vudù, as the engine sees it."""

from pathlib import Path

from vexzoo.envs.authoring import Game
from vexzoo.envs.vudu import (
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
from vexzoo.envs.vudu.options import Options
from vexzoo.envs.vudu.state import Config, Ending, EventKind, State

GAME = Game(
    name="vudu",
    title="Vudù: Zombi vs Barbari",
    version=1,
    id_version=0,
    variants=[
        *({"edition": "zombi_vs_barbari", "num_players": n} for n in range(3, 9)),
        *({"edition": "base", "num_players": n} for n in range(3, 7)),
        {"clumsiness": [0.0, 0.5, 1.0, 3.0]},
        {"card_set": "all_schools"},
    ],
    state=State,
    config=Config,
    options=Options,
    card_set=card_set.CardSet,
    position=position.Position,
    endings=Ending,
    events=EventKind,
    seat_columns={
        EventKind.AIMED: {"b": 1},
        EventKind.TESTED: {"a": 1},
        EventKind.INFECTED: {"b": 1},
    },
    # Schools are left out at the deal, whose starting curses a redeal treats like any other.
    forgets_at=[EventKind.RESHUFFLED, EventKind.LEFT_OUT],
    default_set=Path(__file__).with_name("default_set.toml"),
    shipped_sets={"all_schools": Path(__file__).with_name("all_schools.toml")},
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
    heuristic="vexzoo.agents.heuristics.vudu:HEURISTIC",
    picture="vexzoo.envs.vudu.picture:draw",
    rules_page=Path(__file__).with_name("rules.md"),
    set_text=set_text.set_text,
)
