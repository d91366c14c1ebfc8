"""The Havic heuristic's judgement of cards: what each is worth now, and where to aim it."""

from vexzoo.agents.heuristics.havic_fights import (
    WIN,
    able_to_attack,
    deterrent,
    everyone_in,
    harm_of,
    plan_attack,
    sure_damage,
    unwhacked,
    worth_of,
)
from vexzoo.agents.heuristics.havic_weights import weights_of
from vexzoo.envs.authoring import (
    NOTHING,
    action_of,
    compiled,
    copy_of,
    decode,
    int_scratch,
    only,
    overwrite,
)
from vexzoo.envs.havic.actions import Move, card_named, list_targets
from vexzoo.envs.havic.board import (
    aims_at,
    can_affect,
    count_of,
    damage_of,
    first_alike,
    first_of,
    health_of,
    may_attack,
    picks_of,
    ready,
)
from vexzoo.envs.havic.effects import sweep_side
from vexzoo.envs.havic.rules import MOST_CHOICES
from vexzoo.envs.havic.state import (
    DAZED,
    Card,
    Config,
    Family,
    Peon,
    Side,
    Target,
    Verb,
)


@compiled
def damage_at_hand(config: Config, own: Side, target: int) -> int:
    """The damage that my cards can still deal to one such target this turn."""
    alcohol, cigarettes, damage = ready(own, 0), ready(own, 1), 0
    articles = first_of(config, Family.ARTICLE)
    for kind in range(first_of(config, Family.EFFECT), config.num_kinds):
        copies = own.hand[kind] if kind < articles else ready(own, kind)
        card = config.cards[kind]
        if copies > 0 and card.verb == Verb.DAMAGE and aims_at(card, target):
            if target == Target.ENEMY_PEON and (card.each or card.only_whacked):
                continue  # these are valued by themselves
            cost = cost_of(config, kind, kind >= articles)
            for _ in range(copies):
                if cost[0] <= alcohol and cost[1] <= cigarettes:
                    alcohol, cigarettes = alcohol - cost[0], cigarettes - cost[1]
                    damage += card.amount
    return damage


@compiled
def cost_of(config: Config, kind: int, is_use: bool) -> tuple[int, int]:
    card = config.cards[kind]
    return (card.use_cost[0], card.use_cost[1]) if is_use else (card.cost[0], card.cost[1])


@compiled
def wins_now(config: Config, own: Side, enemy: Side, blockers: int, damage: int) -> bool:
    """Whether `damage`, my other cards and an attack with everyone are sure to end the game."""
    damage += sure_damage(config, own, able_to_attack(own), enemy, blockers)
    return damage + damage_at_hand(config, own, Target.OPPONENT) >= enemy.sanity


@compiled
def _player_value(config: Config, card: Card, own: Side, enemy: Side, at_enemy: bool) -> float:
    weights = weights_of(config)
    side, sign = (enemy, -1.0) if at_enemy else (own, 1.0)
    if card.verb == Verb.DAMAGE:
        if at_enemy and wins_now(config, own, enemy, unwhacked(enemy), card.amount):
            return float(WIN)
        return -sign * harm_of(config, side.sanity, card.amount)
    if card.verb == Verb.RESTORE:
        return sign * harm_of(config, side.sanity + card.amount, card.amount)
    if card.verb == Verb.DISCARD:
        return weights.card_discarded * min(card.amount, enemy.hand_size)
    if card.verb == Verb.FETCH:
        properties = own.in_play[0] + own.in_play[1] + own.hand[0] + own.hand[1]
        return weights.property_fetched * card.amount / (1 + properties)
    if (
        side.pile_size < card.amount + 3
    ):  # this hastens the end, which helps the seat with more sanity
        return 1.0 if own.sanity > enemy.sanity else -1.0
    return sign * weights.card_drawn * card.amount


@compiled
def _threat_of(config: Config, own: Side, attacker: Peon) -> float:
    """The harm that an enemy peon would do me, unless one of mine can stand up to it."""
    if deterrent(config, own, everyone_in(own), attacker):
        return 0.0
    return harm_of(config, own.sanity, min(damage_of(config, attacker), own.sanity - 1))


@compiled
def _harm_stopped(config: Config, own: Side, enemy: Side, kind: int) -> float:
    """The worst threat that a new peon of this kind could block."""
    worst = 0.0
    for slot in range(enemy.num_peons):
        if config.cards[kind].stealth or not enemy.peons[slot].stealth:
            worst = max(worst, _threat_of(config, own, enemy.peons[slot]))
    return worst


@compiled
def _wound_value(config: Config, card: Card, own: Side, enemy: Side, slot: int) -> float:
    weights = weights_of(config)
    peon = enemy.peons[slot]
    health, worth = health_of(config, peon), worth_of(config, peon.kind)
    worth += weights.urgency * _threat_of(config, own, peon)
    if health <= card.amount:
        clears_the_way = wins_now(config, own, enemy, unwhacked(enemy) & ~only(slot), 0)
        return worth + (WIN if clears_the_way else 0)
    if health <= card.amount + damage_at_hand(config, own, Target.ENEMY_PEON):
        return weights.finishing * worth * card.amount / health
    return 0.0


@compiled
def _sweep_value(config: Config, card: Card, own: Side, enemy: Side) -> float:
    """The worth of the enemy peons that it would fell, less that of mine."""
    mine, theirs = copy_of(own), copy_of(enemy)
    if aims_at(card, Target.OWN_PEON):
        sweep_side(config, card, mine, 0, int_scratch(0))
    if aims_at(card, Target.ENEMY_PEON):
        sweep_side(config, card, theirs, 1, int_scratch(0))
    if wins_now(config, mine, theirs, unwhacked(theirs), 0):
        return float(WIN)
    return _lead(config, mine, theirs) - _lead(config, own, enemy)


@compiled
def _lead(config: Config, own: Side, enemy: Side) -> float:
    lead = 0.0
    for slot in range(own.num_peons):
        lead += worth_of(config, own.peons[slot].kind)
    for slot in range(enemy.num_peons):
        lead -= worth_of(config, enemy.peons[slot].kind)
    through = sure_damage(config, enemy, everyone_in(enemy), own, everyone_in(own))
    harm = harm_of(config, own.sanity, min(through, own.sanity - 1))
    return lead - weights_of(config).urgency * harm


@compiled
def best_aim(config: Config, card: Card, picks: int, own: Side, enemy: Side) -> tuple[int, float]:
    """The best target for a card that is already paid for, and what the card then gains."""
    weights = weights_of(config)
    targets = int_scratch(MOST_CHOICES)
    list_targets(config, card, own, enemy, targets)
    if Verb.RAISE.value <= card.verb <= Verb.WHACK.value:
        action, value = _best_trick(config, card, picks, own, enemy)
        return (targets[1], -1.0) if action == NOTHING else (action, value)
    best, most = targets[1], -2.0 * WIN
    for entry in range(1, targets[0] + 1):
        move, index = decode(config, targets[entry])
        if move == Move.AIM_PLAYER:
            value = _player_value(config, card, own, enemy, index == 1)
        elif move == Move.AIM_ENEMY_PEON:
            value = _wound_value(config, card, own, enemy, index)
        elif move == Move.AIM_PROPERTY:
            properties = enemy.in_play[0] + enemy.in_play[1]
            value = weights.property_destroyed / (properties + enemy.in_play[index])
        elif move == Move.AIM_ARTICLE:
            value = weights.article_destroyed + article_worth(
                config, card_named(config, move, index)
            )
        elif move == Move.AIM_HOSPITAL:
            peons = min(picks, count_of(config, own.hospital, Family.PEON))
            value = (
                weights.peon_returned * worth_of(config, card_named(config, move, index)) * peons
            )
        else:
            value = -worth_of(config, own.peons[index].kind)
        if value > most:
            best, most = targets[entry], value
    return best, most


@compiled
def _best_trick(
    config: Config, card: Card, picks: int, own: Side, enemy: Side
) -> tuple[int, float]:
    """Raising, stealth and whacking are tried out on a copy, and valued by the attack after."""
    weights = weights_of(config)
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
        lasting += weights.peon_whacked * worth_of(config, trial.peons[slot].kind) * int(whacks)
        _try_out(card, trial, slot)
    if first == NOTHING:
        return NOTHING, 0.0
    move = Move.AIM_ENEMY_PEON if whacks else Move.AIM_OWN_PEON
    if value < WIN:
        value = weights.trick * (value - plan_attack(config, own, enemy)[1]) + lasting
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
            wins = wins_now(config, own, enemy, unwhacked(enemy), 0)
            value = float(WIN) if wins else plan_attack(config, own, enemy)[1]
            value += 0.01 * worth_of(config, peon.kind)
            overwrite(peon, before)
            if value > most:
                best, most = slot, value
    return best, most


@compiled
def article_worth(config: Config, kind: int) -> float:
    weights = weights_of(config)
    card = config.cards[kind]
    damage = card.amount if card.verb == Verb.DAMAGE else 0
    return weights.article_played + weights.relentless_article * damage


@compiled
def _worth_keeping(config: Config, card: Card) -> float:
    weights = weights_of(config)
    if card.each:
        return weights.keep_sweep
    if card.verb == Verb.DAMAGE:
        return weights.keep_damage * card.amount
    if card.verb == Verb.RETURN:
        return weights.keep_return * card.amount
    is_trick = Verb.RAISE.value <= card.verb <= Verb.WHACK.value
    return weights.keep_trick if is_trick else weights.keep_other


@compiled
def play_value(config: Config, own: Side, enemy: Side, move: int, kind: int) -> float:
    if move == Move.RECRUIT:
        weights, stopped = weights_of(config), _harm_stopped(config, own, enemy, kind)
        return weights.recruiting * worth_of(config, kind) + weights.guarding * stopped
    if move == Move.INSTALL:
        return article_worth(config, kind)
    card, paid = config.cards[kind], copy_of(own)
    alcohol, cigarettes = cost_of(config, kind, move == Move.USE)
    paid.spent[0] += alcohol
    paid.spent[1] += cigarettes
    paid.spent[kind] += int(move == Move.USE)
    paid.hand[kind] -= int(move == Move.CAST)
    if card.each:
        value = _sweep_value(config, card, paid, enemy)
    else:
        value = best_aim(config, card, picks_of(card), paid, enemy)[1]
    return value - (0.05 if move == Move.USE else _worth_keeping(config, card))
