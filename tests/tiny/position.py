from tests.tiny.card_set import card_names
from tests.tiny.state import HAND_SIZE
from vexzoo.envs.authoring import (
    Box,
    GamePosition,
    named_counts,
    pile_names,
    require,
    require_each_seat,
)


class Position(GamePosition):
    to_beat: int = 0
    points: list[int]
    hands: list[list[str]]
    discards: list[str] = []  # noqa: RUF012  (pydantic copies defaults)
    pile: list[str] = []  # noqa: RUF012


def write_position(state, config, cards):
    names = card_names(config)
    return {
        "to_beat": state.to_beat,
        "points": state.points[: config.num_players].tolist(),
        "hands": [named_counts(hand, names) for hand in state.hands[: config.num_players]],
        "discards": named_counts(state.discards, names),
        "pile": pile_names(state.pile, state.pile_size, names),
    }


def read_position(state, config, cards, position):
    require_each_seat(config, "hands", position.hands)
    require_each_seat(config, "points", position.points)
    require(0 <= position.to_beat <= config.kinds, "to_beat is a card's value, or 0")
    box = Box("card", card_names(config), [config.copies] * config.kinds)
    for seat, (hand, points) in enumerate(zip(position.hands, position.points, strict=True)):
        require(0 <= points <= (HAND_SIZE - len(hand)) * config.kinds, "too many points or cards")
        box.take_into(state.hands[seat], hand)
        state.points[seat] = points
    box.take_into(state.discards, position.discards)
    state.pile_size = box.fill_pile(state, state.pile, [box.take(name) for name in position.pile])
    state.to_beat = position.to_beat
