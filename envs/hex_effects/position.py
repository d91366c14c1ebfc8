"""A game of Hex Effects as readable data, and back."""

import operator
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
    require_each_seat,
    require_seat,
    word_of,
)
from vexzoo.envs.hex_effects.alchemy import can_finish_alchemy
from vexzoo.envs.hex_effects.card_set import CardSet, card_names
from vexzoo.envs.hex_effects.deals import count_partners, is_partner
from vexzoo.envs.hex_effects.disasters import counterpart
from vexzoo.envs.hex_effects.hands import add_card, look_at_hand, show_card
from vexzoo.envs.hex_effects.scoring import is_cured
from vexzoo.envs.hex_effects.shadows import add_hexes, is_remedy, set_cover
from vexzoo.envs.hex_effects.state import (
    ALCHEMY_CARDS,
    BARE,
    MAX_AMOUNT,
    MAX_CARDS,
    Config,
    Effect,
    Ending,
    Phase,
    State,
)

Amount = Annotated[int, between(0, MAX_AMOUNT)]

_WAITING = [effect.name.lower() for effect in Effect]
_PICKING = {
    Phase.DISCARD: Effect.DISCARD_CHOSEN,
    Phase.UNCOVER: Effect.DISCARD_REMEDIES,
    Phase.TAKE: Effect.TAKE_CHOSEN,
}
# The keys that each phase needs. It takes no others of these.
_KEYS = {
    Phase.PARTNER: {"offered"},
    Phase.WANT: {"offered", "opponent"},
    Phase.ANSWER: {"offered", "opponent", "wanted"},
    Phase.JINX: {"opponent", "target"},
    **{phase: {"opponent", "target", "picks_left"} for phase in _PICKING},
}


class Glimpse(Model):
    """The cards of a hand that one seat knows of beyond the public ones."""

    seat: Seat
    cards: list[str]
    evident: Annotated[int, between(0, MAX_CARDS)] | None = None  # all of them, if left out


class Holding(Model):
    shadow: dict[str, str | None]  # each Hex with its cover
    hand: list[str] | None = None
    public: list[str] = Field(default_factory=list)
    known_to: list[Glimpse] = Field(default_factory=list)
    lose_turns: Amount = 0
    fewer_moves: Amount = 0
    fewer_draws: Amount = 0


class Position(GamePosition):
    """Cards that are not named lie shuffled under the named `deck`; a hand that is left out is
    dealt from them. The turn's cards have been drawn."""

    phase: Annotated[Phase, word_of(Phase, "phase")] = Phase.MAIN
    turn: Seat | None = None
    moves_left: Amount | None = None
    may_deal: bool | None = None
    opponent: Seat | None = None
    target: str | None = None
    offered: str | None = None
    wanted: str | None = None
    picks_left: Annotated[int, between(1, MAX_AMOUNT)] | None = None
    jinxed: bool = False
    paid: list[str] = Field(default_factory=list)
    seats: list[Holding]
    discards: list[str] = Field(default_factory=list)
    deck: list[str] = Field(default_factory=list)


def write_position(state: State, config: Config, cards: CardSet) -> dict[str, Any]:
    names = card_names(cards)
    named = {key: getattr(state, key) for key in ("target", "offered", "wanted")}
    return {
        "phase": Phase(state.phase).name.lower(),
        "turn": state.turn,
        "moves_left": state.moves_left,
        "may_deal": state.may_deal,
        "opponent": None if state.opponent == NOBODY else state.opponent,
        **{key: None if kind == NOTHING else names[kind] for key, kind in named.items()},
        "picks_left": state.picks_left if state.phase in _PICKING else None,
        "jinxed": state.jinxed,
        "paid": named_counts(state.paid, names),
        "seats": [_write_seat(state, config, names, seat) for seat in range(config.num_players)],
        "discards": named_counts(state.discards, names),
        "deck": pile_names(state.deck, state.deck_size, names),
    }


def _write_seat(state: State, config: Config, names: list[str], holder: int) -> dict[str, Any]:
    seat = state.seats[holder]
    public, shadow = seat.known[holder], seat.shadow
    private: dict[int, Any] = {
        viewer: list(map(operator.sub, known, public))
        for viewer in range(config.num_players)
        if (known := seat.known[viewer]) != public
    }
    return {
        "shadow": {
            names[hex_]: None if cover == BARE else names[cover]
            for hex_, cover in enumerate(shadow.covers)
            if shadow.hexes >> hex_ & 1
        },
        "hand": named_counts(seat.hand, names),
        "public": named_counts(public, names),
        "known_to": [
            {"seat": viewer, "cards": named_counts(row, names), "evident": seat.glimpses[viewer]}
            for viewer, row in private.items()
        ],
        **dict(zip(_WAITING, seat.waiting, strict=False)),
    }


def read_position(state: State, config: Config, cards: CardSet, position: Position) -> None:
    require_each_seat(config, "seats", position.seats)
    names = card_names(cards)
    _read_cards(state, config, names, position)
    for holder, holding in enumerate(position.seats):
        _read_knowledge(state, config, names, holder, holding)
        require(holding.fewer_moves <= config.moves, f"fewer_moves is at most {config.moves}")
        require(holding.fewer_draws <= config.draws, f"fewer_draws is at most {config.draws}")
        state.seats[holder].waiting[:] = (
            holding.lose_turns,
            holding.fewer_moves,
            holding.fewer_draws,
        )
    _read_turn(state, config, position)
    _read_open_move(state, config, names, position)
    _check_ending(state, config)
    if position.phase in (Phase.PARTNER, Phase.WANT, Phase.ANSWER):
        _settle_deal(state, config)
    elif position.phase == Phase.ALCHEMY:
        _settle_alchemy(state, config)
    elif position.target is not None:
        _settle_disaster(state, config)


def _read_cards(state: State, config: Config, names: list[str], position: Position) -> None:
    box = Box("card", names, config.copies)
    box.take_into(state.discards, position.discards)
    box.take_into(state.paid, position.paid)
    top = [box.take(name) for name in position.deck]
    for owner, holding in enumerate(position.seats):
        seat = state.seats[owner]
        for name in holding.hand or ():
            add_card(seat, box.take(name), 1)
        for name, cover in holding.shadow.items():
            hex_ = find("Hex", name, names[: config.num_hexes])
            require(not includes(seat.shadow.hexes, hex_), f"a Shadow has {name!r} twice")
            add_hexes(state, config, owner, only(box.take(name)))
            if cover is not None:
                kind = box.take(cover)
                require(includes(config.treats[kind], hex_), f"{cover!r} does not treat {name!r}")
                set_cover(state, config, owner, hex_, kind)
    for seat, holding in zip(state.seats, position.seats, strict=False):
        for _ in range(config.starting_hand if holding.hand is None else 0):
            add_card(seat, box.take_any(state), 1)
    state.deck_size = box.fill_pile(state, state.deck, top)


def _read_knowledge(
    state: State, config: Config, names: list[str], holder: int, holding: Holding
) -> None:
    seat = state.seats[holder]

    def learn(row: Ints, cards: list[str]) -> None:
        for name in cards:
            kind = find("card", name, names)
            row[kind] += 1
            held = holding.hand is not None and row[kind] <= seat.hand[kind]
            require(held, f"seat {holder} is known to hold more of {name!r} than its hand lists")

    for viewer in range(config.num_players):
        learn(seat.known[viewer], holding.public)
    viewers = {holder}
    for glimpse in holding.known_to:
        viewer = require_seat(config, "known_to", glimpse.seat)
        require(viewer not in viewers, "known_to: name other seats, and each of them once")
        viewers.add(viewer)
        learn(seat.known[viewer], glimpse.cards)
        evident = len(glimpse.cards) if glimpse.evident is None else glimpse.evident
        require(evident <= len(glimpse.cards), "known_to: evident is at most the number of cards")
        seat.glimpses[viewer] = evident


def _read_turn(state: State, config: Config, position: Position) -> None:
    """A key that is left out gets the highest value that the phase allows."""
    state.phase = phase = position.phase
    turn = state.player if position.turn is None else position.turn
    state.turn = require_seat(config, "turn", turn)
    closed = phase == Phase.LIMIT or state.ending == Ending.ALL_TREATED
    moving = phase in (Phase.ALCHEMY, Phase.JINX, *_PICKING)
    most = 0 if closed else config.moves - moving
    state.moves_left = most if position.moves_left is None else position.moves_left
    require(state.moves_left <= most, f"moves_left is at most {most} now")
    open_to_deals = config.with_deals and not closed and (moving or phase == Phase.MAIN)
    state.may_deal = open_to_deals if position.may_deal is None else position.may_deal
    require(open_to_deals or not state.may_deal, "may_deal: no deal can be offered now")
    over_the_limit = state.seats[state.turn].hand_size > config.hand_limit
    require(phase != Phase.LIMIT or over_the_limit, "the hand is not over the limit")


def _read_open_move(state: State, config: Config, names: list[str], position: Position) -> None:
    phase = position.phase
    needed = _KEYS.get(phase, set())
    if phase == Phase.ALCHEMY and position.opponent is not None:
        needed = {"opponent", "target"}
    for key in ("opponent", "target", "offered", "wanted", "picks_left"):
        verb = "needs" if key in needed else "takes no"
        given = getattr(position, key) is not None
        require(given == (key in needed), f"the phase {phase.name.lower()!r} {verb} {key}")
    require(phase == Phase.ALCHEMY or not position.paid, "paid: there is no alchemy")
    require(phase in _PICKING or not position.jinxed, "jinxed: nobody is being punished")

    def kind(what: str, name: str | None, valid: list[str]) -> int:
        return NOTHING if name is None else find(what, name, valid)

    state.opponent = NOBODY
    if position.opponent is not None:
        state.opponent = require_seat(config, "opponent", position.opponent)
        require(state.opponent != state.turn, "opponent: that is the seat whose turn it is")
    state.target = kind("Hex", position.target, names[: config.num_hexes])
    state.offered = kind("card", position.offered, names)
    state.wanted = kind("card", position.wanted, names)
    state.picks_left, state.jinxed = position.picks_left or 0, position.jinxed
    actors = [state.opponent if phase in (Phase.ANSWER, Phase.JINX) else state.turn]
    actors += [state.opponent] if phase in _PICKING else []
    require(state.player in actors, f"player: seat {state.player} is not to act in this phase")


def _check_ending(state: State, config: Config) -> None:
    cured = sum(only(seat) for seat in range(config.num_players) if is_cured(state, seat))
    won = state.ending == Ending.ALL_TREATED
    require(
        cured == state.winners == only(state.turn) and state.phase == Phase.MAIN
        if won
        else not cured,
        "a seat has no untreated Hex if and only if it has just won",
    )


def _settle_deal(state: State, config: Config) -> None:
    require(config.with_deals, "this phase needs deals=True")
    require(state.seats[state.turn].hand[state.offered], "offered: the hand has no such card")
    if state.phase == Phase.PARTNER:
        require(count_partners(state, config), "no opponent holds a card")
    else:
        require(is_partner(state, state.opponent), "opponent: that seat holds no card")
    show_card(state, config, state.turn, state.offered)


def _settle_alchemy(state: State, config: Config) -> None:
    steals = state.opponent != NOBODY
    if steals:
        cover = state.seats[state.opponent].shadow.covers[state.target]
        require(is_remedy(config, cover), "target: there is no Remedy on that Hex")
    paid = [kind for kind in range(config.num_kinds) for _ in range(state.paid[kind])]
    fitting = {k for k in paid if (is_remedy(config, k) if steals else k < config.num_hexes)}
    require(
        len(paid) == len(fitting) < ALCHEMY_CARDS,
        f"paid: give fewer than {ALCHEMY_CARDS} different {'Remedies' if steals else 'Hexes'}",
    )
    state.picks_left = ALCHEMY_CARDS - len(paid)
    require(can_finish_alchemy(state, config), "the hand cannot pay for the alchemy")


def _settle_disaster(state: State, config: Config) -> None:
    victim = state.seats[state.opponent]
    require(includes(victim.shadow.untreated, state.target), "target: that Hex is not untreated")
    if state.phase == Phase.JINX:
        require(victim.hand_size, "a victim with no cards is not asked about a Jinx")
        return
    punishment = config.punishments[state.target]
    require(punishment.effect == _PICKING[Phase(state.phase)], "target: its effect does not fit")
    require(punishment.amount < MAX_CARDS, "target: its punishment costs all, so nobody picks")
    sufferer = counterpart(state, state.player) if state.phase == Phase.TAKE else state.player
    seat = state.seats[sufferer]
    oiled = victim.shadow.num_oils or seat.shadow.num_oils
    require(not oiled, "shadow: a punished seat loses its Snake Oil before any card is picked")
    stock = seat.shadow.num_remedies if state.phase == Phase.UNCOVER else seat.hand_size
    most = min(punishment.amount, stock - 1)
    require(state.picks_left <= most, f"picks_left is at most {max(0, most)} here")
    require(sufferer == state.opponent or not state.jinxed, "jinxed: the inflictor suffers already")
    if state.phase == Phase.TAKE:
        no_log = int_scratch(0)
        look_at_hand(state, config, state.player, sufferer, no_log)
