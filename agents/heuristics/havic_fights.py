"""The Havic heuristic's judgement of fights: how to block, and what to attack with.

A group of peons is a set of slots, one bit each.
"""

from vexzoo.agents.heuristics.havic_weights import weights_of
from vexzoo.envs.authoring import (
    NOTHING,
    Floats,
    Ints,
    compiled,
    float_scratch,
    includes,
    int_scratch,
    lowest_of,
    only,
)
from vexzoo.envs.havic.board import damage_of, first_of, health_of, may_attack
from vexzoo.envs.havic.state import DAZED, DECK_SIZE, Config, Family, Peon, Side

WIN = 1000
CUSHION = 2.0  # added to the sanity that `last_sanity` is divided by


@compiled
def worth_of(config: Config, kind: int) -> float:
    weights = weights_of(config)
    card = config.cards[kind]
    per_damage = weights.per_damage + weights.per_stealth_damage * int(card.stealth)
    return weights.body + per_damage * card.damage + weights.per_toughness * card.toughness


@compiled
def sanity_worth(config: Config, sanity: int) -> float:
    weights = weights_of(config)
    if sanity <= 0:
        return float(sanity - WIN)
    return weights.per_sanity * sanity - weights.last_sanity / (sanity + CUSHION)


@compiled
def harm_of(config: Config, sanity: int, damage: int) -> float:
    return sanity_worth(config, sanity) - sanity_worth(config, sanity - damage)


@compiled
def _first_and_rest(group: int) -> tuple[int, int]:
    return lowest_of(group), group & group - 1


@compiled
def everyone_in(side: Side) -> int:
    return only(side.num_peons) - 1


@compiled
def unwhacked(side: Side) -> int:
    group = 0
    for slot in range(side.num_peons):
        group |= int(side.peons[slot].whacked == 0) << slot
    return group


@compiled
def able_to_attack(side: Side) -> int:
    group = 0
    for slot in range(side.num_peons):
        group |= int(may_attack(side.peons[slot])) << slot
    return group


@compiled
def attackers_of(side: Side) -> int:
    group = 0
    for slot in range(side.num_peons):
        group |= int(side.peons[slot].attacking) << slot
    return group


@compiled
def _hardest_hitter(config: Config, side: Side, group: int) -> int:
    best, most = NOTHING, -1
    while group:
        slot, group = _first_and_rest(group)
        if damage_of(config, side.peons[slot]) > most:
            best, most = slot, damage_of(config, side.peons[slot])
    return best


@compiled
def _can_meet(blocker: Peon, attacker: Peon) -> bool:
    return blocker.stealth or not attacker.stealth


@compiled
def sure_damage(config: Config, side: Side, attackers: int, defender: Side, blockers: int) -> int:
    """The damage that gets through, whatever the defender does."""
    guards = stealth_guards = through = 0
    while blockers:
        slot, blockers = _first_and_rest(blockers)
        guards += 1
        stealth_guards += int(defender.peons[slot].stealth)
    while attackers and guards:
        slot = _hardest_hitter(config, side, attackers)
        attackers -= only(slot)
        stealth = int(side.peons[slot].stealth)
        if stealth_guards >= stealth:
            guards -= 1
            stealth_guards -= stealth
        else:
            through += damage_of(config, side.peons[slot])
    return through + _total_damage(config, side, attackers)


@compiled
def victims(config: Config, damage: int, side: Side, blockers: int) -> tuple[int, float]:
    """The blockers that an attacker had best send to the hospital, and their worth."""
    best_group, best_worth, later = 0, 0.0, blockers
    while later:  # each in turn comes first, and the others follow round the row
        group, worth, left = 0, 0.0, damage
        for waiting in (later, blockers - later):
            while waiting:
                slot, waiting = _first_and_rest(waiting)
                if health_of(config, side.peons[slot]) <= left:
                    left -= health_of(config, side.peons[slot])
                    group |= only(slot)
                    worth += worth_of(config, side.peons[slot].kind)
        later &= later - 1
        if worth > best_worth:
            best_group, best_worth = group, worth
    return best_group, best_worth


@compiled
def _pair_loss(config: Config, damage: int, one: Peon, other: Peon) -> float:
    """What two blockers lose to one attacker."""
    first = worth_of(config, one.kind) * int(health_of(config, one) <= damage)
    second = worth_of(config, other.kind) * int(health_of(config, other) <= damage)
    both_fall = health_of(config, one) + health_of(config, other) <= damage
    return first + second if both_fall else max(first, second)


@compiled
def _best_block(config: Config, attacker: Peon, side: Side, free: int, relief: float) -> int:
    """The one or two blockers that gain most, or none. Stopping the damage is worth `relief`."""
    damage, health = damage_of(config, attacker), health_of(config, attacker)
    prize = worth_of(config, attacker.kind)
    best, most = 0, 0.0
    while free:
        slot, free = _first_and_rest(free)
        peon = side.peons[slot]
        if not _can_meet(peon, attacker):
            continue
        worth, lacking = worth_of(config, peon.kind), health - damage_of(config, peon)
        gain = relief + prize * int(lacking <= 0) - worth * int(health_of(config, peon) <= damage)
        gain -= 0.001 * worth  # of equals, keep the better one for another attacker
        if gain > most:
            best, most = only(slot), gain
        helpers = free if lacking > 0 else 0
        while helpers:
            second, helpers = _first_and_rest(helpers)
            helper = side.peons[second]
            if _can_meet(helper, attacker) and lacking <= damage_of(config, helper) < health:
                gain = relief + prize - _pair_loss(config, damage, peon, helper) - 0.1
                if gain > most and relief < WIN / 2:
                    best, most = only(slot) | only(second), gain
    return best


@compiled
def _assign(plan: Ints, blockers: int, attacker: int) -> None:
    while blockers:
        slot, blockers = _first_and_rest(blockers)
        plan[slot] = attacker + 1


@compiled
def _total_damage(config: Config, side: Side, group: int) -> int:
    damage = 0
    while group:
        slot, group = _first_and_rest(group)
        damage += damage_of(config, side.peons[slot])
    return damage


@compiled
def plan_blocks(
    config: Config, side: Side, attackers: int, defender: Side, free: int, sanity: int, plan: Ints
) -> int:
    """Write, by blocker, 1 + the attacker that it should block. Return the damage let through.

    Blocks that cost nothing come first, then those that the sanity saved pays for. None may give
    up the last way to survive.
    """
    sanity_left = sanity - _total_damage(config, side, attackers)
    in_danger = sanity_left <= 0 and sure_damage(config, side, attackers, defender, free) < sanity
    for for_sanity in range(2):
        waiting = attackers
        while waiting and free:
            slot = _hardest_hitter(config, side, waiting)
            waiting -= only(slot)
            attacker = side.peons[slot]
            damage = damage_of(config, attacker)
            relief = 0.05  # enough to prefer a block that costs nothing
            if for_sanity:
                relief = harm_of(config, sanity_left + damage, damage) if sanity_left > 0 else WIN
            rest, usable = attackers - only(slot), free
            blockers = _best_block(config, attacker, defender, usable, relief)
            while in_danger and blockers:
                if sure_damage(config, side, rest, defender, free - blockers) < sanity:
                    break
                usable &= ~blockers | blockers - 1  # try again without the first of them
                blockers = _best_block(config, attacker, defender, usable, relief)
            if blockers:
                _assign(plan, blockers, slot)
                attackers, free, sanity_left = rest, free - blockers, sanity_left + damage
    return sanity - sanity_left


@compiled
def blockers_in(plan: Ints, defender: Side, attacker: int) -> int:
    group = 0
    for slot in range(defender.num_peons):
        group |= int(plan[slot] == attacker + 1) << slot
    return group


@compiled
def _counterattack(config: Config, own: Side, guards: int, enemy: Side, fallen: int) -> float:
    """What the opponent's next attack would cost me, with these guards left at home."""
    weights = weights_of(config)
    threats = undeterred = 0
    for slot in range(enemy.num_peons):
        threats |= int(enemy.peons[slot].whacked < DAZED and not includes(fallen, slot)) << slot
    through = sure_damage(config, enemy, threats, own, guards)
    while threats:
        slot = _hardest_hitter(config, enemy, threats)
        threats -= only(slot)
        guard = deterrent(config, own, guards, enemy.peons[slot])
        guards -= guard
        undeterred += 0 if guard else damage_of(config, enemy.peons[slot])
    cost = weights.counterattack * harm_of(config, own.sanity, min(undeterred, own.sanity - 1))
    danger = 1 + (through - own.sanity) / (1 + weights.surprise)
    return cost + weights.deadly_counterattack * min(1.0, max(0.0, danger))


@compiled
def deterrent(config: Config, own: Side, guards: int, attacker: Peon) -> int:
    """A guard that would survive this attacker or fell it next turn, as a group; or none."""
    threat = config.cards[attacker.kind]
    while guards:
        slot, guards = _first_and_rest(guards)
        card = config.cards[own.peons[slot].kind]
        holds = card.toughness > threat.damage or card.damage >= threat.toughness
        if holds and (card.stealth or not threat.stealth):
            return only(slot)
    return 0


@compiled
def _exposure(config: Config, enemy: Side, kind: int) -> float:
    """What a peon risks from the opponent's hand by being whacked in the opponent's turn."""
    unseen, units = 0, enemy.in_play[0] + enemy.in_play[1] + 1
    for effect in range(first_of(config, Family.EFFECT), first_of(config, Family.ARTICLE)):
        card = config.cards[effect]
        if (
            card.only_whacked
            and card.amount >= config.cards[kind].toughness
            and card.price <= units
        ):
            unseen += config.copies[enemy.deck, effect] - enemy.hospital[effect]
    chance = min(1.0, unseen * (enemy.hand_size + 1) / (enemy.hand_size + enemy.pile_size + 1))
    return weights_of(config).exposure * chance * worth_of(config, kind)


@compiled
def _attack_value(config: Config, own: Side, attackers: int, enemy: Side, risks: Floats) -> float:
    plan = int_scratch(DECK_SIZE)
    through = plan_blocks(config, own, attackers, enemy, unwhacked(enemy), enemy.sanity, plan)
    value, fallen = weights_of(config).aggression * harm_of(config, enemy.sanity, through), 0
    waiting = attackers
    while waiting:
        slot, waiting = _first_and_rest(waiting)
        blockers, value = blockers_in(plan, enemy, slot), value - risks[slot]
        if blockers:
            peon = own.peons[slot]
            group, worth = victims(config, damage_of(config, peon), enemy, blockers)
            value, fallen = value + worth, fallen | group
            if _total_damage(config, enemy, blockers) >= health_of(config, peon):
                value -= worth_of(config, peon.kind)
    return value - _counterattack(config, own, unwhacked(own) & ~attackers, enemy, fallen)


@compiled
def plan_attack(config: Config, own: Side, enemy: Side) -> tuple[int, float]:
    """The peons to add to the attack, and its value. It climbs from none, and from all."""
    named, able = attackers_of(own), able_to_attack(own)
    if sure_damage(config, own, named | able, enemy, unwhacked(enemy)) >= enemy.sanity:
        return able, float(WIN)
    risks = float_scratch(DECK_SIZE)
    for slot in range(own.num_peons if config.has_sweeps else 0):
        risks[slot] = _exposure(config, enemy, own.peons[slot].kind)
    best, most = 0, -2.0 * WIN
    for from_all in range(2 if able & able - 1 else 1):
        group = able * from_all
        value = _attack_value(config, own, named | group, enemy, risks)
        for slot in range(own.num_peons):
            if includes(able, slot):
                changed = _attack_value(config, own, named | group ^ only(slot), enemy, risks)
                if changed > value:
                    group, value = group ^ only(slot), changed
        if value > most:
            best, most = group, value
    return best, most
