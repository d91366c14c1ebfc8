"""Rules of thumb for Havic.

Each card is valued with its best target, and the turn's units go to the cards that are worth most
together. Then comes the attack that does best against the blocks that the heuristic itself would
make. The weights were tuned in games against this heuristic itself.
"""

from vexzoo.agents.heuristics.havic_fights import (
    WIN,
    able_to_attack,
    attackers_of,
    blockers_in,
    harm_of,
    plan_attack,
    plan_blocks,
    sanity_worth,
    sure_damage,
    unwhacked,
    victims,
    worth_of,
)
from vexzoo.agents.rules_of_thumb import register
from vexzoo.envs.core.jit import compiled
from vexzoo.envs.core.memory import copy_of, float_scratch, int_scratch, overwrite
from vexzoo.envs.core.moves import Offers, action_of, decode
from vexzoo.envs.core.records import NOTHING, Floats, Ints
from vexzoo.envs.core.seats import includes, only
from vexzoo.envs.havic.actions import Move, card_named, offer_targets
from vexzoo.envs.havic.board import (
    aims_at,
    can_affect,
    count_of,
    damage_of,
    damage_to_assign,
    first_alike,
    first_of,
    health_of,
    may_attack,
    picks_of,
    ready,
)
from vexzoo.envs.havic.rules import MOST_CHOICES
from vexzoo.envs.havic.state import (
    DAZED,
    DECK_SIZE,
    RESOURCES,
    SEATS,
    Card,
    Config,
    Family,
    Phase,
    Side,
    State,
    Target,
    Verb,
)

MOST_PLAYS = 24  # that are weighed together

RECRUITING = 1.0  # a peon played, against one sent to the hospital
CARD_DRAWN = 2.0
CARD_DISCARDED = 1.5
PEON_RETURNED = 0.5  # of its worth
PEON_WHACKED = 0.25  # of its worth
PROPERTY_DESTROYED = 8.0  # divided by the properties that the opponent has
ARTICLE_DESTROYED = 4.0
ARTICLE_PLAYED = 2.0
RELENTLESS_ARTICLE = 2.0  # more, for each point of damage that it deals
TRICK = 0.8  # how much of what a card adds to this turn's attack counts
FINISHING = 0.7  # for damage that fells a peon only together with another card

# What it is worth to keep an effect for a better moment.
KEEP_DAMAGE = 1.0  # for each point
KEEP_TRICK = 2.0
KEEP_RETURN = 1.5  # for each peon
KEEP_OTHER = 0.8

SANITY_IN_RESERVE = 1.0  # blocking as if this much were already lost


@compiled
def choose(state: State, config: Config, offers: Offers) -> int:
    own, enemy = state.sides[state.player], state.sides[1 - state.player]
    if state.phase == Phase.PROPERTY:
        return action_of(config, Move.DROP, int(_need(config, own, 1) > _need(config, own, 0)))
    if state.phase == Phase.TARGET:
        return _best_aim(config, config.cards[state.card], state.picks, own, enemy)[0]
    if state.phase == Phase.BLOCK:
        return _pick_from(config, own, _next_blockers(config, own, enemy, state.focus), Move.BLOCK)
    if state.phase == Phase.ORDER:
        return _next_hit(state, config, enemy, offers)
    if state.phase == Phase.MAIN:
        action = _best_play(config, own, enemy, offers)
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
    reserve = max(0, min(spare, int(SANITY_IN_RESERVE + 0.5), enemy.hand_size))
    plan = int_scratch(DECK_SIZE)
    plan_blocks(config, enemy, attackers, own, free, sanity - reserve, plan)
    planned = blockers_in(plan, own, focus)
    # No plan has more than two, and like peons may have been named in another's place.
    if named == 0:
        return planned
    return 0 if named & named - 1 else planned & planned - 1 & ~named


@compiled
def _next_hit(state: State, config: Config, enemy: Side, offers: Offers) -> int:
    waiting = 0
    for slot in range(enemy.num_peons):
        peon = enemy.peons[slot]
        waiting |= int(peon.blocking == state.focus + 1 and peon.assigned == 0) << slot
    group = victims(config, damage_to_assign(state, config), enemy, waiting)[0]
    return _pick_from(config, enemy, group, Move.HIT) if group else offers[1]


@compiled
def _damage_at_hand(config: Config, own: Side, target: int) -> int:
    """The damage that my cards can still deal to one such target this turn."""
    alcohol, cigarettes, damage = ready(own, 0), ready(own, 1), 0
    articles = first_of(config, Family.ARTICLE)
    for kind in range(first_of(config, Family.EFFECT), config.num_kinds):
        copies = own.hand[kind] if kind < articles else ready(own, kind)
        card = config.cards[kind]
        if copies > 0 and card.verb == Verb.DAMAGE and aims_at(card, target):
            cost = _cost_of(config, kind, kind >= articles)
            for _ in range(copies):
                if cost[0] <= alcohol and cost[1] <= cigarettes:
                    alcohol, cigarettes = alcohol - cost[0], cigarettes - cost[1]
                    damage += card.amount
    return damage


@compiled
def _cost_of(config: Config, kind: int, is_use: bool) -> tuple[int, int]:
    card = config.cards[kind]
    return (card.use_cost[0], card.use_cost[1]) if is_use else (card.cost[0], card.cost[1])


@compiled
def _wins_now(config: Config, own: Side, enemy: Side, blockers: int, damage: int) -> bool:
    """Whether `damage`, my other cards and an attack with everyone are sure to end the game."""
    damage += sure_damage(config, own, able_to_attack(own), enemy, blockers)
    return damage + _damage_at_hand(config, own, Target.OPPONENT) >= enemy.sanity


@compiled
def _player_value(config: Config, card: Card, own: Side, enemy: Side, at_enemy: bool) -> float:
    side, sign = (enemy, -1.0) if at_enemy else (own, 1.0)
    if card.verb == Verb.DAMAGE:
        if at_enemy and _wins_now(config, own, enemy, unwhacked(enemy), card.amount):
            return float(WIN)
        return -sign * harm_of(config, side.sanity, card.amount)
    if card.verb == Verb.RESTORE:
        return sign * harm_of(config, side.sanity + card.amount, card.amount)
    if card.verb == Verb.DISCARD:
        return CARD_DISCARDED * min(card.amount, enemy.hand_size)
    if side.pile_size < card.amount + 3:  # this hastens the end, which suits the saner
        return 1.0 if own.sanity > enemy.sanity else -1.0
    return sign * CARD_DRAWN * card.amount


@compiled
def _wound_value(config: Config, card: Card, own: Side, enemy: Side, slot: int) -> float:
    peon = enemy.peons[slot]
    health, worth = health_of(config, peon), worth_of(config, peon.kind)
    if health <= card.amount:
        clears_the_way = _wins_now(config, own, enemy, unwhacked(enemy) & ~only(slot), 0)
        return worth + (WIN if clears_the_way else 0)
    if health <= card.amount + _damage_at_hand(config, own, Target.ENEMY_PEON):
        return FINISHING * worth * card.amount / health
    return 0.0


@compiled
def _best_aim(config: Config, card: Card, picks: int, own: Side, enemy: Side) -> tuple[int, float]:
    """The best target for a card that is already paid for, and what the card then gains."""
    targets = int_scratch(MOST_CHOICES)
    offer_targets(config, card, own, enemy, targets)
    if Verb.RAISE.value <= card.verb <= Verb.WHACK.value:
        action, value = _best_trick(config, card, picks, own, enemy)
        return (targets[1], -1.0) if action == NOTHING else (action, value)
    best, most = targets[1], -2.0 * WIN
    for place in range(1, targets[0] + 1):
        move, index = decode(config, targets[place])
        if move == Move.AIM_PLAYER:
            value = _player_value(config, card, own, enemy, index == 1)
        elif move == Move.AIM_ENEMY_PEON:
            value = _wound_value(config, card, own, enemy, index)
        elif move == Move.AIM_PROPERTY:
            properties = enemy.in_play[0] + enemy.in_play[1]
            value = PROPERTY_DESTROYED / (properties + enemy.in_play[index]) * 2
        elif move == Move.AIM_ARTICLE:
            value = ARTICLE_DESTROYED + _article_worth(config, card_named(config, move, index))
        elif move == Move.AIM_HOSPITAL:
            peons = min(picks, count_of(config, own.hospital, Family.PEON))
            value = PEON_RETURNED * worth_of(config, card_named(config, move, index)) * peons
        else:
            value = -worth_of(config, own.peons[index].kind)
        if value > most:
            best, most = targets[place], value
    return best, most


@compiled
def _best_trick(
    config: Config, card: Card, picks: int, own: Side, enemy: Side
) -> tuple[int, float]:
    """Raising, stealth and whacking are tried out on a copy, and valued by the attack after."""
    whacks = card.verb == Verb.WHACK
    if not aims_at(card, Target.ENEMY_PEON.value if whacks else Target.OWN_PEON.value):
        return NOTHING, 0.0
    trial = copy_of(enemy if whacks else own)
    mine, theirs = (own, trial) if whacks else (trial, enemy)
    first, value, lasting = NOTHING, 0.0, 0.0
    for _ in range(picks):
        slot, after = _best_subject(config, card, trial, mine, theirs)
        if slot == NOTHING:
            break
        first, value = slot if first == NOTHING else first, after
        lasting += PEON_WHACKED * worth_of(config, trial.peons[slot].kind) * int(whacks)
        _try_out(card, trial, slot)
    if first == NOTHING:
        return NOTHING, 0.0
    move = Move.AIM_ENEMY_PEON if whacks else Move.AIM_OWN_PEON
    if value < WIN:
        value = TRICK * (value - plan_attack(config, own, enemy)[1]) + lasting
    return action_of(config, move, first), value


@compiled
def _try_out(card: Card, side: Side, slot: int) -> None:
    if card.verb == Verb.RAISE:
        side.peons[slot].raised += card.amount
    elif card.verb == Verb.STEALTH:
        side.peons[slot].stealth = True
    else:
        side.peons[slot].whacked = DAZED


@compiled
def _best_subject(
    config: Config, card: Card, side: Side, own: Side, enemy: Side
) -> tuple[int, float]:
    best, most = NOTHING, -2.0 * WIN
    for slot in range(side.num_peons):
        peon = side.peons[slot]
        matters = card.verb == Verb.WHACK or may_attack(peon)
        if matters and can_affect(card, peon) and first_alike(side, slot) == slot:
            before = copy_of(peon)
            _try_out(card, side, slot)
            wins = _wins_now(config, own, enemy, unwhacked(enemy), 0)
            value = float(WIN) if wins else plan_attack(config, own, enemy)[1]
            value += 0.01 * worth_of(config, peon.kind)
            overwrite(peon, before)
            if value > most:
                best, most = slot, value
    return best, most


@compiled
def _article_worth(config: Config, kind: int) -> float:
    card = config.cards[kind]
    return ARTICLE_PLAYED + RELENTLESS_ARTICLE * card.amount * int(card.verb == Verb.DAMAGE)


@compiled
def _worth_keeping(config: Config, card: Card) -> float:
    if card.verb == Verb.DAMAGE:
        return KEEP_DAMAGE * card.amount
    if card.verb == Verb.RETURN:
        return KEEP_RETURN * card.amount
    return KEEP_TRICK if Verb.RAISE.value <= card.verb <= Verb.WHACK.value else KEEP_OTHER


@compiled
def _play_value(config: Config, own: Side, enemy: Side, move: int, kind: int) -> float:
    if move == Move.RECRUIT:
        return RECRUITING * worth_of(config, kind)
    if move == Move.INSTALL:
        return _article_worth(config, kind)
    card, paid = config.cards[kind], copy_of(own)
    alcohol, cigarettes = _cost_of(config, kind, move == Move.USE)
    paid.spent[0] += alcohol
    paid.spent[1] += cigarettes
    paid.spent[kind] += int(move == Move.USE)
    paid.hand[kind] -= int(move == Move.CAST)
    value = _best_aim(config, card, picks_of(card), paid, enemy)[1]
    return value - (0.05 if move == Move.USE else _worth_keeping(config, card))


@compiled
def _best_play(config: Config, own: Side, enemy: Side, offers: Offers) -> int:
    """The next card to play or use, or `NOTHING` when it is time to attack."""
    if sure_damage(config, own, able_to_attack(own), enemy, unwhacked(enemy)) >= enemy.sanity:
        return NOTHING
    actions, values, plays = int_scratch(MOST_PLAYS), float_scratch(MOST_PLAYS), 0
    for place in range(1, offers[0] + 1):
        move, index = decode(config, offers[place])
        if move == Move.PASS or move == Move.ATTACK:
            continue
        kind = card_named(config, move, index)
        value = _play_value(config, own, enemy, move, kind)
        if value > WIN / 2:
            return offers[place]
        for _ in range(min(own.hand[kind], 3) if move == Move.RECRUIT else 1):
            if value > 0 and plays < MOST_PLAYS:
                _insert(actions, values, plays, offers[place], value)
                plays += 1
    best, most = NOTHING, 0.0
    for first in range(plays):
        value = _spending_from(config, own, actions[first:plays], values[first:])
        if value > most:
            best, most = actions[first], value
    return best


@compiled
def _insert(actions: Ints, values: Floats, place: int, action: int, value: float) -> None:
    """Add a play to those before `place`, which are in order of falling value."""
    while place > 0 and values[place - 1] < value:
        actions[place], values[place] = actions[place - 1], values[place - 1]
        place -= 1
    actions[place], values[place] = action, value


@compiled
def _spending_from(config: Config, own: Side, actions: Ints, values: Floats) -> float:
    """What it is worth to make, in order, each of these plays that can still be paid for."""
    alcohol, cigarettes, together = ready(own, 0), ready(own, 1), 0.0
    for place in range(len(actions)):
        move, index = decode(config, actions[place])
        cost = _cost_of(config, card_named(config, move, index), move == Move.USE)
        if cost[0] <= alcohol and cost[1] <= cigarettes:
            alcohol, cigarettes = alcohol - cost[0], cigarettes - cost[1]
            together += values[place]
    return together


@compiled
def estimate(state: State, config: Config, strengths: Floats) -> None:
    for seat in range(SEATS):
        strengths[seat] = 0.1 * sanity_worth(config, state.sides[seat].sanity)


register(State, 1, choose, estimate)
