"""Havic's generated sets: three decks of other cards, each priced roughly by its strength.

The spaces follow the number of cards of each family, the most peons in a deck, the largest number
on a card, and the most that a deck can raise peons by. So those are the default set's.
"""

from typing import Any

from vexzoo.envs.authoring import Draws
from vexzoo.envs.havic.card_set import PROPERTIES
from vexzoo.envs.havic.state import DECK_SIZE

_MOST_PEONS, _LARGEST, _MOST_RAISED, _MOST_COPIES, _HIGHEST_PRICE = 18, 7, 13, 4, 6
# By deck: its resources, and its kinds of peon and of effect. Each has two kinds of article.
_DECKS = {
    "kegger": (["alcohol"], 7, 5),
    "lounge": (["cigarettes"], 7, 5),
    "dorm": (["alcohol", "cigarettes"], 6, 4),
}
_PEOPLE = "Freshman Senior Tutor Poet Athlete Drummer Intern Scholar Prefect Slacker"
_EVENTS = "Prank Party Quiz Rumour Stunt Lecture Dare Rally Mishap Scheme"
_THINGS = "Gadget Banner Kettle Poster Whistle Locker Trophy Lamp Bicycle Radio"

# What a card does, its highest amount, and the price of each unit of that amount in tenths.
_Use = tuple[dict[str, Any], int, int]
_ENEMY_PEON = {"targets": ["enemy_peon"]}
_REPEATABLE: list[_Use] = [
    ({"does": "damage", "targets": ["opponent"]}, 5, 6),
    ({"does": "damage", "targets": ["opponent", "enemy_peon"]}, 5, 7),
    ({"does": "damage", **_ENEMY_PEON}, 7, 6),
    ({"does": "restore", "targets": ["you"]}, 7, 4),
    ({"does": "draw", "targets": ["you"]}, 3, 13),
    ({"does": "stealth", "targets": ["own_peon"]}, 3, 7),
    ({"does": "whack", **_ENEMY_PEON}, 3, 7),
]
_ONCE: list[_Use] = [
    ({"does": "damage", **_ENEMY_PEON, "only_whacked": True}, 7, 3),
    ({"does": "damage", **_ENEMY_PEON, "each": True}, 3, 16),
    ({"does": "damage", "targets": ["own_peon", "enemy_peon"], "each": True}, 5, 9),
    ({"does": "discard", "targets": ["opponent"]}, 3, 14),
    ({"does": "destroy", "targets": ["enemy_property", "enemy_article"]}, 1, 30),
    ({"does": "return", "targets": ["hospital"]}, 3, 13),
    ({"does": "fetch", "targets": ["you"]}, 2, 14),
]
_RAISE = {"does": "raise", "targets": ["own_peon"]}


def _cost(draws: Draws, resources: list[str], price: int) -> dict[str, int]:
    price = min(max(price, 1), _HIGHEST_PRICE)
    return dict(zip(resources, draws.split(price, [(0, 6)] * len(resources)), strict=True))


def _peon(draws: Draws, resources: list[str], price: int) -> dict[str, Any]:
    stealth = draws.chance(0.25)
    points = min(max(2 * price + draws.between(0, 3) - 2 * stealth, 2), 2 * _LARGEST)
    damage, toughness = draws.split(points, [(1, _LARGEST)] * 2)
    card = {"name": draws.name(_PEOPLE), "cost": _cost(draws, resources, price)}
    return card | {"damage": damage, "toughness": toughness, "stealth": stealth}


def _effect(draws: Draws, resources: list[str], use: _Use, least: int = 1) -> dict[str, Any]:
    does, most, tenths = use
    amount = draws.between(least, most)
    cost = _cost(draws, resources, (amount * tenths + draws.between(-5, 14)) // 10)
    return {"name": draws.name(_EVENTS), "cost": cost, **does, "amount": amount}


def _article(draws: Draws, resources: list[str], use: _Use) -> dict[str, Any]:
    does, _, tenths = use
    amount = draws.between(1, 2) if tenths < 7 else 1
    card = {"name": draws.name(_THINGS), "cost": _cost(draws, resources, draws.between(2, 4))}
    price = (amount * tenths + draws.between(0, 14)) // 10
    use_cost = _cost(draws, resources, price) if price else {}
    return card | does | {"amount": amount, "use_cost": use_cost}


def _raising(draws: Draws, resources: list[str]) -> list[tuple[dict[str, Any], int]]:
    """Two effects with their copies, which together raise by `_MOST_RAISED`."""
    shapes = [(amount, n) for amount in range(1, 6) for n in range(1, _MOST_COPIES + 1)]
    pairs = [(a, b) for a in shapes for b in shapes if a[0] * a[1] + b[0] * b[1] == _MOST_RAISED]
    chosen = draws.choice([(a, b) for a, b in pairs if a[0] < b[0] and a[1] + b[1] >= 5])
    return [(_effect(draws, resources, (_RAISE, amount, 4), amount), n) for amount, n in chosen]


def generate_set(draws: Draws) -> dict[str, Any]:
    made: dict[str, Any] = {"sanity": 21, "hand": 8, "peons": [], "effects": [], "articles": []}
    fullest, raising, decks = draws.choice(list(_DECKS)), draws.choice(list(_DECKS)), []
    for name, (resources, peon_kinds, effect_kinds) in _DECKS.items():
        curve = draws.between(3, _HIGHEST_PRICE)
        prices = [draws.between(1, 2), *(draws.between(1, curve) for _ in range(peon_kinds - 2))]
        peons = [_peon(draws, resources, price) for price in [*sorted(prices), curve + 1]]
        if name == fullest:
            peons[-1][draws.choice(["damage", "toughness"])] = _LARGEST
        count = _MOST_PEONS if name == fullest else draws.between(15, _MOST_PEONS)
        copies = [*zip(peons, draws.split(count, [(1, _MOST_COPIES)] * peon_kinds), strict=True)]
        fixed = _raising(draws, resources) if name == raising else []
        uses = draws.shuffled(_REPEATABLE + _ONCE)[: effect_kinds - len(fixed)]
        effects = [_effect(draws, resources, use) for use in uses]
        articles = [_article(draws, resources, use) for use in draws.shuffled(_REPEATABLE)[:2]]
        others, left = effects + articles, DECK_SIZE - count - sum(n for _, n in fixed)
        count = min(left - draws.between(22, 26), _MOST_COPIES * len(others))
        copies += zip(others, draws.split(count, [(1, _MOST_COPIES)] * len(others)), strict=True)
        shares = draws.split(left - count, [(10, DECK_SIZE)] * len(resources))
        cards = {PROPERTIES[r != "alcohol"]: n for r, n in zip(resources, shares, strict=True)}
        decks.append({"name": name, "cards": cards | {c["name"]: n for c, n in copies + fixed}})
        made["peons"] += peons
        made["effects"] += effects + [card for card, _ in fixed]
        made["articles"] += articles
    return made | {"decks": decks}
