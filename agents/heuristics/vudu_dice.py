"""How Vudù's heuristic uses its dice: the best way to spend them, or else the best reroll."""

from vexzoo.agents.heuristics.vudu_values import (
    TIE_BREAK,
    USELESS,
    WIN,
    artifact_action,
    at_stake,
    in_time,
    num_held,
    rounds_left,
    unseen_share,
)
from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Ints,
    LegalActions,
    action_of,
    compiled,
    decode,
    float_scratch,
    int_scratch,
    seat_after,
)
from vexzoo.envs.vudu.actions import Move
from vexzoo.envs.vudu.chances import Reach, chance_of, shape_of
from vexzoo.envs.vudu.curse_sets import CURSE_LIST, list_curses
from vexzoo.envs.vudu.dealing import can_draw
from vexzoo.envs.vudu.dice import (
    KEEPS,
    PAIRS,
    PAYMENTS,
    covers,
    faces_in,
    lacking,
    one,
    pick_size,
    picked,
    still_needed,
)
from vexzoo.envs.vudu.state import DRAW_PRICE, FACES, Config, Effect, Phase, State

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

_GOOD_EFFECTS = 1 << Effect.STEAL | 1 << Effect.TURN_DIE | 1 << Effect.REROLL


@compiled
def _draw_values(state: State, config: Config, curses_in_hand: int) -> tuple[float, float]:
    curse = FIRST_CURSE / (1 + FULL_HAND * curses_in_hand)
    artifact = ARTIFACT + GOOD_ARTIFACT * unseen_share(state, config, _GOOD_EFFECTS)
    return curse * int(can_draw(state.curses)), artifact * int(can_draw(state.artifacts))


@compiled
def _appraise(state: State, config: Config, hand: Ints, values: Floats) -> None:
    """List my curses, and what casting each would bring. `values[0]` is a draw's worth."""
    seat, rounds, clumsiness = state.turn, rounds_left(state, config), 0.0
    list_curses(hand, state.curses.hands[seat])
    values[0] = max(_draw_values(state, config, hand[0]))
    for distance in range(1, config.num_players):
        clumsiness = max(clumsiness, config.clumsiness[seat_after(config, seat, distance)])
    needed = config.goal - state.points[seat] - num_held(state, config, seat, Effect.STEAL)
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        slips = kind.slip_chance * clumsiness * rounds
        slips *= config.num_players - 1 if kind.hits_all else 1
        values[held] = kind.casting_points + WIN * int(kind.casting_points >= needed)
        values[held] += at_stake(config, hand[held]) * in_time(config, hand[held], slips)
        values[held] = max(TIE_BREAK, values[held] - LAST_CURSE / hand[0])


@compiled
def _spending(
    config: Config, hand: Ints, values: Floats, handful: int, dice: int, turns: int
) -> tuple[float, int]:
    """The most that some dice bring if `turns` can be turned, and the curse to cast first."""
    best, first = values[0] * (dice // DRAW_PRICE), NOTHING
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        short, left = lacking(handful, kind.ingredients), dice - kind.num_ingredients
        if short > turns or left < 0:
            continue
        rest = values[0] * (left // DRAW_PRICE)
        for other in range(1, hand[0] + 1 if short == 0 else 0):
            second = config.curses[hand[other]].ingredients
            if other != held and covers(handful - kind.ingredients, second):
                rest = max(rest, values[other] - TIE_BREAK * int(values[other] > values[held]))
        if values[held] - TURNING * short + rest > best:
            best, first = values[held] - TURNING * short + rest, hand[held]
    return best, first


@compiled
def _serves_a_curse(config: Config, hand: Ints, handful: int) -> bool:
    for held in range(1, hand[0] + 1):
        if covers(config.curses[hand[held]].ingredients, handful):
            return True
    return False


@compiled
def _keeping(
    state: State, config: Config, hand: Ints, values: Floats, kept: int, free: bool, turns: int
) -> float:
    """The value of a reroll that aims at the best curse that can use all the kept dice."""
    dice = state.num_dice - int(not free)
    rolled, handful, draw = dice - pick_size(kept), picked(state, kept), values[0]
    if not _serves_a_curse(config, hand, handful):
        return USELESS
    aimed, hits, hit_value, aimed_hits, aimed_hit_value = USELESS, 0.0, 0.0, 0.0, 0.0
    for held in range(1, hand[0] + 1):
        kind = config.curses[hand[held]]
        shape = shape_of(still_needed(handful, kind.ingredients))
        at_once = chance_of(shape, rolled, Reach.AT_ONCE.value)
        in_the_end = at_once if free else chance_of(shape, rolled, Reach.IN_THE_END.value)
        done = values[held] + draw * ((dice - kind.num_ingredients) // DRAW_PRICE)
        hit = LUCKY_HIT * at_once + LATER_HIT * (in_the_end - at_once)
        hits, hit_value = hits + hit, hit_value + hit * done
        value = at_once * done + (1 - at_once) * draw * (dice // DRAW_PRICE)  # if I stop then
        if not free:
            missed = draw * (min(dice, kind.num_ingredients) // DRAW_PRICE)
            persisting = missed + in_the_end * (values[held] - missed)
            persisting += draw * chance_of(shape, rolled, Reach.WITH_A_DRAW.value)
            nearly = chance_of(shape, rolled, Reach.ALL_BUT_ONE.value) - in_the_end
            persisting += int(turns > 0) * nearly * max(0.0, values[held] - TURNING - missed)
            value = max(value, persisting)
        if value > aimed and covers(kind.ingredients, handful):
            aimed, aimed_hits, aimed_hit_value = value, hit, hit * done
    return aimed + max(0.0, hit_value - aimed_hit_value - SWITCHING * aimed * (hits - aimed_hits))


@compiled
def _best_reroll(
    state: State, config: Config, hand: Ints, values: Floats, free: bool, turns: int
) -> tuple[float, int]:
    best, best_kept, keeps = USELESS, 0, KEEPS[state.pattern]
    for index in range(1, keeps[0] + 1):
        kept = int(keeps[index])
        if pick_size(kept) < state.num_dice - int(not free):
            value = _keeping(state, config, hand, values, kept, free, turns)
            if value > best:
                best, best_kept = value, kept
    return best, best_kept


@compiled
def _best_payment(
    state: State, config: Config, hand: Ints, values: Floats, turns: int
) -> tuple[float, int]:
    """The pair of dice that is missed least. Unlike faces are the likelier to fit a new curse."""
    best, best_index, pairs = USELESS, 0, PAYMENTS[state.pattern]
    for index in range(1, pairs[0] + 1):
        left = state.handful - picked(state, PAIRS[pairs[index]])
        value, _ = _spending(config, hand, values, left, state.num_dice - DRAW_PRICE, turns)
        value += values[0] + TIE_BREAK * faces_in(left) + TIE_BREAK
        if value > best:
            best, best_index = value, int(pairs[index])
    return best, best_index


@compiled
def _use_dice(state: State, config: Config, hand: Ints, values: Floats) -> int:
    """The next action with the dice; NOTHING if they are of no more use."""
    turns = num_held(state, config, state.player, Effect.TURN_DIE)
    best, curse = _spending(config, hand, values, state.handful, state.num_dice, turns)
    action = NOTHING
    if state.phase == Phase.ROLL:
        value, kept = _best_reroll(state, config, hand, values, False, turns)
        if value > best:
            best, action = value, action_of(config, Move.REROLL, kept)
    if num_held(state, config, state.player, Effect.REROLL) > 0:
        value, _ = _best_reroll(state, config, hand, values, True, turns)
        if value - FREE_REROLL > best:
            return artifact_action(state, config, Effect.REROLL)
    if action != NOTHING:
        return action
    # Dice that the cast leaves over are spent first: the new card may be better still.
    value, pair = _best_payment(state, config, hand, values, turns)
    if values[0] > 0 and value >= best:
        for_curse, for_artifact = _draw_values(state, config, hand[0] - int(curse != NOTHING))
        move = Move.DRAW_CURSE.value if for_curse >= for_artifact else Move.DRAW_ARTIFACT.value
        return action_of(config, move, pair)
    if curse == NOTHING:
        return NOTHING
    if covers(state.handful, config.curses[curse].ingredients):
        return action_of(config, Move.CAST, curse)
    return artifact_action(state, config, Effect.TURN_DIE)


@compiled
def _best_turned_die(
    state: State, config: Config, hand: Ints, values: Floats, legal_actions: LegalActions
) -> int:
    best, best_value, turns = (
        legal_actions[1],
        USELESS,
        num_held(state, config, state.player, Effect.TURN_DIE),
    )
    for entry in range(1, legal_actions[0] + 1):
        _, index = decode(config, legal_actions[entry])
        turned = state.handful - one(state.dice[index // FACES]) + one(index % FACES)
        value, _ = _spending(config, hand, values, turned, state.num_dice, turns)
        if value > best_value:
            best, best_value = legal_actions[entry], value
    return best


@compiled
def choose_for_dice(state: State, config: Config, legal_actions: LegalActions) -> int:
    hand, values = int_scratch(CURSE_LIST), float_scratch(CURSE_LIST)
    _appraise(state, config, hand, values)
    if state.phase == Phase.TURN_DIE:
        return _best_turned_die(state, config, hand, values, legal_actions)
    if state.phase == Phase.REROLL:
        return action_of(config, Move.REROLL, _best_reroll(state, config, hand, values, True, 0)[1])
    return _use_dice(state, config, hand, values)


@compiled
def promise_of_dice(state: State, config: Config) -> float:
    hand, values = int_scratch(CURSE_LIST), float_scratch(CURSE_LIST)
    _appraise(state, config, hand, values)
    turns = num_held(state, config, state.turn, Effect.TURN_DIE) + int(
        state.phase == Phase.TURN_DIE
    )
    best, _ = _spending(config, hand, values, state.handful, state.num_dice, turns)
    if state.phase == Phase.ROLL or state.phase == Phase.REROLL:
        free = state.phase == Phase.REROLL
        best = max(best, _best_reroll(state, config, hand, values, free, turns)[0])
    return best
