"""Verflixxt, as the engine sees it."""

from pathlib import Path

from vexzoo.envs.authoring import Game
from vexzoo.envs.verflixxt import (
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
from vexzoo.envs.verflixxt.options import Options
from vexzoo.envs.verflixxt.state import MAX_PAWNS, Config, Ending, EventKind, State

GAME = Game(
    name="verflixxt",
    title="Verflixxt hoch 2",
    version=1,
    id_version=0,
    variants=[
        *(
            {"edition": edition, "num_players": n}
            for edition in ("base", "hoch2")
            for n in range(2, 7)
        ),
        {"attack": False},
        {"edition": "base", "course": "standard"},
        {"nochmal": True, "edition": "base", "num_players": 2},
        {"nochmal": True, "edition": "base", "num_players": 7},
        {"nochmal": True, "num_players": 8},
        {"nochmal": True},
    ],
    state=State,
    config=Config,
    options=Options,
    card_set=card_set.CardSet,
    position=position.Position,
    endings=Ending,
    events=EventKind,
    seat_columns={
        EventKind.GOT_HAT: {"b": MAX_PAWNS},
        EventKind.MOVED_PAWN: {"a": MAX_PAWNS},
        EventKind.ATTACKED: {"a": MAX_PAWNS},
        EventKind.PASSED_TILE: {"b": 1},
    },
    forgets_at=[EventKind.RESHUFFLED],
    default_set=Path(__file__).with_name("default_set.toml"),
    generate_set=generated.generate_set,
    configure=card_set.configure,
    blocks=actions.blocks,
    observation_fields=layout.observation_fields,
    plain_fields=layout.plain_fields,
    traits=traits.traits,
    reset=dealing.reset,
    legal=actions.legal,
    step=rules.step,
    observe=observation.observe,
    observe_plain=plain.observe_plain,
    privileged_state=observation.privileged_state,
    redeal=dealing.redeal,
    reshuffle=dealing.reshuffle,
    potential=scoring.score,
    score=scoring.score,
    adjudicate=scoring.adjudicate,
    write_position=position.write_position,
    read_position=position.read_position,
    action_name=text.action_name,
    event_text=text.event_text,
    text_view=text.text_view,
    action_label=text.action_label,
    ending_text=text.ending_text,
    move_goes_on=text.move_goes_on,
    heuristic="vexzoo.agents.heuristics.verflixxt:HEURISTIC",
    picture="vexzoo.envs.verflixxt.picture:draw",
    rules_page=Path(__file__).with_name("rules.md"),
    set_text=set_text.set_text,
)
