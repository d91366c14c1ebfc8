"""A game of Verflixxt as readable data, and back."""

import functools
from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Box,
    GamePosition,
    Model,
    Seat,
    Status,
    between,
    named_counts,
    pile_names,
    require,
    require_each_seat,
    require_seat,
    word_of,
)
from vexzoo.envs.verflixxt.board import finish_of, first_pawn, is_home, owner_of, pawns_out
from vexzoo.envs.verflixxt.card_set import CardSet, card_names, tile_names
from vexzoo.envs.verflixxt.dealing import add_to_hand, clear_table, hand_size
from vexzoo.envs.verflixxt.holdings import add_tile, tiles_of
from vexzoo.envs.verflixxt.rules import may_change_hats
from vexzoo.envs.verflixxt.scoring import count_homecoming, count_tiles, top_scorers
from vexzoo.envs.verflixxt.state import (
    HAND_SIZE,
    HAPPY_HAT,
    MAX_PAWNS,
    START,
    Config,
    Ending,
    Face,
    FlixxyDie,
    Phase,
    State,
)

Place = int | Literal["finish"]
Points = Annotated[int, between(0, 10_000)]
PawnNumber = Annotated[int, between(0, MAX_PAWNS - 1)]


class Wearer(Model):
    seat: Seat
    pawn: PawnNumber


class Holding(Model):
    pawns: list[Place]
    hand: list[str] | None = None
    tiles: list[str] = Field(default_factory=list)
    disc_points: Points = 0
    chip_points: Points = 0


class Position(GamePosition):
    """Tiles that are not named are out of the game, and guards on the finish. Cards that are not
    named lie shuffled under the named `pile`; a hand that is left out is dealt from them."""

    phase: Annotated[Phase, word_of(Phase, "phase")] | None = None
    value: int = 0
    may_double: bool = False
    arrived: PawnNumber = 0
    course: list[str]
    guards: list[Place] = Field(default_factory=list)
    seats: list[Holding]
    happy_hat: Wearer | None = None
    cursed_cap: Wearer | None = None
    discs_taken: int = 0
    discards: list[str] = Field(default_factory=list)
    pile: list[str] = Field(default_factory=list)
    flixxy: int = START
    flixxy_die: Annotated[FlixxyDie, word_of(FlixxyDie, "face")] = FlixxyDie.MAY_NOT
    chips_taken: int = 0


class _Hat(IntEnum):
    happy_hat = 0
    cursed_cap = 1


@functools.lru_cache(maxsize=8)
def _names(config: Any) -> tuple[list[str], list[str]]:
    return tile_names(config), card_names(config)


def write_position(state: State, config: Config, cards: CardSet) -> dict[str, Any]:
    tiles, names = _names(config)

    def places(pieces: Any) -> list[Place]:
        return ["finish" if place > state.length else place for place in pieces.tolist()]

    def wearer(pawn: int) -> dict[str, int] | None:
        return None if pawn == NOBODY else {"seat": owner_of(pawn), "pawn": pawn % MAX_PAWNS}

    position: dict[str, Any] = {
        "phase": Phase(state.phase).name.lower(),
        "value": state.value,
        "may_double": state.may_double,
        "arrived": state.arrived % MAX_PAWNS,
        "course": [tiles[kind] for kind in state.course[1 : state.length + 1]],
        "guards": places(state.guards[: config.num_guards]),
        "seats": [
            {
                "pawns": places(state.pawns[first_pawn(seat) :][: config.num_pawns]),
                "hand": [names[card] for card in state.hands[seat] if card != NOTHING],
                "tiles": [tiles[kind] for kind in tiles_of(state, seat)],
                "disc_points": state.standings[seat].disc_points,
            }
            for seat in range(config.num_players)
        ],
        **{hat.name: wearer(state.wearers[hat]) for hat in _Hat},
        "discs_taken": state.discs_taken,
        "discards": named_counts(state.discards, names),
        "pile": pile_names(state.pile, state.pile_size, names),
    }
    if config.nochmal:
        position["flixxy"] = state.flixxy
        position["flixxy_die"] = FlixxyDie(state.flixxy_die).name.lower()
        position["chips_taken"] = state.chips_taken
        for holding, standing in zip(position["seats"], state.standings, strict=False):
            holding["chip_points"] = standing.chip_points
    return position


def read_position(state: State, config: Config, cards: CardSet, position: Position) -> None:
    require_each_seat(config, "seats", position.seats)
    for key in ("flixxy", "flixxy_die", "chips_taken"):
        require(config.nochmal or key not in position.model_fields_set, f"{key} needs nochmal=True")
    clear_table(state, config)
    _read_tiles(state, config, position)
    _read_pieces(state, config, position)
    _read_hats(state, config, position)
    _read_discs_and_chips(state, config, position)
    _read_turn(state, config, position)
    _read_cards(state, config, position)
    _read_flixxys_die(state, config, position)


def _read_tiles(state: State, config: Config, position: Position) -> None:
    names = tile_names(config)
    box = Box("tile", names, config.tile_copies)
    course = [box.take(name) for name in position.course]
    state.length = len(course)
    state.course[1 : len(course) + 1] = course
    for seat, holding in enumerate(position.seats):
        for kind in map(box.take, holding.tiles):
            require(config.tiles[kind].face != Face.VERFLIXXT, "a Verflixxt tile is never taken")
            add_tile(state, config, seat, kind)
        count_tiles(state, config, seat)


def _read_pieces(state: State, config: Config, position: Position) -> None:
    def checked(what: str, place: Place) -> int:
        if place == "finish":
            return finish_of(state)
        require(0 <= place <= state.length, f'{what}: a place is 0 to {state.length}, or "finish"')
        return place

    for seat, holding in enumerate(position.seats):
        require(len(holding.pawns) == config.num_pawns, f"a seat has {config.num_pawns} pawns")
        for pawn, place in enumerate(holding.pawns, first_pawn(seat)):
            state.pawns[pawn] = checked("pawns", place)
            state.pawns_on[state.pawns[pawn]] += 1
    if config.nochmal:
        require(0 <= position.flixxy <= state.length, f"flixxy: a place is 0 to {state.length}")
        state.flixxy = position.flixxy
        state.pawns_on[state.flixxy] += 1
    unnamed = config.num_guards - len(position.guards)
    require(unnamed >= 0, f"the game has {config.num_guards} guards")
    guards: list[Any] = [*position.guards, *["finish"] * unnamed]
    for guard, place in enumerate(guards):
        state.guards[guard] = checked("guards", place)
        state.guards_on[state.guards[guard]] += 1


def _read_hats(state: State, config: Config, position: Position) -> None:
    for hat in _Hat:
        wearer: Wearer | None = getattr(position, hat.name)
        require((wearer is not None) == config.with_cards, f"{hat.name}: hoch2 alone needs one")
        state.wearers[hat] = NOBODY
        if wearer is not None:
            require(wearer.pawn < config.num_pawns, f"{hat.name}: there is no pawn {wearer.pawn}")
            seat = require_seat(config, hat.name, wearer.seat)
            state.wearers[hat] = first_pawn(seat) + wearer.pawn
    for pawn in range(len(state.pawns)):
        if is_home(state, pawn):
            count_homecoming(state, config, pawn)
    if config.with_cards:
        happy = state.wearers[HAPPY_HAT]
        require(position.happy_hat != position.cursed_cap, "a pawn wears one hat at a time")
        require(
            not is_home(state, happy) or pawns_out(state, owner_of(happy)) == 0,
            "the happy hat comes home last",
        )


def _require_taken(noun: str, stack: Sequence[int], taken: int, points: list[int]) -> None:
    """Refuse points that do not fit the discs or chips that have left their stack."""
    require(0 <= taken <= len(stack), f"{noun}s_taken is from 0 to {len(stack)}")
    require(
        sum(points) == sum(stack[:taken]),
        f"{noun}_points must add up to those of the {taken} {noun}s taken",
    )


def _read_discs_and_chips(state: State, config: Config, position: Position) -> None:
    discs, chips = config.discs[: config.num_discs], config.chips[: config.num_chips]
    seats = position.seats
    _require_taken("disc", discs.tolist(), position.discs_taken, [s.disc_points for s in seats])
    _require_taken("chip", chips.tolist(), position.chips_taken, [s.chip_points for s in seats])
    state.discs_taken, state.chips_taken = position.discs_taken, position.chips_taken
    for standing, holding in zip(state.standings, seats, strict=False):
        standing.disc_points, standing.chip_points = holding.disc_points, holding.chip_points


def _read_turn(state: State, config: Config, position: Position) -> None:
    first_phase = Phase.CARD if config.with_cards else Phase.MOVE
    state.phase = phase = first_phase if position.phase is None else position.phase
    require(config.with_cards or phase == Phase.MOVE, "the base game has only the phase 'move'")
    all_home = all(pawns_out(state, seat) == 0 for seat in range(config.num_players))
    require(all_home == (state.ending == Ending.ALL_HOME), "the game ends when all pawns are home")
    require(not all_home or state.winners == top_scorers(state, config), "the top scores win")
    if state.ending == Status.RUNNING:
        require(pawns_out(state, state.player), "the player to act has no pawn out")

    values = [0]
    if phase == Phase.MOVE and not all_home:
        lowest = -1 if config.with_cards else 1
        values = [value for value in range(lowest, config.highest_value + 1) if value]
    require(position.value in values, f"value must be one of {values} in this phase")
    state.value = position.value
    mid_move = config.with_cards and phase in (Phase.MOVE, Phase.HAT)
    require(mid_move or not position.may_double, "may_double needs a card in play")
    state.may_double = position.may_double
    if phase == Phase.HAT:
        state.arrived = first_pawn(state.player) + position.arrived
        require(
            position.arrived < config.num_pawns and may_change_hats(state, state.arrived),
            "arrived: that pawn can change no hat",
        )


def _hand_sizes(state: State, config: Config, seat: int) -> tuple[int, ...]:
    if not config.with_cards:
        return (0,)
    if seat != state.player or state.phase == Phase.CARD:
        return (HAND_SIZE,)
    return (1,) if state.phase == Phase.DOUBLE or state.may_double else (1, 0)


def _read_cards(state: State, config: Config, position: Position) -> None:
    names = card_names(config)
    box = Box("card", names, {kind: config.cards[kind].copies for kind in range(len(names))})
    box.take_into(state.discards, position.discards)
    top = [box.take(name) for name in position.pile]
    for seat, holding in enumerate(position.seats):
        state.hands[seat][:] = NOTHING
        sizes = _hand_sizes(state, config, seat)
        if holding.hand is not None:
            require(len(holding.hand) in sizes, f"seat {seat} should hold {sizes[0]} cards now")
            for name in holding.hand:
                add_to_hand(state, seat, box.take(name))
    for seat, holding in enumerate(position.seats):
        if holding.hand is None:
            for _ in range(_hand_sizes(state, config, seat)[0]):
                add_to_hand(state, seat, box.take_any(state))
    state.pile_size = box.fill_pile(state, state.pile, top)


def _read_flixxys_die(state: State, config: Config, position: Position) -> None:
    first_card = state.phase == Phase.CARD or (
        state.phase == Phase.MOVE and (not config.with_cards or hand_size(state, state.player) > 0)
    )
    applies = first_card and state.ending != Ending.ALL_HOME
    require(
        applies or position.flixxy_die == FlixxyDie.MAY_NOT,
        "flixxy_die is 'may_not' once a turn's first move is made",
    )
    state.flixxy_die = position.flixxy_die
