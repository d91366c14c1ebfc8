"""Rules of thumb for Vudù. All values are in points of my own.

A turn has two halves. While dice are left, it compares the best way to spend them with the odds
of each reroll. Then it plays the artifacts that aim at the table, and ends the turn.
"""

from vexzoo.agents.rules_of_thumb import register
from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.memory import float_scratch, int_scratch
from vexzoo.envs.core.moves import Offers, action_of, decode
from vexzoo.envs.core.records import NOTHING, Floats, Ints
from vexzoo.envs.core.seats import places_from, seat_after
from vexzoo.envs.vudu.actions import Move, may_aim_at, may_pay
from vexzoo.envs.vudu.curses import is_permanent, may_lift, penalty, share_a_body_part, slip_chance
from vexzoo.envs.vudu.dealing import can_draw
from vexzoo.envs.vudu.dice import (
    covers,
    faces_in,
    is_lowest,
    lacking,
    one,
    pick_size,
    picked,
    repeats,
    still_needed,
)
from vexzoo.envs.vudu.odds import Reach, chance_of, shape_of
from vexzoo.envs.vudu.previews import HAND_LIST, list_hand
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, Breaking, Config, Effect, Phase, State

PACE = 1.45  # the points that the leader makes in a round
BREAKS = 1.2  # how much breaking points count, when they come in time
HALF_IN_TIME = 0.6  # the expected slips at which half of that comes
CONTAGION = 1.74  # ... times this for a curse that may pass on
STUBBORNNESS = 0.85  # ... or this for one whose victim picks the price
WIN = 4.92  # what reaching the goal adds
LAST_CURSE = 0.47  # the cost of casting a curse, divided by the number in hand
FIRST_CURSE = 2.17  # a drawn curse, with none in hand
FULL_HAND = 0.8  # ... divided by 1 + this for each one in hand
ARTIFACT = 0.56  # a drawn artifact
GOOD_ARTIFACT = 0.79  # ... and this more if it steals or changes dice
TURNING = 1.32  # the cost of using up an artifact that turns a die
FREE_REROLL = 0.52  # ... or one that rolls again
LUCKY_HIT = 0.46  # how much the chance counts that a reroll hits a curse it does not aim at
LATER_HIT = 0.15  # ... or that further rerolls could
SWITCHING = 0.74  # the share of the aimed value that such a hit gives up
RIVAL = 0.44  # the cost of one point to each of my rivals
LEADER = 1.51  # ... and this more near the goal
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

_SPARE = 0.01  # breaks ties
_USELESS = -1e9


@compiled
def _most_points(state: State, config: Config) -> int:
    most = 0
    for seat in range(config.num_players):
        most = max(most, int(state.points[seat]))
    return most


@compiled
def _rounds_left(state: State, config: Config) -> float:
    return float(max(1, config.goal - _most_points(state, config))) / PACE


@compiled
def _gain(state: State, config: Config, seat: int, points: int) -> float:
    """What it is worth to me that a seat scores."""
    wins = WIN * int(state.points[seat] + points >= config.goal)
    if seat == state.player:
        return points + wins
    share = state.points[seat] / config.goal
    return -points * (RIVAL + LEADER * share * share) / (config.num_players - 1) - wins


@compiled
def _in_time(config: Config, curse: int, slips: float) -> float:
    """How many times its breaking points a curse pays, if it could slip so often before the end."""
    times = BREAKS * slips / (HALF_IN_TIME + slips)
    if config.curses[curse].breaking == Breaking.CONTAGIOUS:
        return times * CONTAGION
    return times * STUBBORNNESS if config.curses[curse].breaking == Breaking.STUBBORN else times


@compiled
def _slip_gain(state: State, config: Config, seat: int, curse: int) -> float:
    if is_permanent(config, curse):
        return _gain(state, config, seat, -penalty(state, config, seat, curse))
    return _gain(state, config, state.casters[curse], config.curses[curse].breaking_points)


@compiled
def _held(state: State, config: Config, seat: int, effect: int) -> int:
    count = 0
    for kind in range(config.num_artifact_kinds):
        if config.artifacts[kind].effect == effect:
            count += state.artifacts.hands[seat, kind]
    return count


@compiled
def _unseen_share(state: State, config: Config, effects: int) -> float:
    """The share of some effects, one bit each, among the artifacts that I have not seen."""
    deck, matching = state.artifacts, 0
    for kind in range(config.num_artifact_kinds):
        left = config.artifacts[kind].copies - deck.discards[kind] - deck.hands[state.player, kind]
        matching += left * (effects >> config.artifacts[kind].effect & 1)
    unseen = config.num_artifacts - deck.num_discards - deck.hand_sizes[state.player]
    return matching / max(1, unseen)


_GOOD_EFFECTS = 1 << Effect.STEAL | 1 << Effect.TURN_DIE | 1 << Effect.REROLL
_CANCELLING = 1 << Effect.CANCEL


@compiled
def _draw_values(state: State, config: Config, curses_in_hand: int) -> tuple[float, float]:
    curse = FIRST_CURSE / (1 + FULL_HAND * curses_in_hand)
    artifact = ARTIFACT + GOOD_ARTIFACT * _unseen_share(state, config, _GOOD_EFFECTS)
    return curse * int(can_draw(state.curses)), artifact * int(can_draw(state.artifacts))


@compiled
def _appraise(state: State, config: Config, hand: Ints, worths: Floats) -> None:
    """List my curses, and what casting each would bring. `worths[0]` is a draw's worth."""
    seat, rounds, clumsiness = state.turn, _rounds_left(state, config), 0.0
    list_hand(state, config, seat, hand)
    worths[0] = max(_draw_values(state, config, hand[0]))
    for places in range(1, config.num_players):
        clumsiness = max(clumsiness, config.clumsiness[seat_after(config, seat, places)])
    needed = config.goal - state.points[seat] - _held(state, config, seat, Effect.STEAL)
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        slips = kind.slip_chance * clumsiness * rounds
        slips *= config.num_players - 1 if kind.hits_all else 1
        worths[held] = kind.casting_points + WIN * int(kind.casting_points >= needed)
        worths[held] += kind.breaking_points * _in_time(config, hand[held], slips)
        worths[held] = max(_SPARE, worths[held] - LAST_CURSE / hand[0])


@compiled
def _spending(
    config: Config, hand: Ints, worths: Floats, handful: int, dice: int, turns: int
) -> tuple[float, int]:
    """The most that some dice bring if `turns` can be turned, and the curse to cast first."""
    best, first = worths[0] * (dice // DRAW_PRICE), NOTHING
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        short, left = lacking(handful, kind.ingredients), dice - kind.num_ingredients
        if short > turns or left < 0:
            continue
        rest = worths[0] * (left // DRAW_PRICE)
        for other in range(1, hand[0] + 1 if short == 0 else 0):
            second = config.curses[hand[other]].ingredients
            if other != held and covers(handful - kind.ingredients, second):
                rest = max(rest, worths[other] - _SPARE * int(worths[other] > worths[held]))
        if worths[held] - TURNING * short + rest > best:
            best, first = worths[held] - TURNING * short + rest, hand[held]
    return best, first


@compiled
def _keeping(
    state: State, config: Config, hand: Ints, worths: Floats, kept: int, free: bool, turns: int
) -> float:
    """The value of a reroll that aims at the best curse that can use all the kept dice."""
    dice = state.num_dice - int(not free)
    rolled, handful, draw = dice - pick_size(kept), picked(state, kept), worths[0]
    if not _serves_a_curse(config, hand, handful):
        return _USELESS
    aimed, hits, hit_value, aimed_hits, aimed_hit_value = _USELESS, 0.0, 0.0, 0.0, 0.0
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        shape = shape_of(still_needed(handful, kind.ingredients))
        at_once = chance_of(shape, rolled, Reach.AT_ONCE.value)
        in_the_end = at_once if free else chance_of(shape, rolled, Reach.IN_THE_END.value)
        done = worths[held] + draw * ((dice - kind.num_ingredients) // DRAW_PRICE)
        hit = LUCKY_HIT * at_once + LATER_HIT * (in_the_end - at_once)
        hits, hit_value = hits + hit, hit_value + hit * done
        value = at_once * done + (1 - at_once) * draw * (dice // DRAW_PRICE)  # if I stop then
        if not free:
            missed = draw * (min(dice, kind.num_ingredients) // DRAW_PRICE)
            persisting = missed + in_the_end * (worths[held] - missed)
            persisting += draw * chance_of(shape, rolled, Reach.WITH_A_DRAW.value)
            nearly = chance_of(shape, rolled, Reach.ALL_BUT_ONE.value) - in_the_end
            persisting += int(turns > 0) * nearly * max(0.0, worths[held] - TURNING - missed)
            value = max(value, persisting)
        if value > aimed and covers(kind.ingredients, handful):
            aimed, aimed_hits, aimed_hit_value = value, hit, hit * done
    return aimed + max(0.0, hit_value - aimed_hit_value - SWITCHING * aimed * (hits - aimed_hits))


@compiled
def _best_reroll(
    state: State, config: Config, hand: Ints, worths: Floats, free: bool, turns: int
) -> tuple[float, int]:
    best, best_kept, repeated = _USELESS, 0, repeats(state)
    for kept in range(1 << state.num_dice):
        if is_lowest(kept, repeated) and pick_size(kept) < state.num_dice - int(not free):
            value = _keeping(state, config, hand, worths, kept, free, turns)
            if value > best:
                best, best_kept = value, kept
    return best, best_kept


@compiled
def _serves_a_curse(config: Config, hand: Ints, handful: int) -> bool:
    for held in range(1, hand[0] + 1):
        if covers(config.curses[hand[held]].ingredients, handful):
            return True
    return False


@compiled
def _artifact_action(state: State, config: Config, effect: int) -> int:
    """Playing an artifact of mine with this effect. There must be one."""
    kind = 0
    while config.artifacts[kind].effect != effect or not state.artifacts.hands[state.player, kind]:
        kind += 1
    return action_of(config, Move.ARTIFACT, kind)


@compiled
def _best_payment(
    state: State, config: Config, hand: Ints, worths: Floats, turns: int
) -> tuple[float, int]:
    """The pair of dice that is missed least. Unlike faces are the likelier to fit a new curse."""
    best, best_index, repeated = _USELESS, 0, repeats(state)
    for index in range(config.num_pairs):
        if may_pay(state, config.pairs[index], repeated):
            left = state.handful - picked(state, config.pairs[index])
            value, _ = _spending(config, hand, worths, left, state.num_dice - DRAW_PRICE, turns)
            value += worths[0] + _SPARE * faces_in(left) + _SPARE
            if value > best:
                best, best_index = value, index
    return best, best_index


@compiled
def _use_dice(state: State, config: Config, hand: Ints, worths: Floats) -> int:
    """The next action with the dice; NOTHING if they are of no more use."""
    turns = _held(state, config, state.player, Effect.TURN_DIE)
    best, curse = _spending(config, hand, worths, state.handful, state.num_dice, turns)
    action = NOTHING
    if state.phase == Phase.ROLL:
        value, kept = _best_reroll(state, config, hand, worths, False, turns)
        if value > best:
            best, action = value, action_of(config, Move.REROLL, kept)
    if _held(state, config, state.player, Effect.REROLL) > 0:
        value, _ = _best_reroll(state, config, hand, worths, True, turns)
        if value - FREE_REROLL > best:
            return _artifact_action(state, config, Effect.REROLL)
    if action != NOTHING:
        return action
    # Dice that the cast leaves over are spent first: the new card may be better still.
    value, pair = _best_payment(state, config, hand, worths, turns)
    if worths[0] > 0 and value >= best:
        for_curse, for_artifact = _draw_values(state, config, hand[0] - int(curse != NOTHING))
        move = Move.DRAW_CURSE.value if for_curse >= for_artifact else Move.DRAW_ARTIFACT.value
        return action_of(config, move, pair)
    if curse == NOTHING:
        return NOTHING
    if covers(state.handful, config.curses[curse].ingredients):
        return action_of(config, Move.CAST, curse)
    return _artifact_action(state, config, Effect.TURN_DIE)


@compiled
def _as_victim(state: State, config: Config, seat: int) -> float:
    curse, rounds = state.curse, _rounds_left(state, config)
    kind = config.curses[curse]
    slips = slip_chance(state, config, seat, curse) * rounds
    value = _in_time(config, curse, slips) * kind.breaking_points
    for place in range(state.num_suffered[seat]):
        older = state.suffered[seat, place]
        if share_a_body_part(config, curse, older):
            more = config.curses[older].slip_chance * config.clumsiness[seat] * config.crowding
            value += CROWDING * more * rounds * _slip_gain(state, config, seat, older)
    value += _gain(state, config, state.player, kind.casting_points)
    cannot_cancel = 1.0
    for _ in range(state.artifacts.hand_sizes[seat]):
        cannot_cancel *= 1 - _unseen_share(state, config, _CANCELLING)
    return value * (1 - CANCELS * (1 - cannot_cancel))


@compiled
def _testing(state: State, config: Config, seat: int) -> float:
    value = 0.0
    for place in range(state.num_suffered[seat]):
        curse = state.suffered[seat, place]
        value += slip_chance(state, config, seat, curse) * _slip_gain(state, config, seat, curse)
    return value


@compiled
def _lifting(state: State, config: Config, curse: int) -> float:
    slips = slip_chance(state, config, state.player, curse) * _rounds_left(state, config)
    return -_in_time(config, curse, slips) * _slip_gain(state, config, state.player, curse)


@compiled
def _taking_target(state: State, config: Config) -> float:
    """While I hold the Target, my contagious curses end when they slip, as do those on me."""
    value = 0.0
    for seat in range(config.num_players):
        for place in range(state.num_suffered[seat]):
            curse = state.suffered[seat, place]
            if config.curses[curse].breaking == Breaking.CONTAGIOUS:
                caster = state.casters[curse]
                ends_now = state.target == seat or state.target == caster
                ends_then = state.player == seat or state.player == caster
                stake = slip_chance(state, config, seat, curse) * _slip_gain(
                    state, config, seat, curse
                )
                value += (int(ends_now) - int(ends_then)) * stake
    return value


@compiled
def _playing(state: State, config: Config, effect: int) -> float:
    """What an artifact that leaves the dice alone brings now, beyond keeping it."""
    seat, best = state.player, _USELESS
    if effect == Effect.STEAL:
        mine = state.points[seat] + _held(state, config, seat, Effect.STEAL)
        most = max(mine, _most_points(state, config))
        return 1.0 if most >= STEAL_FROM * config.goal else _USELESS
    if effect == Effect.TEST:
        for other in range(config.num_players):
            if other != seat and may_aim_at(state, config, Phase.TEST, other):
                best = max(best, _testing(state, config, other) - WORTH_TESTING)
    elif effect == Effect.LIFT:
        for place in range(state.num_suffered[seat]):
            if may_lift(config, state.suffered[seat, place]):
                best = max(
                    best, _lifting(state, config, state.suffered[seat, place]) - WORTH_LIFTING
                )
    elif effect == Effect.TAKE_TARGET:
        best = _taking_target(state, config) - _SPARE
    elif effect == Effect.CANCEL:
        kind = config.curses[state.curse]
        slips = slip_chance(state, config, seat, state.curse) * _rounds_left(state, config)
        later = _in_time(config, state.curse, slips) * _gain(state, config, state.turn, 1)
        best = -_gain(state, config, state.turn, kind.casting_points) - WORTH_CANCELLING
        best -= later * kind.breaking_points
    return best


@compiled
def _shouting_no(state: State, config: Config) -> float:
    """The points that "NO!" withholds from the caster, less what later slips will pay."""
    curse, price = state.curse, config.stubborn_points
    points = config.curses[curse].breaking_points
    needed = config.goal - state.points[state.casters[curse]]
    if max(price, points) >= needed:
        return float(points - price)
    slips = slip_chance(state, config, state.player, curse) * _rounds_left(state, config)
    later = 0.0 if _held(state, config, state.player, Effect.LIFT) else SLIPS_AGAIN * slips * price
    return points - price - min(float(points), later)


@compiled
def _aiming_at(state: State, config: Config, seat: int) -> float:
    if state.phase == Phase.VICTIM:
        return _as_victim(state, config, seat)
    if state.phase == Phase.TEST:
        return _testing(state, config, seat)
    return state.points[seat] + _owed_to(state, config, seat)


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
    return _lifting(state, config, index) if state.phase == Phase.LIFT else _USELESS


@compiled
def _best_turned_die(
    state: State, config: Config, hand: Ints, worths: Floats, offers: Offers
) -> int:
    best, best_value, turns = (
        offers[1],
        _USELESS,
        _held(state, config, state.player, Effect.TURN_DIE),
    )
    for place in range(1, offers[0] + 1):
        _, index = decode(config, offers[place])
        turned = state.handful - one(state.dice[index // FACES]) + one(index % FACES)
        value, _ = _spending(config, hand, worths, turned, state.num_dice, turns)
        if value > best_value:
            best, best_value = offers[place], value
    return best


@compiled
def _choose_for_dice(state: State, config: Config, offers: Offers) -> int:
    hand, worths = int_scratch(HAND_LIST), float_scratch(HAND_LIST)
    _appraise(state, config, hand, worths)
    if state.phase == Phase.TURN_DIE:
        return _best_turned_die(state, config, hand, worths, offers)
    if state.phase == Phase.REROLL:
        return action_of(config, Move.REROLL, _best_reroll(state, config, hand, worths, True, 0)[1])
    return _use_dice(state, config, hand, worths)


@compiled
def _thefts_win(state: State, config: Config) -> bool:
    loot = -state.points[state.player]
    for seat in range(config.num_players):
        loot += state.points[seat]
    return (
        state.points[state.player] + min(loot, _held(state, config, state.player, Effect.STEAL))
        >= config.goal
    )


@compiled
def choose(state: State, config: Config, offers: Offers) -> int:
    spends = state.phase == Phase.ROLL or state.phase == Phase.SPEND
    if spends and _thefts_win(state, config):
        return _artifact_action(state, config, Effect.STEAL)
    if spends or state.phase == Phase.REROLL or state.phase == Phase.TURN_DIE:
        action = _choose_for_dice(state, config, offers) if state.num_dice > 0 else NOTHING
        if action != NOTHING:
            return action
    best, best_value = offers[1], _USELESS
    for place in range(1, offers[0] + 1):
        move, index = decode(config, offers[place])
        value = _value_of(state, config, move, index)
        if value > best_value:
            best, best_value = offers[place], value
    return best


@compiled
def _owed_to(state: State, config: Config, seat: int) -> float:
    """The points that a seat's active curses are likely to bring."""
    points, rounds = 0.0, _rounds_left(state, config)
    for victim in range(config.num_players):
        for place in range(state.num_suffered[victim]):
            curse = state.suffered[victim, place]
            if not is_permanent(config, curse) and state.casters[curse] == seat:
                slips = slip_chance(state, config, victim, curse) * rounds
                share = 1 / (config.num_players - 1) if config.curses[curse].hits_all else 1.0
                paid = _in_time(config, curse, slips / share) * share
                points += paid * config.curses[curse].breaking_points
    return points


@compiled
def _promise_of_dice(state: State, config: Config) -> float:
    hand, worths = int_scratch(HAND_LIST), float_scratch(HAND_LIST)
    _appraise(state, config, hand, worths)
    turns = _held(state, config, state.turn, Effect.TURN_DIE) + int(state.phase == Phase.TURN_DIE)
    best, _ = _spending(config, hand, worths, state.handful, state.num_dice, turns)
    if state.phase == Phase.ROLL or state.phase == Phase.REROLL:
        free = state.phase == Phase.REROLL
        best = max(best, _best_reroll(state, config, hand, worths, free, turns)[0])
    return best


@compiled
def _points_under_way(state: State, config: Config) -> float:
    """What the card in play is about to bring the seat whose turn it is."""
    if state.phase != Phase.VICTIM and state.phase != Phase.CANCEL:
        return float(int(state.phase == Phase.STEAL))
    kind = config.curses[state.curse]
    later = _in_time(config, state.curse, kind.slip_chance * _rounds_left(state, config))
    return kind.casting_points + OWED * later * kind.breaking_points


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    sharpness = SHARPNESS + SHARPENING * (_most_points(state, config) / config.goal) ** 2
    for seat in range(config.num_players):
        thefts = _held(state, config, seat, Effect.STEAL)
        points = state.points[seat] + OWED * _owed_to(state, config, seat)
        points += HAND * float(state.curses.hand_sizes[seat]) ** 0.5
        points += THEFT * thefts + TOOL * (state.artifacts.hand_sizes[seat] - thefts)
        waits = places_from(config, seat_after(config, state.turn), seat)
        points -= WAITING * waits / config.num_players
        if seat == state.turn:
            points += DICE * _promise_of_dice(state, config) + _points_under_way(state, config)
        strengths[seat] = sharpness * points


register(State, 1, choose, estimate)
