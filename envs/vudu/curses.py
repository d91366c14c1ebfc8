"""The curses on a seat, and how likely each is to slip."""

from vexzoo.envs.authoring import NOTHING, compiled
from vexzoo.envs.vudu.state import DRAW_PRICE, Breaking, Config, Phase, State


@compiled
def curse_on(state: State, seat: int, index: int) -> int:
    """The curse on the seat that has `index` older ones."""
    return int(state.suffered[index, seat])


def curses_on(state: State, seat: int) -> list[int]:
    return [curse_on(state, seat, index) for index in range(state.num_suffered[seat])]


@compiled
def is_being_cast(state: State) -> bool:
    """Whether the curse in play has yet to reach a victim."""
    return state.phase == Phase.VICTIM or state.phase == Phase.CANCEL


@compiled
def is_permanent(config: Config, curse: int) -> bool:
    return curse >= config.num_curses


@compiled
def index_on(state: State, seat: int, curse: int) -> int:
    """How many older curses are on the seat; NOTHING if this one is not on it."""
    for index in range(state.num_suffered[seat]):
        if curse_on(state, seat, index) == curse:
            return index
    return NOTHING


@compiled
def put_on(state: State, seat: int, curse: int) -> None:
    state.suffered[state.num_suffered[seat], seat] = curse
    state.num_suffered[seat] += 1


@compiled
def take_off(state: State, seat: int, curse: int) -> None:
    index = index_on(state, seat, curse)
    if index != NOTHING:
        state.num_suffered[seat] -= 1
        for later in range(index, state.num_suffered[seat]):
            state.suffered[later, seat] = state.suffered[later + 1, seat]
        state.suffered[state.num_suffered[seat], seat] = 0


@compiled
def share_a_body_part(config: Config, curse: int, other: int) -> bool:
    return config.curses[curse].body_parts & config.curses[other].body_parts != 0


@compiled
def slip_chance(state: State, config: Config, seat: int, curse: int) -> float:
    """The chance that a curse slips in a test of this seat, were it on the seat."""
    crowd = 0
    for index in range(state.num_suffered[seat]):
        other = curse_on(state, seat, index)
        crowd += int(other != curse) & int(share_a_body_part(config, curse, other))
    alone = config.curses[curse].slip_chance * config.clumsiness[seat]
    return min(config.highest_chance, alone * (1 + config.crowding * crowd))


@compiled
def starting_dice(state: State, config: Config, seat: int) -> int:
    """How many dice the seat's turn starts with. Whatever its curses, it can pay for a draw."""
    dice = int(config.num_dice)
    for index in range(state.num_suffered[seat]):
        dice -= config.curses[curse_on(state, seat, index)].dice_lost
    return max(DRAW_PRICE, dice)


@compiled
def penalty(state: State, config: Config, seat: int, permanent: int) -> int:
    """What a slip on a permanent curse costs: never a point up to the seat's milestone."""
    above = state.points[seat] - state.milestone[seat]
    return max(0, min(int(above), int(config.curses[permanent].breaking_points)))


@compiled
def may_lift(config: Config, curse: int) -> bool:
    kind = config.curses[curse]
    stays = kind.breaking == Breaking.CONTAGIOUS or kind.breaking == Breaking.PERMANENT
    return not stays and not kind.hits_all


@compiled
def has_something_to_lose(state: State, config: Config, seat: int) -> bool:
    """Whether a test of the seat could change anything."""
    for index in range(state.num_suffered[seat]):
        curse = curse_on(state, seat, index)
        harmless = is_permanent(config, curse) and penalty(state, config, seat, curse) == 0
        if not harmless and slip_chance(state, config, seat, curse) > 0:
            return True
    return False
