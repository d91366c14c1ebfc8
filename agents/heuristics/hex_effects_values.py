"""What cards and punishments are worth to the Hex Effects heuristic, as the seat to act sees it."""

from vexzoo.envs.authoring import Floats, Ints, compiled, includes
from vexzoo.envs.hex_effects.disasters import is_taking, toll
from vexzoo.envs.hex_effects.hands import hexes_treated_by
from vexzoo.envs.hex_effects.shadows import count_members, would_treat
from vexzoo.envs.hex_effects.state import (
    WAITING_EFFECTS,
    Config,
    Effect,
    Seat,
    State,
)

# What a card in my hand is worth.
NEEDED = 10.0  # the first Remedy for an untreated Hex
SNAKE_OIL = 10.7
INSURANCE = 1.6  # the first Remedy for a Hex that I can be given, or that may lose its cover
SPARE_REMEDY = 2.0  # any other, which may pay for an alchemy
SPARE_HEX = 0.48
WEAPON = 0.75  # on top, for a Hex that can be given, times the rival's threat
DISASTER = 1.6
JINX = 0.48
SECOND_COPY = 0.74  # the share of a first spare copy's worth that a further one has

# A rival's threat is 1 with one Hex to go, at a table of four.
THREAT_FADES = 0.32  # times this for each further Hex
KNOWN_CURE = 0.94  # how far a Hex counts as treated when I know that the cure is in hand

# What a punishment costs its sufferer.
LOST_COVER = 6.5
LOST_TURN = 3.2
LOST_MOVE = 1.3
LOST_DRAW = 0.49
LOST_CARD = 7.9
LOST_WORST_CARD = 1.5
LOOT = 2.6  # what I gain from an unknown card
HELPING = 7.9  # the cost of handing a rival a cure, times its threat

WIN = 1000.0


@compiled
def count_cures(seat: Seat, config: Config, cards: Ints) -> int:
    """How many of the seat's untreated Hexes these cards could cover."""
    by_remedies = count_members(seat.shadow.untreated & hexes_treated_by(config, cards))
    return min(seat.shadow.num_untreated, by_remedies + cards[config.snake_oil])


@compiled
def rate_threats(state: State, config: Config, threats: Floats) -> None:
    for rival in range(config.num_players):
        if rival != state.player:
            seat = state.seats[rival]
            cures = count_cures(seat, config, seat.known[state.player])
            to_go = seat.shadow.num_untreated - KNOWN_CURE * cures
            threats[rival] = THREAT_FADES ** (to_go - 1) * 4 / config.num_players


@compiled
def _worth(state: State, config: Config, threats: Floats, kind: int, is_first: bool) -> float:
    """What a card is worth in my hand, as the first of its kind there or as a further one."""
    shadow = state.seats[state.player].shadow
    share = 1.0 if is_first else SECOND_COPY
    if kind == config.snake_oil:
        return SNAKE_OIL
    if kind >= config.disaster:
        return share * (DISASTER if kind == config.disaster else JINX)
    if kind < config.num_hexes:
        threat = 0.0
        for rival in range(config.num_players):
            if includes(state.seats[rival].shadow.vulnerable, kind):
                threat = max(threat, threats[rival])
        return share * (SPARE_HEX + WEAPON * threat)
    if is_first and would_treat(shadow, config, kind):
        return NEEDED
    may_need = (shadow.hexes | shadow.vulnerable) & config.treats[kind] != 0
    return share * (INSURANCE if may_need else SPARE_REMEDY)


@compiled
def gain_of(state: State, config: Config, threats: Floats, kind: int) -> float:
    return _worth(state, config, threats, kind, state.seats[state.player].hand[kind] == 0)


@compiled
def loss_of(state: State, config: Config, threats: Floats, kind: int) -> float:
    return _worth(state, config, threats, kind, state.seats[state.player].hand[kind] == 1)


@compiled
def harm(seat: Seat, config: Config, hex_: int) -> float:
    """What a Disaster on this Hex would cost the seat, by public facts."""
    effect, amount = config.punishments[hex_].effect, toll(seat, config.punishments[hex_])
    each = LOST_CARD
    if effect == Effect.LOSE_TURNS:
        each = LOST_TURN
    elif effect == Effect.FEWER_MOVES:
        each = LOST_MOVE
    elif effect == Effect.FEWER_DRAWS:
        each = LOST_DRAW
    elif effect == Effect.DISCARD_REMEDIES:
        each = LOST_COVER
    elif effect == Effect.TAKE_CHOSEN:
        each = 2 * LOST_CARD
    elif effect == Effect.DISCARD_CHOSEN and amount < seat.hand_size:
        each = LOST_WORST_CARD
    return each * amount + LOST_COVER * seat.shadow.num_oils


@compiled
def endangers_hand(seat: Seat, config: Config, hex_: int) -> bool:
    effect = config.punishments[hex_].effect
    if effect == Effect.DISCARD_CHOSEN:
        return config.punishments[hex_].amount >= seat.hand_size
    return effect >= WAITING_EFFECTS and effect != Effect.DISCARD_REMEDIES.value


@compiled
def punishing(state: State, config: Config, threats: Floats, rival: int, hex_: int) -> float:
    """What I gain if the rival suffers this Hex at my hands."""
    seat, punishment = state.seats[rival], config.punishments[hex_]
    gain = threats[rival] * harm(seat, config, hex_)
    if is_taking(punishment.effect) and seat.hand_size > 0:
        cards = toll(seat, punishment)
        reach = seat.hand_size if punishment.effect == Effect.TAKE_CHOSEN else cards
        known = count_cures(state.seats[state.player], config, seat.known[state.player])
        gain += LOOT * (cards + reach) / 2 + NEEDED * min(known * reach / seat.hand_size, cards)
    return gain


@compiled
def helping(state: State, config: Config, threats: Floats, rival: int, kind: int) -> float:
    """The cost of handing a rival this card."""
    seat = state.seats[rival]
    if not would_treat(seat.shadow, config, kind):
        return 0.0
    return WIN if seat.shadow.num_untreated == 1 else HELPING * threats[rival]
