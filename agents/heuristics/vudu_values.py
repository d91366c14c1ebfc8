"""What points, active curses and artifacts are worth to Vudù's heuristic, in points of my own."""

from vexzoo.envs.authoring import action_of, compiled
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.curses import curse_on, is_permanent, penalty, slip_chance
from vexzoo.envs.vudu.state import Breaking, Config, State

PACE = 1.45  # the points that the leader makes in a round
BREAKS = 1.2  # how much breaking points count, when they come in time
HALF_IN_TIME = 0.6  # the expected slips at which half of that comes
CONTAGION = 1.74  # ... times this for a curse that may pass on
STUBBORNNESS = 0.85  # ... or this for one whose victim picks the price
MOST_SHOUTS = 3  # a stubborn curse pays no more than this many shouts of "NO!" do
LOST_DIE = 0.6  # the points that a turn loses with one die fewer
WIN = 4.92  # what reaching the goal adds
RIVAL = 0.44  # the cost of one point to each of my rivals
LEADER = 1.51  # ... and this more near the goal

TIE_BREAK = 0.01
USELESS = -1e9


@compiled
def most_points(state: State, config: Config) -> int:
    most = 0
    for seat in range(config.num_players):
        most = max(most, int(state.points[seat]))
    return most


@compiled
def rounds_left(state: State, config: Config) -> float:
    return float(max(1, config.goal - most_points(state, config))) / PACE


@compiled
def worth(state: State, config: Config, seat: int, points: float) -> float:
    """What some points of a seat are worth to me, far from the goal."""
    if seat == state.player:
        return points
    share = state.points[seat] / config.goal
    return -points * (RIVAL + LEADER * share * share) / (config.num_players - 1)


@compiled
def gain(state: State, config: Config, seat: int, points: int) -> float:
    """What it is worth to me that a seat scores."""
    wins = WIN * int(state.points[seat] + points >= config.goal)
    return worth(state, config, seat, float(points)) + (wins if seat == state.player else -wins)


@compiled
def in_time(config: Config, curse: int, slips: float) -> float:
    """How many times its breaking points a curse pays, if it could slip so often before the end."""
    times = BREAKS * slips / (HALF_IN_TIME + slips)
    if config.curses[curse].breaking == Breaking.CONTAGIOUS:
        return times * CONTAGION
    return times * STUBBORNNESS if config.curses[curse].breaking == Breaking.STUBBORN else times


@compiled
def at_stake(config: Config, curse: int) -> int:
    """The breaking points, as far as the victim would ever pay them."""
    kind = config.curses[curse]
    if kind.breaking == Breaking.STUBBORN:
        return min(kind.breaking_points, MOST_SHOUTS * config.stubborn_points)
    return kind.breaking_points


@compiled
def hampering(state: State, config: Config, seat: int, curse: int, turns: float) -> float:
    """What it is worth to me that a curse takes dice from a seat for some turns."""
    return worth(state, config, seat, -LOST_DIE * config.curses[curse].dice_lost * turns)


@compiled
def slip_gain(state: State, config: Config, seat: int, curse: int) -> float:
    if is_permanent(config, curse):
        return gain(state, config, seat, -penalty(state, config, seat, curse))
    return gain(state, config, state.casters[curse], at_stake(config, curse))


@compiled
def owed_to(state: State, config: Config, seat: int) -> float:
    """The points that a seat's active curses are likely to bring."""
    points, rounds = 0.0, rounds_left(state, config)
    for victim in range(config.num_players):
        for index in range(state.num_suffered[victim]):
            curse = curse_on(state, victim, index)
            if not is_permanent(config, curse) and state.casters[curse] == seat:
                slips = slip_chance(state, config, victim, curse) * rounds
                share = 1 / (config.num_players - 1) if config.curses[curse].hits_all else 1.0
                paid = in_time(config, curse, slips / share) * share
                points += paid * at_stake(config, curse)
    return points


@compiled
def num_held(state: State, config: Config, seat: int, effect: int) -> int:
    count = 0
    for kind in range(config.num_artifact_kinds):
        if config.artifacts[kind].effect == effect:
            count += state.artifacts.hands[seat, kind]
    return count


@compiled
def unseen_share(state: State, config: Config, effects: int) -> float:
    """The share of some effects, one bit each, among the artifacts that I have not seen."""
    deck, matching = state.artifacts, 0
    for kind in range(config.num_artifact_kinds):
        left = config.artifacts[kind].copies - deck.discards[kind] - deck.hands[state.player, kind]
        matching += left * (effects >> config.artifacts[kind].effect & 1)
    unseen = config.num_artifacts - deck.num_discards - deck.hand_sizes[state.player]
    return matching / max(1, unseen)


@compiled
def artifact_action(state: State, config: Config, effect: int) -> int:
    """Playing an artifact of mine with this effect. There must be one."""
    kind = 0
    while config.artifacts[kind].effect != effect or not state.artifacts.hands[state.player, kind]:
        kind += 1
    return action_of(config, Move.ARTIFACT, kind)
