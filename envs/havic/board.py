"""Questions about cards and peons, which the rules, the observation and the heuristic all ask.

The commonest join their tests with `&`, as the branches of `and` would often be mispredicted.
"""

from vexzoo.envs.authoring import Ints, compiled
from vexzoo.envs.havic.state import (
    DAZED,
    Card,
    Config,
    Family,
    Peon,
    Phase,
    Side,
    State,
    Target,
    Verb,
)


@compiled
def active_seat(state: State) -> int:
    """The seat whose turn it is."""
    return 1 - state.player if state.phase == Phase.BLOCK else state.player


@compiled
def first_of(config: Config, family: int) -> int:
    return config.first_kind[family]


@compiled
def end_of(config: Config, family: int) -> int:
    """The kind after a family's last."""
    return config.first_kind[family + 1]


@compiled
def kinds_in(config: Config, family: int) -> int:
    return end_of(config, family) - first_of(config, family)


@compiled
def is_of(config: Config, kind: int, family: int) -> bool:
    return (first_of(config, family) <= kind) & (kind < end_of(config, family))


@compiled
def ready(side: Side, kind: int) -> int:
    """How many of a property or article can be whacked now."""
    return side.in_play[kind] - side.spent[kind]


@compiled
def can_pay(side: Side, cost: Ints) -> bool:
    return (cost[0] <= ready(side, 0)) & (cost[1] <= ready(side, 1))


@compiled
def damage_of(config: Config, peon: Peon) -> int:
    return config.cards[peon.kind].damage + peon.raised


@compiled
def health_of(config: Config, peon: Peon) -> int:
    """The damage that it still takes to send a peon to the hospital."""
    return config.cards[peon.kind].toughness + peon.raised - peon.wounds


@compiled
def may_attack(peon: Peon) -> bool:
    return (peon.whacked == 0) & (not peon.hung_over)


@compiled
def may_block(peon: Peon, attacker: Peon) -> bool:
    return (peon.whacked == 0) & (peon.blocking == 0) & (peon.stealth | (not attacker.stealth))


@compiled
def _are_alike(one: Peon, other: Peon) -> bool:
    return (
        one.kind == other.kind
        and one.whacked == other.whacked
        and one.hung_over == other.hung_over
        and one.wounds == other.wounds
        and one.raised == other.raised
        and one.stealth == other.stealth
        and one.attacking == other.attacking
        and one.blocking == other.blocking
        and one.assigned == other.assigned
    )


@compiled
def first_alike(side: Side, slot: int) -> int:
    """The lowest slot whose peon is interchangeable with this one."""
    first = 0
    while not _are_alike(side.peons[first], side.peons[slot]):
        first += 1
    return first


@compiled
def blockers_on(config: Config, defender: Side, slot: int) -> tuple[int, int]:
    """The number of blockers on the attacker in `slot`, and the damage that they deal it."""
    blockers = damage = 0
    for index in range(defender.num_peons):
        blocks = int(defender.peons[index].blocking == slot + 1)
        blockers += blocks
        damage += blocks * damage_of(config, defender.peons[index])
    return blockers, damage


@compiled
def damage_to_assign(state: State, config: Config) -> int:
    """In the order phase: what is left of the damage of the attacker in question."""
    defender = state.sides[1 - state.player]
    left = damage_of(config, state.sides[state.player].peons[state.focus])
    for slot in range(defender.num_peons):
        if defender.peons[slot].blocking == state.focus + 1:
            left -= defender.peons[slot].assigned
    return left


@compiled
def aims_at(card: Card, target: int) -> bool:
    return card.targets >> int(target) & 1 != 0


@compiled
def picks_of(card: Card) -> int:
    """How many targets a card takes."""
    return card.amount if Verb.STEALTH.value <= card.verb <= Verb.RETURN.value else 1


@compiled
def can_affect(card: Card, peon: Peon) -> bool:
    """[O] Stealth and whacking need a peon that they change, so no peon is picked twice."""
    if card.only_whacked:
        return peon.whacked > 0
    if card.verb == Verb.STEALTH:
        return not peon.stealth
    return card.verb != Verb.WHACK.value or peon.whacked != DAZED


@compiled
def _can_affect_any(card: Card, side: Side) -> bool:
    for slot in range(side.num_peons):
        if can_affect(card, side.peons[slot]):
            return True
    return False


@compiled
def count_of(config: Config, counts: Ints, family: int) -> int:
    cards = 0
    for kind in range(first_of(config, family), end_of(config, family)):
        cards += counts[kind]
    return cards


@compiled
def has_target(config: Config, card: Card, own: Side, enemy: Side) -> bool:
    return (
        aims_at(card, Target.YOU)
        or aims_at(card, Target.OPPONENT)
        or (aims_at(card, Target.OWN_PEON) and _can_affect_any(card, own))
        or (aims_at(card, Target.ENEMY_PEON) and _can_affect_any(card, enemy))
        or (aims_at(card, Target.ENEMY_PROPERTY) and enemy.in_play[0] + enemy.in_play[1] > 0)
        or (
            aims_at(card, Target.ENEMY_ARTICLE)
            and count_of(config, enemy.in_play, Family.ARTICLE) > 0
        )
        or (aims_at(card, Target.HOSPITAL) and count_of(config, own.hospital, Family.PEON) > 0)
    )
