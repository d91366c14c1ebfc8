"""The traits of Havic's seats, cards, decks and slots."""

import numpy as np

from vexzoo.envs.authoring import Array, Traits, seat_traits, traits_at, traits_by_member
from vexzoo.envs.havic.layout import POINT_SCALE, TOTAL_SCALE, Field
from vexzoo.envs.havic.state import DECK_SIZE, Config, Family, Target, Verb


def _card_traits(config: Config, family: Array) -> Traits:
    cards: Array = np.asarray(config.cards)[: config.num_kinds]
    by_resource = {}
    for resource, name in enumerate(("alcohol", "cigarettes")):
        by_resource[f"gives_{name}"] = np.arange(len(cards)) == resource
        by_resource[f"cost_{name}"] = POINT_SCALE * cards["cost"][:, resource]
        by_resource[f"use_cost_{name}"] = POINT_SCALE * cards["use_cost"][:, resource]
    return {
        **traits_by_member("is", Family, family),
        **by_resource,
        **{name: POINT_SCALE * cards[name] for name in ("damage", "toughness")},
        **{name: cards[name] for name in ("stealth", "each", "only_whacked")},
        **traits_by_member("does", Verb, cards["verb"], POINT_SCALE * cards["amount"]),
        **{f"targets_{each.name.lower()}": cards["targets"] >> each.value & 1 for each in Target},
    }


def traits(config: Config) -> dict[Field, Traits | tuple[Traits, Traits]]:
    family = np.repeat(list(Family), np.diff(np.asarray(config.first_kind)))
    seats, cards = seat_traits(config), _card_traits(config, family)
    properties, peons, effects, articles = (traits_at(cards, family == each) for each in Family)
    shares = np.asarray(config.copies)[: config.num_decks, : config.num_kinds] / DECK_SIZE
    slots = {"slot": TOTAL_SCALE * np.arange(config.num_slots)}
    return {
        Field.DECKS: (seats, {name: shares @ values for name, values in cards.items()}),
        Field.SEATS: seats,
        **dict.fromkeys([Field.PROPERTIES, Field.ENEMY_PROPERTIES], properties),
        Field.PEON_CARDS: peons,
        Field.EFFECTS: effects,
        **dict.fromkeys([Field.ARTICLES, Field.ENEMY_ARTICLES], articles),
        **dict.fromkeys([Field.OWN_PEONS, Field.ENEMY_PEONS], slots),
        Field.HOSPITALS: (seats, cards),
        Field.SHOWN: (seats, peons),
        Field.ENEMY_HAND: cards,
        Field.PILES: seats,
    }
