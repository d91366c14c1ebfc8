"""Rules of thumb for Vudù. All values are in points of my own.

A turn has two halves. While dice are left, it compares the best way to spend them with the chance
of each reroll. Then it plays the artifacts that aim at the table, and ends the turn.
"""

from vexzoo.agents.heuristics.vudu_dice import choose_for_dice, promise_of_dice
from vexzoo.agents.heuristics.vudu_values import (
    TIE_BREAK,
    USELESS,
    artifact_action,
    at_stake,
    gain,
    hampering,
    in_time,
    most_points,
    num_held,
    owed_to,
    rounds_left,
    slip_gain,
    unseen_share,
    worth,
)
from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Heuristic,
    LegalActions,
    best_action,
    compiled,
    places_from,
    seat_after,
)
from vexzoo.envs.vudu.actions import Move, may_aim_at
from vexzoo.envs.vudu.curses import (
    curse_on,
    is_being_cast,
    may_lift,
    share_a_body_part,
    slip_chance,
)
from vexzoo.envs.vudu.state import Breaking, Config, Effect, Phase, State

CROWDING = 0.32  # how much it counts that a new curse makes older ones slip
CANCELS = 0.67  # how often a victim who can cancel a curse does
SLIPS_AGAIN = 0.98  # the cost of the later slips of a stubborn curse that is kept
WORTH_CANCELLING = 0.36
WORTH_LIFTING = 0.08
WORTH_TESTING = 0.78
STEAL_FROM = 0.7  # a theft waits until somebody has this share of the goal

# The estimate: what each of these adds to a seat's points.
OWED = 0.66  # a breaking point that is likely to come
HAND = 1.93  # the square root of the curses in hand
THEFT = 1.75  # an artifact that steals
TOOL = 0.4  # any other artifact
DICE = 0.62  # a point that the unspent dice promise
WAITING = 1.89  # a whole round until the seat's next turn (a cost)
SHARPNESS = 0.31  # how much a point of lead says at the start
SHARPENING = 0.4  # ... and this more when somebody is at the goal

_CANCELLING = 1 << Effect.CANCEL


@compiled
def _as_victim(state: State, config: Config, seat: int) -> float:
    curse, rounds = state.curse, rounds_left(state, config)
    kind = config.curses[curse]
    slips = slip_chance(state, config, seat, curse) * rounds
    value = in_time(config, curse, slips) * at_stake(config, curse)
    value += hampering(state, config, seat, curse, 1.0)
    for index in range(state.num_suffered[seat]):
        older = curse_on(state, seat, index)
        if share_a_body_part(config, curse, older):
            more = config.curses[older].slip_chance * config.clumsiness[seat] * config.crowding
            value += CROWDING * more * rounds * slip_gain(state, config, seat, older)
    value += gain(state, config, state.player, kind.casting_points)
    cannot_cancel = 1.0
    for _ in range(state.artifacts.hand_sizes[seat]):
        cannot_cancel *= 1 - unseen_share(state, config, _CANCELLING)
    return value * (1 - CANCELS * (1 - cannot_cancel))


@compiled
def _testing(state: State, config: Config, seat: int) -> float:
    value = 0.0
    for index in range(state.num_suffered[seat]):
        curse = curse_on(state, seat, index)
        value += slip_chance(state, config, seat, curse) * slip_gain(state, config, seat, curse)
    return value


@compiled
def _lifting(state: State, config: Config, curse: int) -> float:
    slips = slip_chance(state, config, state.player, curse) * rounds_left(state, config)
    return -in_time(config, curse, slips) * slip_gain(state, config, state.player, curse)


@compiled
def _taking_target(state: State, config: Config) -> float:
    """While I hold the Target, my contagious curses end when they slip, as do those on me."""
    value = 0.0
    for seat in range(config.num_players):
        for index in range(state.num_suffered[seat]):
            curse = curse_on(state, seat, index)
            if config.curses[curse].breaking == Breaking.CONTAGIOUS:
                caster = state.casters[curse]
                ends_now = state.target == seat or state.target == caster
                ends_then = state.player == seat or state.player == caster
                stake = slip_chance(state, config, seat, curse) * slip_gain(
                    state, config, seat, curse
                )
                value += (int(ends_now) - int(ends_then)) * stake
    return value


@compiled
def _playing(state: State, config: Config, effect: int) -> float:
    """What an artifact that leaves the dice alone brings now, beyond keeping it."""
    seat, best = state.player, USELESS
    if effect == Effect.STEAL:
        mine = state.points[seat] + num_held(state, config, seat, Effect.STEAL)
        most = max(mine, most_points(state, config))
        return 1.0 if most >= STEAL_FROM * config.goal else USELESS
    if effect == Effect.TEST:
        for other in range(config.num_players):
            if other != seat and may_aim_at(state, config, Phase.TEST, other):
                best = max(best, _testing(state, config, other) - WORTH_TESTING)
    elif effect == Effect.LIFT:
        for index in range(state.num_suffered[seat]):
            if may_lift(config, curse_on(state, seat, index)):
                best = max(
                    best, _lifting(state, config, curse_on(state, seat, index)) - WORTH_LIFTING
                )
    elif effect == Effect.TAKE_TARGET:
        best = _taking_target(state, config) - TIE_BREAK
    elif effect == Effect.CANCEL:
        kind = config.curses[state.curse]
        slips = slip_chance(state, config, seat, state.curse) * rounds_left(state, config)
        later = in_time(config, state.curse, slips) * gain(state, config, state.turn, 1)
        best = -gain(state, config, state.turn, kind.casting_points) - WORTH_CANCELLING
        best -= later * at_stake(config, state.curse) + hampering(
            state, config, seat, state.curse, 1.0
        )
    return best


@compiled
def _shouting_no(state: State, config: Config) -> float:
    """The points that "NO!" withholds from the caster, less what keeping the curse will cost."""
    curse, price, seat = state.curse, config.stubborn_points, state.player
    points, caster = config.curses[curse].breaking_points, state.casters[curse]
    if max(price, points) >= config.goal - state.points[caster]:
        return float(points - price)
    slips = slip_chance(state, config, seat, curse) * rounds_left(state, config)
    later = 0.0 if num_held(state, config, seat, Effect.LIFT) else SLIPS_AGAIN * slips * price
    # My next turn starts before I can be rid of it. That loss is counted in the caster's points.
    dice = hampering(state, config, seat, curse, 1.0) / worth(state, config, caster, 1.0)
    return points - price - min(float(points), later) - dice


@compiled
def _aiming_at(state: State, config: Config, seat: int) -> float:
    if state.phase == Phase.VICTIM:
        return _as_victim(state, config, seat)
    if state.phase == Phase.TEST:
        return _testing(state, config, seat)
    return state.points[seat] + owed_to(state, config, seat)


@compiled
def _value_of(state: State, config: Config, move: int, index: int) -> float:
    """The value of a move that leaves the dice alone, where accepting or ending has 0."""
    if move == Move.END_TURN or move == Move.ACCEPT:
        return 0.0
    if move == Move.OPPONENT:
        return _aiming_at(state, config, seat_after(config, state.player, 1 + index))
    if move == Move.ARTIFACT:
        return _playing(state, config, config.artifacts[index].effect)
    if move == Move.SHOUT_NO:
        return _shouting_no(state, config)
    # Breaking on purpose pays in full what a slip only might.
    return _lifting(state, config, index) if state.phase == Phase.LIFT else USELESS


@compiled
def _thefts_win(state: State, config: Config) -> bool:
    loot = -state.points[state.player]
    for seat in range(config.num_players):
        loot += state.points[seat]
    return (
        state.points[state.player] + min(loot, num_held(state, config, state.player, Effect.STEAL))
        >= config.goal
    )


@compiled
def choose(state: State, config: Config, legal_actions: LegalActions) -> int:
    spends = state.phase == Phase.ROLL or state.phase == Phase.SPEND
    if spends and _thefts_win(state, config):
        return artifact_action(state, config, Effect.STEAL)
    if spends or state.phase == Phase.REROLL or state.phase == Phase.TURN_DIE:
        action = choose_for_dice(state, config, legal_actions) if state.num_dice > 0 else NOTHING
        if action != NOTHING:
            return action
    return best_action(state, config, legal_actions, _value_of, USELESS)


@compiled
def _points_under_way(state: State, config: Config) -> float:
    """What the card in play is about to bring the seat whose turn it is."""
    if not is_being_cast(state):
        return float(int(state.phase == Phase.STEAL))
    kind = config.curses[state.curse]
    later = in_time(config, state.curse, kind.slip_chance * rounds_left(state, config))
    return kind.casting_points + OWED * later * at_stake(config, state.curse)


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    sharpness = SHARPNESS + SHARPENING * (most_points(state, config) / config.goal) ** 2
    for seat in range(config.num_players):
        thefts = num_held(state, config, seat, Effect.STEAL)
        points = state.points[seat] + OWED * owed_to(state, config, seat)
        points += HAND * float(state.curses.hand_sizes[seat]) ** 0.5
        points += THEFT * thefts + TOOL * (state.artifacts.hand_sizes[seat] - thefts)
        waits = places_from(config, seat_after(config, state.turn), seat)
        points -= WAITING * waits / config.num_players
        if seat == state.turn:
            points += DICE * promise_of_dice(state, config) + _points_under_way(state, config)
        strengths[seat] = sharpness * points


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=2)
