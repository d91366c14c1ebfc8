"""A game of Vudù as readable data, and back."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from vexzoo.envs.authoring import (
    NOBODY,
    NOTHING,
    Box,
    GamePosition,
    Ints,
    Model,
    Seat,
    between,
    find,
    includes,
    int_scratch,
    named_counts,
    only,
    pile_names,
    require,
    require_distinct,
    require_each_seat,
    require_seat,
    word_of,
)
from vexzoo.envs.vudu.card_set import CardSet, Edition
from vexzoo.envs.vudu.curse_sets import add_curse, curses_in
from vexzoo.envs.vudu.curses import curses_on, index_on, is_permanent, put_on, starting_dice
from vexzoo.envs.vudu.dealing import discard_curse
from vexzoo.envs.vudu.dice import one, roll, set_dice
from vexzoo.envs.vudu.state import (
    EXPANSION_SCHOOLS,
    Breaking,
    Config,
    Ending,
    Phase,
    State,
)

Names = Annotated[list[str], Field(default_factory=list)]


class ActiveCurse(Model):
    name: str
    caster: Seat | None = None  # None for a permanent curse


class Holding(Model):
    points: Annotated[int, between(0, 1000)] = 0
    milestone: int | None = None
    curses: Names
    artifacts: Names
    suffers: list[ActiveCurse] = Field(default_factory=list)


class Position(GamePosition):
    """Cards that are not named lie shuffled under the named top of their pile. In the phase
    "roll", dice left out are rolled. Schools left out are the first that fit the curses."""

    phase: Annotated[Phase, word_of(Phase, "phase")] = Phase.ROLL
    turn: Seat | None = None
    dice: list[str] | None = None
    curse: str | None = None
    target: Seat | None = None
    schools: list[str] | None = None
    seats: list[Holding]
    buried: Names
    curse_discards: Names
    curse_pile: Names
    artifact_discards: Names
    artifact_pile: Names
    permanent_pile: Names


def write_position(state: State, config: Config, cards: CardSet) -> dict[str, Any]:
    edition = Edition(config, cards)
    names, artifacts = edition.curse_names, edition.artifact_names
    curses, permanents = names[: config.num_curses], names[config.num_curses :]

    def named(curse_set: Ints) -> list[str]:
        return [names[curse] for curse in curses_in(curse_set)]

    def active(curse: int) -> dict[str, Any]:
        caster = None if is_permanent(config, curse) else state.casters[curse]
        return {"name": names[curse], "caster": caster}

    return {
        "phase": Phase(state.phase).name.lower(),
        "turn": state.turn,
        "dice": [cards.faces[face] for face in state.dice[: state.num_dice]],
        "curse": None if state.curse == NOTHING else names[state.curse],
        "target": None if state.target == NOBODY else state.target,
        "schools": [
            name for n, name in enumerate(edition.school_names) if includes(state.schools, n)
        ],
        "seats": [
            {
                "points": state.points[seat],
                "milestone": state.milestone[seat],
                "curses": named(state.curses.hands[seat]),
                "artifacts": named_counts(state.artifacts.hands[seat], artifacts),
                "suffers": list(map(active, curses_on(state, seat))),
            }
            for seat in range(config.num_players)
        ],
        "buried": named(state.curses.buried),
        "curse_discards": named(state.curses.discards),
        "curse_pile": pile_names(state.curses.pile, state.curses.pile_size, curses),
        "artifact_discards": named_counts(state.artifacts.discards, artifacts),
        "artifact_pile": pile_names(state.artifacts.pile, state.artifacts.pile_size, artifacts),
        "permanent_pile": pile_names(state.permanents, state.permanents_left, permanents),
    }


def read_position(state: State, config: Config, cards: CardSet, position: Position) -> None:
    require_each_seat(config, "seats", position.seats)
    edition = Edition(config, cards)
    _read_turn(state, config, position)
    _read_points(state, config, position)
    _read_schools(state, config, edition, position)
    victims = _read_suffering(state, config, edition.curse_names, position)
    _read_dice(state, config, cards, position)
    _read_curses(state, config, edition, position, victims)
    _read_artifacts(state, edition, position)
    _check_curse_in_play(state, config)


def _read_turn(state: State, config: Config, position: Position) -> None:
    state.phase = phase = position.phase
    turn, target = position.turn, position.target
    state.turn = state.player if turn is None else require_seat(config, "turn", turn)
    state.target = NOBODY if target is None else require_seat(config, "target", target)
    if phase == Phase.CANCEL:
        require(state.turn != state.player, "turn: name the caster, as the victim is to act")
    elif phase != Phase.STUBBORN:
        require(state.turn == state.player, "turn: in this phase it is that of the player to act")


def _read_dice(state: State, config: Config, cards: CardSet, position: Position) -> None:
    turn_is_over = state.phase == Phase.STUBBORN and state.turn == state.player
    require(not (turn_is_over and position.dice), "dice: none is left at the end of a turn")
    if position.dice is not None:
        require(len(position.dice) <= config.num_dice, f"the game has {config.num_dice} dice")
        set_dice(state, sum(one(find("face", face, cards.faces)) for face in position.dice))
    elif state.phase == Phase.ROLL:
        no_log = int_scratch(0)
        roll(state, 0, starting_dice(state, config, state.turn), no_log)


def _read_points(state: State, config: Config, position: Position) -> None:
    milestones = [0, *config.milestones[: config.num_milestones].tolist()]
    for seat, holding in enumerate(position.seats):
        require(holding.points <= config.potential_span, f"seat {seat} has too many points")
        least = max(each for each in milestones if each <= holding.points)
        valid = [each for each in milestones if each >= least]
        milestone = least if holding.milestone is None else holding.milestone
        require(milestone in valid, f"seat {seat}: with its points, milestone is one of {valid}")
        state.points[seat], state.milestone[seat] = holding.points, milestone
    at_goal = [seat for seat in range(config.num_players) if state.points[seat] >= config.goal]
    won = bool(state.ending == Ending.GOAL_REACHED)
    require(
        len(at_goal) == won and at_goal == position.winners * won,
        f"the game ends, with one winner, when a seat has {config.goal} points",
    )
    require(not won or position.curse is None, "curse: none is in play once the game is won")


def _schools_named(config: Config, edition: Edition, position: Position) -> set[int]:
    """The schools of the curses that the position names."""
    names = [*position.buried, *position.curse_discards, *position.curse_pile]
    names += filter(None, [position.curse])
    for holding in position.seats:
        names += [*holding.curses, *(curse.name for curse in holding.suffers)]
    curses = {find("curse", name, edition.curse_names) for name in names}
    return {config.curses[curse].school for curse in curses if not is_permanent(config, curse)}


def _read_schools(state: State, config: Config, edition: Edition, position: Position) -> None:
    needed = _schools_named(config, edition, position)
    listed = {find("school", name, edition.school_names) for name in position.schools or ()}
    base = range(config.num_base_schools)
    added = range(config.num_base_schools, config.num_schools)
    in_game = (
        ("base", base, len(base) - int(config.with_expansion)),
        ("expansion", added, min(EXPANSION_SCHOOLS, len(added))),
    )
    for what, schools, count in in_game:
        chosen = [school for school in schools if school in listed]
        if position.schools is None:
            chosen = sorted(schools, key=lambda school: school not in needed)[:count]
        require(len(chosen) == count, f"schools: a game has {count} of the {what} schools")
        state.schools |= sum(map(only, chosen))
    for school in needed:
        require(
            includes(state.schools, school),
            f"it names a curse of the school {edition.school_names[school]!r}, which is left out",
        )


def _read_artifacts(state: State, edition: Edition, position: Position) -> None:
    deck = state.artifacts
    box = Box("artifact", edition.artifact_names, dict(enumerate(edition.artifact_copies)))
    for seat, holding in enumerate(position.seats):
        box.take_into(deck.hands[seat], holding.artifacts)
        deck.hand_sizes[seat] = len(holding.artifacts)
    box.take_into(deck.discards, position.artifact_discards)
    deck.num_discards = len(position.artifact_discards)
    deck.pile_size = box.fill_pile(state, deck.pile, list(map(box.take, position.artifact_pile)))


def _read_curse_deck(state: State, config: Config, box: Box, position: Position) -> None:
    deck = state.curses
    for name in position.buried:
        curse = box.take(name)
        require(config.curses[curse].breaking == Breaking.CONTAGIOUS, f"{name!r} is never buried")
        add_curse(deck.buried, curse)
    for seat, holding in enumerate(position.seats):
        for name in holding.curses:
            add_curse(deck.hands[seat], box.take(name))
        deck.hand_sizes[seat] = len(holding.curses)
    for name in position.curse_discards:
        discard_curse(deck, box.take(name))
    deck.pile_size = box.fill_pile(state, deck.pile, list(map(box.take, position.curse_pile)))


def _read_curses(
    state: State,
    config: Config,
    edition: Edition,
    position: Position,
    victims: dict[int, list[int]],
) -> None:
    names, count = edition.curse_names, config.num_curses
    in_game = {c: int(includes(state.schools, config.curses[c].school)) for c in range(count)}
    box = Box("curse", names[:count], in_game)
    permanents = Box("permanent curse", names[count:], dict.fromkeys(range(len(names)), 1))
    for curse, seats in victims.items():
        (permanents if is_permanent(config, curse) else box).take(names[curse])
        _check_victims(state, config, curse, seats, names[curse])
    state.curse = NOTHING
    if position.curse is not None:
        slipped = position.phase == Phase.STUBBORN
        state.curse = find("curse", position.curse, names) if slipped else box.take(position.curse)
    _read_curse_deck(state, config, box, position)
    top = [permanents.take(name) for name in position.permanent_pile]
    state.permanents_left = permanents.fill_pile(state, state.permanents, top)


def _read_suffering(
    state: State, config: Config, names: Sequence[str], position: Position
) -> dict[int, list[int]]:
    """Put the active curses on their seats, and return each one's victims."""
    victims: dict[int, list[int]] = {}
    for seat, holding in enumerate(position.seats):
        require_distinct(f"curse on seat {seat}", (active.name for active in holding.suffers))
        reached = sum(
            m <= state.milestone[seat] for m in config.milestones[: config.num_milestones]
        )
        for active in holding.suffers:
            curse, what = find("curse", active.name, names), repr(active.name)
            if is_permanent(config, curse):
                require(active.caster is None, f"{what} is permanent, and has no caster")
                reached -= 1
                require(reached >= 0, f"seat {seat} has more permanent curses than milestones")
            else:
                require(active.caster not in (None, seat), f"{what} needs an opponent as caster")
                caster = require_seat(config, what, active.caster or 0)
                require(
                    curse not in victims or state.casters[curse] == caster, f"{what}: two casters"
                )
                state.casters[curse] = caster
            put_on(state, seat, curse)
            victims.setdefault(curse, []).append(seat)
    return victims


def _check_victims(state: State, config: Config, curse: int, victims: list[int], name: str) -> None:
    if config.curses[curse].hits_all:
        require(len(victims) == config.num_players - 1, f"{name!r} is on every opponent")
    else:
        require(len(victims) == 1, f"{name!r} is on one seat only")
    contagious = config.curses[curse].breaking == Breaking.CONTAGIOUS
    require(not contagious or state.target != NOBODY, f"target: with {name!r} active, name a seat")


def _check_curse_in_play(state: State, config: Config) -> None:
    needs_one = state.phase in (Phase.VICTIM, Phase.CANCEL, Phase.STUBBORN)
    require(
        needs_one == (state.curse != NOTHING),
        "curse: the phases victim, cancel and stubborn have one in play, and no other does",
    )
    if state.phase == Phase.STUBBORN:
        stubborn = config.curses[state.curse].breaking == Breaking.STUBBORN
        require(
            stubborn and index_on(state, state.player, state.curse) != NOTHING,
            "curse: name a stubborn curse on the player to act",
        )
    elif needs_one:
        require(not config.curses[state.curse].hits_all, "curse: this one has no single victim")
    if state.phase == Phase.CANCEL:
        require(state.player != state.target, "the Target's holder cannot be the victim")
        require(state.artifacts.hand_sizes[state.player], "a victim with no artifact is not asked")
