"""Recall: the smallest game that only a memory can win. It is ours, and lives in the tests.

Each of two seats is shown a coin of its own while it makes a move that changes nothing. Then each
names its coin. The seats that are right win, or both if neither is.
"""

from enum import IntEnum
from typing import Annotated, Literal

from vexzoo.envs import authoring
from vexzoo.envs.authoring import Ints, ObservationField, compiled, field_of, numbered

Move = IntEnum("Move", ["SAY"], start=0)


class Field(IntEnum):
    COIN = 0


class Ending(IntEnum):
    NAMED = 1


class State(authoring.GameState):
    turn: int
    coins: Annotated[Ints, 2]
    right: Annotated[Ints, 2]


class Options(authoring.GameOptions):
    num_players: Literal[2] = 2
    max_steps: authoring.MaxSteps = 10


class Position(authoring.GamePosition):
    turn: int
    coins: list[int]
    right: list[int]


def configure(config, options, cards):
    config.potential_span = config.potential_scale = 1


@compiled
def reset(state, config, log):
    for seat in range(2):
        state.coins[seat] = authoring.below(state, 2)


@compiled
def legal(state, config, legal_actions):
    for side in range(2):
        authoring.add_legal(legal_actions, config, 0, side)


@compiled
def step(state, config, move, side, log):
    if state.turn >= 2:
        state.right[state.player] = int(side == state.coins[state.player])
    state.turn, state.player = state.turn + 1, 1 - state.player
    if state.turn == 4:
        winners = state.right[0] + 2 * state.right[1]
        authoring.finish(state, Ending.NAMED, winners if winners else 3)


@compiled
def observe(state, config, seat, out):
    if state.turn == seat:
        field_of(out, config, Field.COIN)[state.coins[seat]] = 1.0


@compiled
def privileged_state(state, config, seat, out):
    """It has no secret field."""


@compiled
def redeal(state, config, seat):
    state.coins[1 - seat] = authoring.below(state, 2)
    state.right[1 - seat] = authoring.below(state, 2) * (state.turn > 3 - seat)


@compiled
def score(state, config, seat):
    return 1.0 if authoring.includes(state.winners, seat) else 0.0


def write_position(state, config, cards):
    return {"turn": state.turn, "coins": state.coins.tolist(), "right": state.right.tolist()}


def read_position(state, config, cards, position):
    state.turn, state.coins[:], state.right[:] = position.turn, position.coins, position.right


GAME = authoring.Game(
    name="recall",
    title="Recall",
    version=1,
    state=State,
    config=authoring.GameConfig,
    options=Options,
    position=Position,
    endings=Ending,
    events=IntEnum("EventKind", []),
    configure=configure,
    blocks=lambda config: {Move.SAY: authoring.Block(2, "say this side")},
    observation_fields=lambda config: {
        Field.COIN: ObservationField(numbered("side", 2), "one-hot, at the seat's first move")
    },
    reset=reset,
    legal=legal,
    step=step,
    observe=observe,
    privileged_state=privileged_state,
    redeal=redeal,
    potential=score,
    score=score,
    write_position=write_position,
    read_position=read_position,
    action_name=lambda state, config, cards, move, side: f"say {side}",
    event_text=lambda config, cards, event: "",  # it has no events
    text_view=lambda state, config, cards, seat: f"turn {state.turn}",
)
