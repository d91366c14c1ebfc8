"""Rules of thumb for Hex Effects.

Each action is valued in points, of which a Remedy that I need is worth 10. Harm to a rival counts
for more the nearer it is to winning. The weights were tuned in games against this heuristic itself
and against random play.
"""

from vexzoo.agents.rules_of_thumb import register
from vexzoo.envs.core.cards import total
from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.memory import float_scratch, int_scratch
from vexzoo.envs.core.moves import Offers, action_of, decode
from vexzoo.envs.core.records import MAX_PLAYERS, NOBODY, NOTHING, Floats, Ints
from vexzoo.envs.core.seats import includes, only, places_from, seat_after
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.alchemy import may_pay_with
from vexzoo.envs.hex_effects.deals import is_partner
from vexzoo.envs.hex_effects.disasters import is_taking, toll
from vexzoo.envs.hex_effects.hands import count_unseen, hexes_treated_by
from vexzoo.envs.hex_effects.shadows import count_hexes, target_of, would_treat
from vexzoo.envs.hex_effects.state import (
    ALCHEMY_CARDS,
    MAX_KINDS,
    WAITING_EFFECTS,
    Config,
    Effect,
    Phase,
    Seat,
    State,
)

# What a card in my hand is worth.
NEEDED = 10.0  # the first Remedy for an untreated Hex
SNAKE_OIL = 13.0
INSURANCE = 2.5  # the first Remedy for a Hex that I can be given, or that may lose its cover
SPARE_REMEDY = 1.8  # any other, which may pay for an alchemy
SPARE_HEX = 0.6
WEAPON = 2.5  # on top, for a Hex that can be given, times the rival's threat
DISASTER = 2.0
JINX = 1.5
SECOND_COPY = 0.5  # the share of a first spare copy's worth that a further one has

# A rival's threat is 1 with one Hex to go, at a table of four.
THREAT_FADES = 0.6  # times this for each further Hex
KNOWN_CURE = 0.7  # how far a Hex counts as treated when I know that the cure is in hand

# What a punishment costs its sufferer.
LOST_COVER = 8.0
LOST_TURN = 4.0
LOST_MOVE = 0.8
LOST_DRAW = 1.5
LOST_CARD = 1.5
LOST_WORST_CARD = 0.7
LOOT = 1.8  # what I gain from an unknown card
JINX_RISK = 0.15  # the share of a Disaster's harm to me that I reckon with

# Moves.
TREATING = 6.0
SAFETY = 0.4  # the share of a Hex's harm to me that treating it saves
SIDE_EFFECT = 1.0  # the cost of each Hex that a Remedy opens me to
FRAGILE = 5.0  # the cost of using a Remedy while one Disaster can discard it
HAND_AT_RISK = 3.0  # the gain of using a cure while one Disaster can cost me it
ONE_SHORT = 1.0  # the cost of showing the table that I am one Hex from winning
EARLY_OIL = 12.0  # the cost of Snake Oil that does not win at once
HOME_STRETCH = 6.0  # the gain of a cure when my hand holds all that I need
GIVING = 10.0
ROBBING = 10.0
ALCHEMY_DRAW = 2.5
CROWDED = 1.0  # the gain of spending a card that the hand limit would cost me

# Deals.
HELPING = 10.0  # the cost of handing a rival a cure, times its threat
TEMPTING = 2.0  # how much likelier a rival is to accept a cure
THEY_NEED_IT = 0.3  # how much less likely it is to part with one
DEAL_MARGIN = 0.5  # the least gain for which I accept

_WIN = 1000.0
_BEFORE_MOVES = 100.0  # a deal goes first, as it may bring a card to play

# The estimate's weights, fitted to the results of games between heuristics.
_PER_HEX = -1.0
_PER_CURE = 0.7
_PER_CARD = 0.05
_PER_OIL_IN_USE = -0.4
_PER_SIDE_EFFECT = -0.1
_PER_PLACE = -0.3
_HOLDS_THE_WIN = 1.0
_WINS_NOW = 6.0


@compiled
def _cures(seat: Seat, config: Config, cards: Ints) -> int:
    """How many of the seat's untreated Hexes these cards could cover."""
    by_remedies = count_hexes(seat.shadow.untreated & hexes_treated_by(config, cards))
    return min(seat.shadow.num_untreated, by_remedies + cards[config.snake_oil])


@compiled
def _rate_threats(state: State, config: Config, threats: Floats) -> None:
    for rival in range(config.num_players):
        if rival != state.player:
            seat = state.seats[rival]
            cures = _cures(seat, config, seat.known[state.player])
            to_go = seat.shadow.num_untreated - KNOWN_CURE * cures
            threats[rival] = THREAT_FADES ** (to_go - 1) * 4 / config.num_players


@compiled
def _worth(state: State, config: Config, threats: Floats, kind: int, is_first: bool) -> float:
    """What a card is worth in my hand, as the first of its kind there or as a further one."""
    shadow = state.seats[state.player].shadow
    share = 1.0 if is_first else SECOND_COPY
    if kind == config.snake_oil:
        return SNAKE_OIL
    if kind >= config.disaster:
        return share * (DISASTER if kind == config.disaster else JINX)
    if kind < config.num_hexes:
        threat = 0.0
        for rival in range(config.num_players):
            if includes(state.seats[rival].shadow.vulnerable, kind):
                threat = max(threat, threats[rival])
        return share * (SPARE_HEX + WEAPON * threat)
    if is_first and would_treat(shadow, config, kind):
        return NEEDED
    may_need = (shadow.hexes | shadow.vulnerable) & config.treats[kind] != 0
    return share * (INSURANCE if may_need else SPARE_REMEDY)


@compiled
def _gain(state: State, config: Config, threats: Floats, kind: int) -> float:
    return _worth(state, config, threats, kind, state.seats[state.player].hand[kind] == 0)


@compiled
def _loss(state: State, config: Config, threats: Floats, kind: int) -> float:
    return _worth(state, config, threats, kind, state.seats[state.player].hand[kind] == 1)


@compiled
def _harm(seat: Seat, config: Config, hex_: int) -> float:
    """What a Disaster on this Hex would cost the seat, by public facts."""
    effect, amount = config.punishments[hex_].effect, toll(seat, config.punishments[hex_])
    each = LOST_CARD
    if effect == Effect.LOSE_TURNS:
        each = LOST_TURN
    elif effect == Effect.FEWER_MOVES:
        each = LOST_MOVE
    elif effect == Effect.FEWER_DRAWS:
        each = LOST_DRAW
    elif effect == Effect.DISCARD_REMEDIES:
        each = LOST_COVER
    elif effect == Effect.TAKE_CHOSEN:
        each = 2 * LOST_CARD
    elif effect == Effect.DISCARD_CHOSEN and amount < seat.hand_size:
        each = LOST_WORST_CARD
    return each * amount + LOST_COVER * seat.shadow.num_oils


@compiled
def _punishing(state: State, config: Config, threats: Floats, rival: int, hex_: int) -> float:
    """What I gain if the rival suffers this Hex at my hands."""
    seat, punishment = state.seats[rival], config.punishments[hex_]
    gain = threats[rival] * _harm(seat, config, hex_)
    if is_taking(punishment.effect) and seat.hand_size > 0:
        cards = toll(seat, punishment)
        reach = seat.hand_size if punishment.effect == Effect.TAKE_CHOSEN else cards
        known = _cures(state.seats[state.player], config, seat.known[state.player])
        gain += LOOT * (cards + reach) / 2 + NEEDED * min(known * reach / seat.hand_size, cards)
    return gain


@compiled
def _covering(state: State, config: Config, hex_: int, cover: int) -> float:
    me = state.seats[state.player]
    holds_the_win = _cures(me, config, me.hand) == me.shadow.num_untreated
    if cover == config.snake_oil and includes(hexes_treated_by(config, me.hand), hex_):
        return -_WIN
    if holds_the_win and me.shadow.num_untreated <= state.moves_left:
        return _WIN
    value = TREATING + SAFETY * _harm(me, config, hex_) + HOME_STRETCH * int(holds_the_win)
    value -= ONE_SHORT * int(me.shadow.num_untreated == 2)
    opened = config.causes[cover] & ~(me.shadow.hexes | me.shadow.vulnerable)
    value -= EARLY_OIL if cover == config.snake_oil else SIDE_EFFECT * count_hexes(opened)
    for other in range(config.num_hexes):
        if includes(me.shadow.untreated & ~only(hex_), other):
            punishment = config.punishments[other]
            if punishment.effect == Effect.DISCARD_REMEDIES:
                value -= FRAGILE
            elif _endangers_hand(me, config, other):
                value += HAND_AT_RISK
    return value


@compiled
def _endangers_hand(seat: Seat, config: Config, hex_: int) -> bool:
    effect = config.punishments[hex_].effect
    if effect == Effect.DISCARD_CHOSEN:
        return config.punishments[hex_].amount >= seat.hand_size
    return effect >= WAITING_EFFECTS and effect != Effect.DISCARD_REMEDIES.value


@compiled
def _alchemy_cost(state: State, config: Config, threats: Floats, steals: bool) -> float:
    """The worth of the cheapest three different cards."""
    cost, used = 0.0, 0
    for _ in range(ALCHEMY_CARDS):
        cheapest, least = 0, _WIN
        for kind in range(config.disaster):
            if may_pay_with(state, config, steals, kind) and not includes(used, kind):
                loss = _loss(state, config, threats, kind)
                if loss < least:
                    cheapest, least = kind, loss
        cost, used = cost + least, used | only(cheapest)
    return cost


@compiled
def _attacking(state: State, config: Config, threats: Floats, move: int, index: int) -> float:
    rival, hex_ = target_of(state, config, index)
    me, seat = state.seats[state.player], state.seats[rival]
    if move == Move.DISASTER:
        risk = JINX_RISK if seat.known[state.player, config.jinx] == 0 else 1.0
        backlash = risk * _harm(me, config, hex_) * int(seat.hand_size > 0)
        cost = _loss(state, config, threats, config.disaster) + backlash
        return _punishing(state, config, threats, rival, hex_) - cost
    has_cure = includes(hexes_treated_by(config, seat.known[state.player]), hex_)
    threat = threats[rival] * (1 - KNOWN_CURE * int(has_cure))
    if move == Move.GIVE_HEX:
        return threat * (GIVING + SAFETY * _harm(seat, config, hex_)) - SPARE_HEX
    remedy = seat.shadow.covers[hex_]
    cost = _alchemy_cost(state, config, threats, True)
    completes = me.shadow.num_untreated == 1 and would_treat(me.shadow, config, remedy)
    if completes and state.moves_left > 1:
        return _WIN / 2
    return _gain(state, config, threats, remedy) + ROBBING * threat - cost


@compiled
def _helping(state: State, config: Config, threats: Floats, rival: int, kind: int) -> float:
    """The cost of handing a rival this card."""
    seat = state.seats[rival]
    if not would_treat(seat.shadow, config, kind):
        return 0.0
    return _WIN if seat.shadow.num_untreated == 1 else HELPING * threats[rival]


@compiled
def _best_request(
    state: State, config: Config, threats: Floats, unseen: Ints, rival: int
) -> tuple[int, float]:
    """The card to ask a rival for, and the chance of getting it."""
    seat = state.seats[rival]
    known = seat.known[state.player]
    share = (seat.hand_size - total(known, config.num_kinds)) / max(1, total(unseen, len(unseen)))
    best, best_chance, most = NOTHING, 0.0, -1.0
    for kind in range(config.num_kinds):
        if config.copies[kind] > 0:
            chance = 1.0 if known[kind] > 0 else share * unseen[kind] / (1 + share * unseen[kind])
            chance *= THEY_NEED_IT if would_treat(seat.shadow, config, kind) else 1.0
            expected = chance * (_gain(state, config, threats, kind) - SPARE_REMEDY)
            if best == NOTHING or expected > most:
                best, best_chance, most = kind, chance, expected
    return best, best_chance


@compiled
def _best_deal(state: State, config: Config, threats: Floats) -> tuple[int, int, int, float]:
    """The best card, partner and request that fit the deal so far, and what they should bring."""
    unseen, hand = int_scratch(MAX_KINDS), state.seats[state.player].hand
    count_unseen(state, config, state.player, unseen)
    best_card, best_rival, best_request, most = NOTHING, NOBODY, NOTHING, 0.0
    for places in range(1, config.num_players):
        rival = seat_after(config, state.player, places)
        if not is_partner(state, rival) or (state.opponent != NOBODY and state.opponent != rival):
            continue
        request, chance = _best_request(state, config, threats, unseen, rival)
        gain = _gain(state, config, threats, request)
        for card in range(config.num_kinds):
            if hand[card] > 0 and (state.offered == NOTHING or state.offered == card):
                cost = _loss(state, config, threats, card)
                cost += _helping(state, config, threats, rival, card)
                lure = TEMPTING if would_treat(state.seats[rival].shadow, config, card) else 1.0
                value = chance * lure * (gain - cost)
                if best_card == NOTHING or value > most:
                    best_card, best_rival, best_request, most = card, rival, request, value
    return best_card, best_rival, best_request, most


@compiled
def _move_value(state: State, config: Config, threats: Floats, move: int, index: int) -> float:
    crowded = CROWDED * int(state.seats[state.player].hand_size > config.hand_limit)
    if move == Move.TREAT:
        remedy = config.num_hexes + index
        return crowded + _covering(state, config, config.hex_of[remedy], remedy)
    if move == Move.SNAKE_OIL:
        return crowded + _covering(state, config, index, config.snake_oil)
    if move == Move.HEX_ALCHEMY:
        return crowded + ALCHEMY_DRAW - _alchemy_cost(state, config, threats, False)
    return crowded + _attacking(state, config, threats, move, index)


@compiled
def _value(state: State, config: Config, threats: Floats, move: int, index: int) -> float:
    """Against passing, which is worth 0. Making a deal is weighed apart."""
    me = state.seats[state.player]
    if move <= Move.HEX_ALCHEMY:
        return _move_value(state, config, threats, move, index)
    if move == Move.ACCEPT:
        gain = _gain(state, config, threats, state.offered) - DEAL_MARGIN
        cost = _loss(state, config, threats, state.wanted)
        return gain - cost - _helping(state, config, threats, state.turn, state.wanted)
    if move == Move.JINX:
        punishment = config.punishments[state.target]
        lost_anyway = (
            _endangers_hand(me, config, state.target) and punishment.amount >= me.hand_size
        )
        cost = 0.0 if lost_anyway else _loss(state, config, threats, config.jinx)
        return _punishing(state, config, threats, state.turn, state.target) - cost
    if move == Move.DISCARD and state.phase == Phase.UNCOVER:
        return NEEDED * int(me.hand[index] > 0) - _harm(me, config, config.hex_of[index])
    if move == Move.DISCARD:
        return -_loss(state, config, threats, index)
    if move == Move.TAKE:
        rival = state.opponent if state.player == state.turn else state.turn
        denial = min(NEEDED, _helping(state, config, threats, rival, index))
        return _gain(state, config, threats, index) + denial
    return 0.0 if move == Move.PASS else -_WIN


@compiled
def choose(state: State, config: Config, offers: Offers) -> int:
    threats = float_scratch(MAX_PLAYERS)
    _rate_threats(state, config, threats)
    if state.phase == Phase.PARTNER:
        rival = _best_deal(state, config, threats)[1]
        return action_of(config, Move.PARTNER, places_from(config, state.player, rival) - 1)
    if state.phase == Phase.WANT:
        return action_of(config, Move.WANT, _best_deal(state, config, threats)[2])
    best, most = NOTHING, 0.0
    for place in range(1, offers[0] + 1):
        move, index = decode(config, offers[place])
        value = _value(state, config, threats, move, index)
        if best == NOTHING or value >= most:
            best, most = int(offers[place]), value
    if state.phase == Phase.MAIN and state.may_deal and most < _BEFORE_MOVES:
        card, _, _, gain = _best_deal(state, config, threats)
        if gain > 0:
            return action_of(config, Move.OFFER, card)
    return best


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    for places in range(config.num_players):
        holder = seat_after(config, state.turn, places)
        seat = state.seats[holder]
        shadow, cures = seat.shadow, _cures(seat, config, seat.hand)
        strength = _PER_HEX * shadow.num_untreated + _PER_CURE * cures
        strength += _PER_CARD * seat.hand_size + _PER_OIL_IN_USE * shadow.num_oils
        strength += _PER_SIDE_EFFECT * count_hexes(shadow.vulnerable)
        # The seat whose turn it is has drawn already, so it comes last once it has moved.
        has_moves = places == 0 and state.moves_left > 0
        waits = config.num_players if places == 0 and not has_moves else places
        strength += _PER_PLACE * waits / config.num_players
        if cures == shadow.num_untreated:
            strength += _WINS_NOW if has_moves and cures <= state.moves_left else _HOLDS_THE_WIN
        strengths[holder] = strength


register(State, 1, choose, estimate)
