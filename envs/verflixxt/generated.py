"""Verflixxt's generated sets: other tiles, discs and cards, in the boxes' numbers.

The spaces follow the number of tiles, of their kinds and of the points at stake, in each edition.
So each group of tiles that an edition adds or leaves out has the default set's three totals.
"""

from typing import Any

from vexzoo.envs.authoring import Draws

_MOST_POINTS = 12
_CARD_VALUES = range(-1, 7)


def _tiles(draws: Draws, kinds: list[int], fresh: int, count: int) -> list[int]:
    """`count` tiles of these kinds, with each of the last `fresh` among them."""
    return kinds[-fresh:] + [draws.choice(kinds) for _ in range(count - fresh)]


def _course(draws: Draws) -> tuple[list[Any], list[int], list[int]]:
    """The tiles of all editions, those that hoch 2 leaves out, and those that nochmal does."""
    small = [points * draws.choice([-1, 1]) for points in (1, 2)]
    others = [p for p in range(-_MOST_POINTS, _MOST_POINTS + 1) if p and p not in small]
    while True:
        kinds, clovers = draws.shuffled(others)[:16], draws.between(2, 6)
        always = _tiles(draws, kinds[:14], 14, 20 - clovers)
        has_room_for_guards = clovers + sum(points > 0 for points in always) >= 8
        if sum(map(abs, always)) != 93 or not has_room_for_guards:
            continue
        kinds = sorted(kinds[:14], key=abs)[:7] + kinds[14:]
        for _ in range(50):
            if sum(map(abs, base_only := _tiles(draws, kinds, 2, 8))) == 28:
                return [*always, *["clover"] * clovers], base_only, small * 2


def generate_set(draws: Draws) -> dict[str, Any]:
    always, base_only, small = _course(draws)
    risks = sorted(draws.shuffled([1, 2, 4, 5, 6, 7, 8, 9])[:4])
    copies = draws.split(7, [(1, 2)] * 4)
    risk_tiles = [{"points": p, "count": n} for p, n in zip(risks, copies, strict=True)]
    for_discs = 66 - sum(tile["points"] * tile["count"] for tile in risk_tiles)
    # Few cards that stand still or go back, or games would drag on.
    by_value = draws.split(60, [(2, 7 if value < 1 else 14) for value in _CARD_VALUES])
    yellows = draws.split(draws.between(8, 30), [(1, count - 1) for count in by_value])
    return {
        "guards": 8,
        "die": 6,
        "tiles": draws.shuffled([*always, *base_only, *small]),
        "hoch2": {
            "left_out": base_only,
            "hat_points": 10,
            "cap_points": -10,
            "discs": sorted(draws.split(for_discs, [(1, 10)] * 8)),
            "risk_tiles": [{"points": 3, "not_with_players": [2, 4]}, *risk_tiles],
            "cards": [
                {"value": value, "orange": count - yellow, "yellow": yellow}
                for value, count, yellow in zip(_CARD_VALUES, by_value, yellows, strict=True)
            ],
        },
        "nochmal": {
            "left_out": small,
            "lap_chips": sorted(draws.split(10, [(1, 6)] * 4), reverse=True),
            "flixxy_die": ["may_not"] * 2
            + [draws.choice(["must", "may", "may_not"]) for _ in range(4)],
        },
    }
