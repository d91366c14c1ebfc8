"""Rules of thumb for Havic.

Each card is valued with its best target, and the turn's units go to the cards that are worth most
together. Then comes the attack that does best against the blocks that the heuristic itself would
make.
"""

from vexzoo.agents.heuristics.havic_cards import best_aim, cost_of, play_value, wins_now
from vexzoo.agents.heuristics.havic_fights import (
    WIN,
    able_to_attack,
    attackers_of,
    blockers_in,
    everyone_in,
    plan_attack,
    plan_blocks,
    sure_damage,
    unwhacked,
    victims,
)
from vexzoo.agents.heuristics.havic_weights import weights_of
from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Heuristic,
    Ints,
    LegalActions,
    action_of,
    compiled,
    copy_of,
    decode,
    float_scratch,
    includes,
    int_scratch,
    is_running,
    list_legal_actions,
    only,
)
from vexzoo.envs.havic.actions import Move, card_named
from vexzoo.envs.havic.board import (
    count_of,
    damage_of,
    damage_to_assign,
    first_alike,
    first_of,
    ready,
)
from vexzoo.envs.havic.rules import step
from vexzoo.envs.havic.state import (
    DECK_SIZE,
    MAX_KINDS,
    RESOURCES,
    SEATS,
    Config,
    Family,
    Phase,
    Side,
    State,
)

MOST_PLAYS = 24  # that are weighed together
MOST_LEGAL = 2 + 2 * MAX_KINDS + 2 * DECK_SIZE  # the length of any list of legal actions
SANITY_IN_RESERVE = 1  # blocking as if this much were already lost
ODDS_WON = 8  # the estimate's log-odds when the turn ends the game


@compiled
def choose(state: State, config: Config, legal_actions: LegalActions) -> int:
    own, enemy = state.sides[state.player], state.sides[1 - state.player]
    if state.phase == Phase.PROPERTY:
        return action_of(config, Move.DROP, int(_need(config, own, 1) > _need(config, own, 0)))
    if state.phase == Phase.TARGET:
        return best_aim(config, config.cards[state.card], state.picks, own, enemy)[0]
    if state.phase == Phase.BLOCK:
        return _pick_from(config, own, _next_blockers(config, own, enemy, state.focus), Move.BLOCK)
    if state.phase == Phase.ORDER:
        return _next_hit(state, config, enemy, legal_actions)
    if state.phase == Phase.MAIN:
        action = _best_play(config, own, enemy, legal_actions)
        if action != NOTHING:
            return action
    attackers = plan_attack(config, own, enemy)[0] if able_to_attack(own) else 0
    return _pick_from(config, own, attackers, Move.ATTACK)


@compiled
def _pick_from(config: Config, side: Side, group: int, move: int) -> int:
    for slot in range(side.num_peons):
        if includes(group, slot):
            return action_of(config, move, first_alike(side, slot))
    return action_of(config, Move.PASS)


@compiled
def _need(config: Config, own: Side, resource: int) -> float:
    """How much nearer one more of a property brings the hand to being played."""
    need = 1.0 / (1 + own.in_play[resource])
    for kind in range(RESOURCES, config.num_kinds):
        cost = config.cards[kind].cost
        if own.hand[kind] > 0 and cost[resource] > own.in_play[resource]:
            lacking = max(0, cost[0] - own.in_play[0]) + max(0, cost[1] - own.in_play[1])
            is_peon = kind < first_of(config, Family.EFFECT)
            need += (2.0 if is_peon else 1.0) / (lacking * lacking)
    return need


@compiled
def _next_blockers(config: Config, own: Side, enemy: Side, focus: int) -> int:
    """Plan the blocks from this attacker on, and return its blockers that are not named yet."""
    attackers, free, named, blocked = attackers_of(enemy), unwhacked(own), 0, 0
    for slot in range(own.num_peons):
        blocking = own.peons[slot].blocking
        if blocking == focus + 1:
            named |= only(slot)
        elif blocking:
            free, blocked = free & ~only(slot), blocked | only(blocking - 1)
    sanity = own.sanity
    for slot in range(focus):
        if includes(attackers & ~blocked, slot):
            sanity -= damage_of(config, enemy.peons[slot])
    attackers &= -only(focus)
    spare = sanity - 1 - sure_damage(config, enemy, attackers, own, free)
    reserve = max(0, min(spare, SANITY_IN_RESERVE, enemy.hand_size))
    plan = int_scratch(DECK_SIZE)
    plan_blocks(config, enemy, attackers, own, free, sanity - reserve, plan)
    planned = blockers_in(plan, own, focus)
    # No plan has more than two, and like peons may have been named in another's place.
    if named == 0:
        return planned
    return 0 if named & named - 1 else planned & planned - 1 & ~named


@compiled
def _next_hit(state: State, config: Config, enemy: Side, legal_actions: LegalActions) -> int:
    waiting = 0
    for slot in range(enemy.num_peons):
        peon = enemy.peons[slot]
        waiting |= int(peon.blocking == state.focus + 1 and peon.assigned == 0) << slot
    group = victims(config, damage_to_assign(state, config), enemy, waiting)[0]
    return _pick_from(config, enemy, group, Move.HIT) if group else legal_actions[1]


@compiled
def _best_play(config: Config, own: Side, enemy: Side, legal_actions: LegalActions) -> int:
    """The next card to play or use, or `NOTHING` when it is time to attack."""
    if sure_damage(config, own, able_to_attack(own), enemy, unwhacked(enemy)) >= enemy.sanity:
        return NOTHING
    actions, values, plays = int_scratch(MOST_PLAYS), float_scratch(MOST_PLAYS), 0
    for entry in range(1, legal_actions[0] + 1):
        move, index = decode(config, legal_actions[entry])
        if move == Move.PASS or move == Move.ATTACK:
            continue
        kind = card_named(config, move, index)
        value = play_value(config, own, enemy, move, kind)
        if value > WIN / 2:
            return legal_actions[entry]
        for _ in range(min(own.hand[kind], 3) if move == Move.RECRUIT else 1):
            if value > 0 and plays < MOST_PLAYS:
                _insert(actions, values, plays, legal_actions[entry], value)
                plays += 1
    best, most = NOTHING, 0.0
    for first in range(plays):
        value = _spending_from(config, own, actions[first:plays], values[first:])
        if value > most:
            best, most = actions[first], value
    return best


@compiled
def _insert(actions: Ints, values: Floats, index: int, action: int, value: float) -> None:
    """Add a play to those before `index`, which are in order of falling value."""
    while index > 0 and values[index - 1] < value:
        actions[index], values[index] = actions[index - 1], values[index - 1]
        index -= 1
    actions[index], values[index] = action, value


@compiled
def _spending_from(config: Config, own: Side, actions: Ints, values: Floats) -> float:
    """What it is worth to make, in order, each of these plays that can still be paid for."""
    alcohol, cigarettes, together = ready(own, 0), ready(own, 1), 0.0
    for entry in range(len(actions)):
        move, index = decode(config, actions[entry])
        cost = cost_of(config, card_named(config, move, index), move == Move.USE)
        if cost[0] <= alcohol and cost[1] <= cigarettes:
            alcohol, cigarettes = alcohol - cost[0], cigarettes - cost[1]
            together += values[entry]
    return together


@compiled
def _standing(config: Config, own: Side, enemy: Side) -> float:
    weights = weights_of(config)
    value = weights.odds_sanity * own.sanity + weights.odds_low_sanity / (own.sanity + 3)
    for slot in range(own.num_peons):
        card = config.cards[own.peons[slot].kind]
        per_damage = weights.odds_damage + weights.odds_stealth_damage * int(card.stealth)
        value += per_damage * card.damage
        value += weights.odds_toughness * card.toughness
    through = sure_damage(config, own, everyone_in(own), enemy, everyone_in(enemy))
    value += weights.odds_pressure * min(1.0, through / enemy.sanity)
    properties, held = own.in_play[0] + own.in_play[1], own.hand[0] + own.hand[1]
    in_play, in_sight = min(5, properties), min(5, properties + held)
    value += weights.odds_property * in_play + weights.odds_property_in_sight * in_sight
    peons = count_of(config, own.hand, Family.PEON)
    others = own.hand_size - held - peons
    value += weights.odds_peon_in_hand * peons + weights.odds_other_in_hand * others
    return value + weights.odds_article * count_of(config, own.in_play, Family.ARTICLE)


@compiled
def _finish_turn(state: State, config: Config) -> None:
    legal_actions = int_scratch(MOST_LEGAL)
    while is_running(state) and state.phase != Phase.PROPERTY.value:
        list_legal_actions(state, config, legal_actions)
        move, index = decode(config, choose(state, config, legal_actions))
        step(state, config, move, index, int_scratch(0))


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    """Finish the turn before judging, since a half-made attack or card says little."""
    weights = weights_of(config)
    settled = copy_of(state)
    _finish_turn(settled, config)
    for seat in range(SEATS):
        own, enemy = settled.sides[seat], settled.sides[1 - seat]
        if not is_running(settled):
            strengths[seat] = ODDS_WON * int(includes(settled.winners, seat))
            continue
        strengths[seat] = _standing(config, own, enemy)
        if seat == settled.player:
            wins = wins_now(config, own, enemy, unwhacked(enemy), 0)
            strengths[seat] += weights.odds_to_move + weights.odds_winning * int(wins)


HEURISTIC = Heuristic(version=1, choose=choose, estimate=estimate, playout_rounds=2)
