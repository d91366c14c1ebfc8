"""# No Thanks!

A card game by Thorsten Gimmler for 3 to 7 players. These rules are in our own words.

The cards are numbered 3 to 35. Nine stay in the box unseen, and the rest form a face-down pile.
Each player starts with 11 chips, or with 9 at a table of six and 7 at a table of seven.

One card lies face up. On your turn, either refuse it by paying a chip into the pot, which passes
the turn on, or take it together with the pot. Without a chip you must take it. Whoever takes a
card turns up the next one, and decides first about it.

The game ends with the last card. Each of your cards costs its number in points, but of a run of
consecutive numbers only the lowest counts. Each chip earns a point. The best total wins, and
equal totals share the win.
"""

from enum import IntEnum
from typing import Annotated

from vexzoo.envs import authoring as vz

LOWEST, HIGHEST = 3, 35
NUMBERS = HIGHEST + 1  # a card is its own index, so the first three stay unused
LEFT_IN_THE_BOX = 9

Move = IntEnum("Move", ["REFUSE", "TAKE"], start=0)


class State(vz.GameState):
    card: int  # face up; 0 once the last is taken
    pot: int
    to_come: int  # cards that will yet be turned up
    unseen: Annotated[vz.Ints, NUMBERS]  # the pile on top of the box's cards; the top is last
    chips: Annotated[vz.Ints, vz.Player]
    cards: Annotated[vz.Grid, (vz.Player, NUMBERS), bool]


@vz.compiled
def turn_up(state: State) -> None:
    state.card = vz.take_top(state.unseen, LEFT_IN_THE_BOX + state.to_come)
    state.to_come -= 1


@vz.compiled
def reset(state: State, config: vz.GameConfig, log: vz.Log) -> None:
    seats, size = config.num_players, HIGHEST - LOWEST + 1
    for seat in range(seats):
        state.chips[seat] = 7 if seats == 7 else 9 if seats == 6 else 11
    for index in range(size):
        state.unseen[index] = LOWEST + index
    vz.shuffle(state, state.unseen, size)
    state.to_come = size - LEFT_IN_THE_BOX
    state.player = state.first_player = vz.below(state, seats)
    turn_up(state)


@vz.compiled
def legal(state: State, config: vz.GameConfig, legal_actions: vz.LegalActions) -> None:
    if state.chips[state.player] > 0:
        vz.add_legal(legal_actions, config, Move.REFUSE)
    vz.add_legal(legal_actions, config, Move.TAKE)


@vz.compiled
def step(state: State, config: vz.GameConfig, move: int, index: int, log: vz.Log) -> None:
    if move == Move.REFUSE:
        state.chips[state.player] -= 1
        state.pot += 1
        state.player = vz.seat_after(config, state.player)
        return
    state.cards[state.player, state.card] = True
    state.chips[state.player] += state.pot
    state.card = state.pot = 0
    if state.to_come > 0:
        turn_up(state)
    else:
        vz.finish(state, vz.FINISHED, vz.highest_scores(state, config))


@vz.compiled
def score(state: State, config: vz.GameConfig, seat: int) -> float:
    points = int(state.chips[seat])
    for card in range(LOWEST, NUMBERS):
        if state.cards[seat, card] and not state.cards[seat, card - 1]:
            points -= card
    return float(points)


@vz.compiled
def redeal(state: State, config: vz.GameConfig, seat: int) -> None:
    """Players cover their chips, but anyone can count them from the moves: so they stay."""
    pool = vz.int_scratch(NUMBERS)  # counts, which keep nothing of the old order
    vz.pool_pile(pool, state.unseen, LEFT_IN_THE_BOX + state.to_come)
    vz.shuffle_into(state, state.unseen, pool, NUMBERS)


Field = IntEnum("Field", ["TABLE", "SEATS", "CARDS"], start=0)
TABLE = vz.columns(card="its number, in tens", pot="in tens", to_come="cards, in tens")
SEAT = vz.columns(
    to_act="is to act",
    chips="in tens",
    score="in fifties",
    below="holds the number below the open card",
    above="holds the number above it",
)


def fields(config: vz.GameConfig) -> dict[Field, vz.ObservationField]:
    seats = config.num_players
    return {
        Field.TABLE: vz.ObservationField(TABLE, "the open card", high=6),
        Field.SEATS: vz.ObservationField((seats, SEAT), "from the observer on", low=-7, high=7),
        Field.CARDS: vz.ObservationField((NUMBERS, seats), "which of those seats holds each card"),
    }


@vz.compiled
def observe(state: State, config: vz.GameConfig, seat: int, out: vz.Floats) -> None:
    table, owners = vz.field_of(out, config, Field.TABLE), vz.field_of(out, config, Field.CARDS)
    seats, card = config.num_players, state.card
    table[TABLE.card], table[TABLE.pot] = card / 10, state.pot / 10
    table[TABLE.to_come] = state.to_come / 10
    for distance in range(seats):
        other = vz.seat_after(config, seat, distance)
        row = vz.field_of(out, config, Field.SEATS)[distance * SEAT.width :]
        row[SEAT.to_act], row[SEAT.chips] = other == state.player, state.chips[other] / 10
        row[SEAT.score] = score(state, config, other) / 50
        row[SEAT.below] = card > LOWEST and state.cards[other, card - 1]
        row[SEAT.above] = card < HIGHEST and state.cards[other, card + 1]
        for each in range(NUMBERS):
            owners[each * seats + distance] = state.cards[other, each]


GAME = vz.Game(
    name="no_thanks",
    players=[3, 4, 5, 6, 7],
    state=State,
    moves=Move,
    public_moves=Move,
    reset=reset,
    legal=legal,
    step=step,
    score=score,
    redeal=redeal,
    observation_fields=fields,
    observe=observe,
)
