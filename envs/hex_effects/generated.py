"""Hex Effects' generated sets: other punishments, side effects and counts, in 98 cards."""

from typing import Any

from vexzoo.envs.authoring import Draws

_HEXES = 8
_AILMENTS = "Pox Itch Fever Blight Rash Chills Gloom Hiccups Warts Jitters"
_CURES = "Tonic Salve Tea Charm Balm Syrup Amulet Drops Powder Broth"
_AMOUNTS: dict[str, list[int | str]] = {
    "lose_turns": [1, 1, 2],
    "fewer_moves": [1, "all"],
    "fewer_draws": [1, "all"],
    "take_random": [1, 2, 3, 4],
    "take_chosen": [1, 2, 3],
    "discard_random": [1, 2, 3, "all"],
    "discard_chosen": [1, 2, 3, "all"],
    "discard_remedies": [1, 1, 2, "all"],
}


def generate_set(draws: Draws) -> dict[str, Any]:
    names = [draws.name(_AILMENTS) for _ in range(_HEXES)]
    hex_counts = draws.split(draws.between(34, 44), [(3, 7)] * _HEXES)
    actions = {
        "disasters": draws.between(6, 13),
        "jinxes": draws.between(1, 6),
        "snake_oils": draws.between(2, 6),
    }
    remedy_counts = draws.split(98 - sum(hex_counts) - sum(actions.values()), [(3, 8)] * _HEXES)
    hexes, remedies = [], []
    for name, count, cures in zip(names, hex_counts, remedy_counts, strict=True):
        effect = draws.choice(list(_AMOUNTS))
        amount = draws.choice(_AMOUNTS[effect])
        hexes.append({"name": name, "count": count, "effect": effect, "amount": amount})
        causes = draws.shuffled([other for other in names if other != name])[: draws.between(1, 4)]
        remedy = {"name": draws.name(_CURES), "count": cures, "treats": name, "may_cause": causes}
        remedies.append(remedy)
    rules = {"shadow_size": 4, "starting_hand": 4, "draws": 2, "moves": 2, "hand_limit": 6}
    return rules | actions | {"hexes": hexes, "remedies": remedies}
