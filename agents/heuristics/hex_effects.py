"""Rules of thumb for Hex Effects.

Each action is valued in points, of which a Remedy that I need is worth 10. Harm to a rival counts
for more the nearer it is to winning. The weights were tuned in games against this heuristic itself
and against random play.
"""

from vexzoo.agents.heuristics.hex_effects_values import (
    KNOWN_CURE,
    NEEDED,
    SPARE_HEX,
    SPARE_REMEDY,
    WIN,
    count_cures,
    endangers_hand,
    gain_of,
    harm,
    helping,
    loss_of,
    punishing,
    rate_threats,
)
from vexzoo.envs.authoring import (
    MAX_PLAYERS,
    NOBODY,
    NOTHING,
    Floats,
    Heuristic,
    Ints,
    LegalActions,
    action_of,
    compiled,
    decode,
    float_scratch,
    includes,
    int_scratch,
    only,
    places_from,
    seat_after,
    total,
)
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.alchemy import may_pay_with
from vexzoo.envs.hex_effects.deals import is_partner
from vexzoo.envs.hex_effects.disasters import counterpart
from vexzoo.envs.hex_effects.hands import count_unseen, hexes_treated_by
from vexzoo.envs.hex_effects.shadows import count_members, target_of, would_treat
from vexzoo.envs.hex_effects.state import (
    ALCHEMY_CARDS,
    MAX_KINDS,
    Config,
    Effect,
    Phase,
    Seat,
    State,
)

# Moves.
TREATING = 3.5
SAFETY = 1.1  # the weight of a Hex's harm when I treat it or give it
SIDE_EFFECT = 9.3  # the cost of each Hex that a Remedy opens me to
FRAGILE = 2.5  # the cost of using a Remedy while one Disaster can discard it
HAND_AT_RISK = 0.21  # the gain of using a cure while one Disaster can cost me it
ONE_SHORT = 13.8  # the cost of showing the table that I am one Hex from winning
EARLY_OIL = 15.2  # the cost of Snake Oil that does not win at once
HOME_STRETCH = 12.9  # the gain of a cure when my hand holds all that I need
BACKLOG = 2.8  # ... and when it holds more cures than one turn can play
GIVING = 7.4
JINX_RISK = 0.03  # the share of a Disaster's harm to me that I expect
ROBBING = 12.0
ALCHEMY_DRAW = 3.4
CROWDED = 6.2  # the gain of spending a card that the hand limit would cost me

# Deals.
TEMPTING = 2.3  # how much likelier a rival is to accept a cure
THEY_NEED_IT = 0.39  # how much less likely it is to part with one
DEAL_MARGIN = 0.5  # the least gain for which I accept

_URGENT = 100.0  # a deal goes before any lesser move, as it may bring a card to play

# The estimate's weights, fitted to the results of games between heuristics.
_PER_HEX = -0.87
_PER_CURE = 0.27
_PER_CARD = 0.1
_PER_OIL_IN_USE = -0.36
_PER_SIDE_EFFECT = -0.34
_PER_SEAT_AWAY = -0.25
_HOLDS_THE_WIN = 0.34
_WINS_NOW = 6.9


@compiled
def _covering(state: State, config: Config, hex_: int, cover: int) -> float:
    me = state.seats[state.player]
    cures = count_cures(me, config, me.hand)
    holds_the_win = cures == me.shadow.num_untreated
    if cover == config.snake_oil and includes(hexes_treated_by(config, me.hand), hex_):
        return -WIN
    if holds_the_win and cures <= state.moves_left:
        return WIN
    value = TREATING + SAFETY * harm(me, config, hex_) - _drawbacks(me, config, hex_, cover)
    if cures <= config.moves:
        return value
    # Too many to play in one turn. With the win in hand, the value only puts them in order.
    return HOME_STRETCH + value / 10 if holds_the_win else BACKLOG + value


@compiled
def _drawbacks(me: Seat, config: Config, hex_: int, cover: int) -> float:
    """The cost of playing a cure now instead of keeping it until it wins."""
    opened = config.causes[cover] & ~(me.shadow.hexes | me.shadow.vulnerable)
    cost = EARLY_OIL if cover == config.snake_oil else SIDE_EFFECT * count_members(opened)
    cost += ONE_SHORT * int(me.shadow.num_untreated == 2)
    for other in range(config.num_hexes):
        if includes(me.shadow.untreated & ~only(hex_), other):
            if config.punishments[other].effect == Effect.DISCARD_REMEDIES:
                cost += FRAGILE
            elif endangers_hand(me, config, other):
                cost -= HAND_AT_RISK
    return cost


@compiled
def _alchemy_cost(state: State, config: Config, threats: Floats, steals: bool) -> float:
    """The worth of the cheapest three different cards."""
    cost, used = 0.0, 0
    for _ in range(ALCHEMY_CARDS):
        cheapest, least = 0, WIN
        for kind in range(config.disaster):
            if may_pay_with(state, config, steals, kind) and not includes(used, kind):
                loss = loss_of(state, config, threats, kind)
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
        backlash = risk * harm(me, config, hex_) * int(seat.hand_size > 0)
        cost = loss_of(state, config, threats, config.disaster) + backlash
        return punishing(state, config, threats, rival, hex_) - cost
    has_cure = includes(hexes_treated_by(config, seat.known[state.player]), hex_)
    threat = threats[rival] * (1 - KNOWN_CURE * int(has_cure))
    if move == Move.GIVE_HEX:
        return threat * (GIVING + SAFETY * harm(seat, config, hex_)) - SPARE_HEX
    remedy = seat.shadow.covers[hex_]
    cost = _alchemy_cost(state, config, threats, True)
    completes = me.shadow.num_untreated == 1 and would_treat(me.shadow, config, remedy)
    if completes and state.moves_left > 1:
        return WIN / 2
    return gain_of(state, config, threats, remedy) + ROBBING * threat - cost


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
            expected = chance * (gain_of(state, config, threats, kind) - SPARE_REMEDY)
            if best == NOTHING or expected > most:
                best, best_chance, most = kind, chance, expected
    return best, best_chance


@compiled
def _best_deal(state: State, config: Config, threats: Floats) -> tuple[int, int, int, float]:
    """The best card, partner and request that fit the deal so far, and what they should bring."""
    unseen, hand = int_scratch(MAX_KINDS), state.seats[state.player].hand
    count_unseen(state, config, state.player, unseen)
    best_card, best_rival, best_request, most = NOTHING, NOBODY, NOTHING, 0.0
    for distance in range(1, config.num_players):
        rival = seat_after(config, state.player, distance)
        if not is_partner(state, rival) or (state.opponent != NOBODY and state.opponent != rival):
            continue
        request, chance = _best_request(state, config, threats, unseen, rival)
        gain = gain_of(state, config, threats, request)
        for card in range(config.num_kinds):
            if hand[card] > 0 and (state.offered == NOTHING or state.offered == card):
                cost = loss_of(state, config, threats, card)
                cost += helping(state, config, threats, rival, card)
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
    """An action's value, where passing is worth 0. Making a deal is valued separately."""
    me = state.seats[state.player]
    if move <= Move.HEX_ALCHEMY:
        return _move_value(state, config, threats, move, index)
    if move == Move.ACCEPT:
        gain = gain_of(state, config, threats, state.offered) - DEAL_MARGIN
        cost = loss_of(state, config, threats, state.wanted)
        return gain - cost - helping(state, config, threats, state.turn, state.wanted)
    if move == Move.JINX:
        punishment = config.punishments[state.target]
        lost_anyway = endangers_hand(me, config, state.target) and punishment.amount >= me.hand_size
        cost = 0.0 if lost_anyway else loss_of(state, config, threats, config.jinx)
        return punishing(state, config, threats, state.turn, state.target) - cost
    if move == Move.DISCARD and state.phase == Phase.UNCOVER:
        return NEEDED * int(me.hand[index] > 0) - harm(me, config, config.hex_of[index])
    if move == Move.DISCARD:
        return -loss_of(state, config, threats, index)
    if move == Move.TAKE:
        rival = counterpart(state, state.player)
        denial = min(NEEDED, helping(state, config, threats, rival, index))
        return gain_of(state, config, threats, index) + denial
    return 0.0 if move == Move.PASS else -WIN


@compiled
def choose(state: State, config: Config, legal_actions: LegalActions) -> int:
    threats = float_scratch(MAX_PLAYERS)
    rate_threats(state, config, threats)
    if state.phase == Phase.PARTNER:
        rival = _best_deal(state, config, threats)[1]
        return action_of(config, Move.PARTNER, places_from(config, state.player, rival) - 1)
    if state.phase == Phase.WANT:
        return action_of(config, Move.WANT, _best_deal(state, config, threats)[2])
    best, most = NOTHING, 0.0
    for entry in range(1, legal_actions[0] + 1):
        move, index = decode(config, legal_actions[entry])
        value = _value(state, config, threats, move, index)
        if best == NOTHING or value >= most:
            best, most = int(legal_actions[entry]), value
    if state.phase == Phase.MAIN and state.may_deal and most < _URGENT:
        card, _, _, gain = _best_deal(state, config, threats)
        if gain > 0:
            return action_of(config, Move.OFFER, card)
    return best


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    for distance in range(config.num_players):
        holder = seat_after(config, state.turn, distance)
        seat = state.seats[holder]
        shadow, cures = seat.shadow, count_cures(seat, config, seat.hand)
        strength = _PER_HEX * shadow.num_untreated + _PER_CURE * cures
        strength += _PER_CARD * seat.hand_size + _PER_OIL_IN_USE * shadow.num_oils
        strength += _PER_SIDE_EFFECT * count_members(shadow.vulnerable)
        # The seat whose turn it is has drawn already, so it comes last once it has moved.
        has_moves = distance == 0 and state.moves_left > 0
        waits = config.num_players if distance == 0 and not has_moves else distance
        strength += _PER_SEAT_AWAY * waits / config.num_players
        if cures == shadow.num_untreated:
            strength += _WINS_NOW if has_moves and cures <= state.moves_left else _HOLDS_THE_WIN
        strengths[holder] = strength


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=4)
