"""A game of Havic as readable data, and back."""

import operator
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from vexzoo.envs.authoring import (
    NOTHING,
    Box,
    GamePosition,
    Model,
    between,
    find,
    named_counts,
    pile_names,
    require,
    require_each_seat,
    total,
    word_of,
)
from vexzoo.envs.havic.board import active_seat, count_of, damage_of, end_of, health_of, picks_of
from vexzoo.envs.havic.card_set import CardSet
from vexzoo.envs.havic.scoring import sanest
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    MAX_NUMBER,
    RESOURCES,
    Config,
    Ending,
    Family,
    Peon,
    Phase,
    Side,
    State,
    Verb,
)

Slot = Annotated[int, between(0, DECK_SIZE - 1)]
Points = Annotated[int, between(0, 2 * DECK_SIZE * MAX_NUMBER)]


class PeonInPlay(Model):
    card: str
    whacked: bool = False
    misses_unwhacking: bool = False
    hung_over: bool = False
    wounds: Points = 0
    raised: Points = 0
    given_stealth: bool = False
    attacking: bool = False
    blocking: Slot | None = None
    assigned: Points = 0

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, data: Any) -> Any:
        return {"card": data} if isinstance(data, str) else data


class Holding(Model):
    """Cards that are not named lie shuffled under the named `pile`, or where `rest` says."""

    deck: str | None = None
    sanity: Annotated[int, between(0, 1_000_000)] | None = None
    hand: list[str] = Field(default_factory=list)
    shown: list[str] = Field(default_factory=list)
    ready: list[str] = Field(default_factory=list)
    spent: list[str] = Field(default_factory=list)
    peons: list[PeonInPlay] = Field(default_factory=list)
    hospital: list[str] = Field(default_factory=list)
    pile: list[str] = Field(default_factory=list)
    rest: Literal["pile", "hospital"] = "pile"


class Position(GamePosition):
    phase: Annotated[Phase, word_of(Phase, "phase")] = Phase.MAIN
    in_use: str | None = None
    picks: Annotated[int, between(1, MAX_NUMBER)] | None = None
    attacker: Slot | None = None
    seats: list[Holding]


def _write_peon(config: Config, peon: Peon, names: list[str]) -> dict[str, Any]:
    return {
        "card": names[peon.kind],
        "whacked": peon.whacked > 0,
        "misses_unwhacking": peon.whacked == DAZED,
        "hung_over": peon.hung_over,
        "wounds": peon.wounds,
        "raised": peon.raised,
        "given_stealth": peon.stealth != config.cards[peon.kind].stealth,
        "attacking": peon.attacking,
        "blocking": peon.blocking - 1 if peon.blocking else None,
        "assigned": peon.assigned,
    }


def _write_side(config: Config, cards: CardSet, names: list[str], side: Side) -> dict[str, Any]:
    ready: Any = list(map(operator.sub, side.in_play[: len(names)], side.spent))
    return {
        "deck": cards.deck_names[side.deck],
        "sanity": side.sanity,
        "hand": named_counts(side.hand, names),
        "shown": named_counts(side.shown, names),
        "ready": named_counts(ready, names),
        "spent": named_counts(side.spent, names),
        "peons": [_write_peon(config, peon, names) for peon in side.peons[: side.num_peons]],
        "hospital": named_counts(side.hospital, names),
        "pile": pile_names(side.pile, side.pile_size, names),
    }


def write_position(state: State, config: Config, cards: CardSet) -> dict[str, Any]:
    names, aiming = cards.names, state.phase == Phase.TARGET
    return {
        "phase": Phase(state.phase).name.lower(),
        "in_use": names[state.card] if aiming else None,
        "picks": state.picks if aiming else None,
        "attacker": state.focus if state.phase >= Phase.BLOCK else None,
        "seats": [_write_side(config, cards, names, side) for side in state.sides],
    }


def read_position(state: State, config: Config, cards: CardSet, position: Position) -> None:
    require_each_seat(config, "seats", position.seats)
    state.phase = position.phase
    for seat, holding in enumerate(position.seats):
        side = state.sides[seat]
        side.deck = _read_deck(config, cards, seat, holding.deck)
        side.sanity = config.starting_sanity if holding.sanity is None else holding.sanity
        _read_cards(state, config, cards, side, holding)
    _read_card_in_use(state, config, cards, position)
    _check_raised(state, config)
    _read_attack(state, position)
    _check_blocks(state, config)
    _check_shares(state, config)
    _check_ending(state)


def _read_deck(config: Config, cards: CardSet, seat: int, name: str | None) -> int:
    chosen = config.chosen_decks[seat]
    if name is None:
        require(chosen != NOTHING, f"name the deck of seat {seat}, here or in the option decks")
        return chosen
    deck = find("deck", name, cards.deck_names)
    require(chosen in (NOTHING, deck), f"the option decks gives seat {seat} another than {name!r}")
    return deck


def _read_cards(state: State, config: Config, cards: CardSet, side: Side, holding: Holding) -> None:
    names = cards.names
    box = Box(f"{cards.deck_names[side.deck]} deck's card", names, config.copies[side.deck])
    box.take_into(side.hand, holding.hand)
    side.hand_size = len(holding.hand)
    Box("card in hand", names, side.hand).take_into(side.shown, holding.shown)
    only_peons = count_of(config, side.shown, Family.PEON) == len(holding.shown)
    require(only_peons, "shown: only peons are seen going into a hand")

    box.take_into(side.spent, holding.spent)
    side.in_play[:] = side.spent
    box.take_into(side.in_play, holding.ready)
    misplaced = total(side.in_play[RESOURCES:], end_of(config, Family.EFFECT) - RESOURCES)
    require(not misplaced, "ready and spent hold only properties and articles")

    for slot, peon in enumerate(holding.peons):
        kind = box.take(peon.card)
        require(RESOURCES <= kind < end_of(config, Family.PEON), f"{peon.card!r} is not a peon")
        _read_peon(config, side.peons[slot], kind, peon)
    side.num_peons = len(holding.peons)

    box.take_into(side.hospital, holding.hospital)
    top = [box.take(name) for name in holding.pile]
    if holding.rest == "hospital":
        box.empty_into(side.hospital)
    side.pile_size = box.fill_pile(state, side.pile, top)


def _read_peon(config: Config, record: Peon, kind: int, peon: PeonInPlay) -> None:
    record.kind, record.hung_over, record.attacking = kind, peon.hung_over, peon.attacking
    record.whacked = DAZED if peon.misses_unwhacking else int(peon.whacked or peon.attacking)
    record.wounds, record.raised, record.assigned = peon.wounds, peon.raised, peon.assigned
    record.stealth = peon.given_stealth or config.cards[kind].stealth
    record.blocking = 0 if peon.blocking is None else peon.blocking + 1
    require(
        health_of(config, record) > 0, f"{peon.card!r} would be in the hospital with its wounds"
    )
    unfit = peon.hung_over or peon.misses_unwhacking
    require(not (peon.attacking and unfit), f"{peon.card!r} is in no state to attack")


def _read_card_in_use(state: State, config: Config, cards: CardSet, position: Position) -> None:
    aiming = state.phase == Phase.TARGET
    require(aiming == (position.in_use is not None), "in_use goes with the phase 'target'")
    require(aiming or position.picks is None, "picks goes with the phase 'target'")
    if aiming:
        state.card = kind = find("card", position.in_use, cards.names)
        side = state.sides[state.player]
        paid = side.hospital if kind < end_of(config, Family.EFFECT) else side.spent
        require(
            kind >= end_of(config, Family.PEON) and paid[kind],
            "in_use is an effect in the player's hospital, or one of its spent articles",
        )
        require(not config.cards[kind].each, f"in_use: {position.in_use!r} is never aimed")
        most = picks_of(config.cards[kind])
        state.picks = position.picks or most
        require(state.picks <= most, f"picks: {position.in_use!r} takes at most {most}")


def _check_raised(state: State, config: Config) -> None:
    """Play only moves points from cards to peons, so what follows from a position loads too."""
    side = state.sides[active_seat(state)]
    points = sum(int(peon.raised) for each in state.sides for peon in each.peons[: each.num_peons])
    for kind in range(end_of(config, Family.PEON), config.num_kinds):
        if config.cards[kind].verb == Verb.RAISE:
            unused = int(config.copies[side.deck, kind] - side.hospital[kind] - side.spent[kind])
            being_aimed = state.phase == Phase.TARGET and state.card == kind
            points += (unused + int(being_aimed)) * config.cards[kind].amount
    # The observation's upper bound leaves this much room.
    require(points <= 2 * config.most_raised, f"no deck raises peons by over {config.most_raised}")


def _read_attack(state: State, position: Position) -> None:
    seat = active_seat(state)
    attackers = [slot for slot, peon in enumerate(position.seats[seat].peons) if peon.attacking]
    require(
        bool(attackers) == (state.phase >= Phase.ATTACK),
        "peons are attacking in the phases 'attack', 'block' and 'order', and in no other",
    )
    require(
        not any(peon.attacking for peon in position.seats[1 - seat].peons)
        and not any(p.blocking is not None or p.assigned for p in position.seats[seat].peons),
        f"it is the turn of seat {seat}: its peons do not block, and the other's do not attack",
    )
    if state.phase >= Phase.BLOCK:
        state.focus = attackers[0] if position.attacker is None else position.attacker
        require(state.focus in attackers, f"attacker: the peon in slot {state.focus} is not one")
    else:
        require(position.attacker is None, "attacker goes with the phases 'block' and 'order'")


def _check_blocks(state: State, config: Config) -> None:
    own, enemy = state.sides[active_seat(state)], state.sides[1 - active_seat(state)]
    peons = enemy.peons[: enemy.num_peons]
    for slot, peon in enumerate(peons):
        attacker, reached = own.peons[peon.blocking - 1], peon.blocking <= state.focus + 1
        if peon.blocking:
            require(
                (state.phase == Phase.ORDER or (state.phase == Phase.BLOCK and reached))
                and attacker.attacking
                and not peon.whacked
                and (peon.stealth or not attacker.stealth),
                f"the peon in slot {slot} cannot be blocking the one in slot {peon.blocking - 1}",
            )
        if peon.assigned:
            assigned = sum(
                int(other.assigned) for other in peons if other.blocking == peon.blocking
            )
            left = damage_of(config, attacker) - assigned + peon.assigned
            require(
                state.phase == Phase.ORDER
                and peon.blocking
                and reached
                and peon.assigned == min(left, health_of(config, peon)),
                f"the peon in slot {slot} cannot have been assigned {peon.assigned} damage",
            )


def _check_shares(state: State, config: Config) -> None:
    """An attacker shorts at most one blocker, and shares out its damage before the next one."""
    if state.phase != Phase.ORDER:
        return
    own, enemy = state.sides[state.player], state.sides[1 - state.player]
    for slot in range(state.focus + 1):
        blockers = [peon for peon in enemy.peons[: enemy.num_peons] if peon.blocking == slot + 1]
        require(
            sum(0 < peon.assigned < health_of(config, peon) for peon in blockers) <= 1,
            f"assigned: each blocker of the attacker in slot {slot} gets enough before the next",
        )
        due = min(
            damage_of(config, own.peons[slot]), sum(health_of(config, peon) for peon in blockers)
        )
        require(
            slot == state.focus or sum(int(peon.assigned) for peon in blockers) == due,
            f"assigned: the attacker in slot {slot} has not shared out its damage yet",
        )


def _check_ending(state: State) -> None:
    insane = any(side.sanity == 0 for side in state.sides)
    require(insane == (state.ending == Ending.NO_SANITY), "the game ends when a sanity is zero")
    if state.ending == Ending.EMPTY_DECK:
        require(any(side.pile_size == 0 for side in state.sides), "ending: no deck is empty")
    if state.ending in list(Ending):
        require(state.winners == sanest(state), "winners: the higher sanity wins")
