"""The traits of Hex Effects' seats and cards."""

import numpy as np

from vexzoo.envs.authoring import (
    Array,
    Traits,
    crossed_traits,
    seat_traits,
    traits_at,
    traits_by_member,
)
from vexzoo.envs.hex_effects.layout import Field
from vexzoo.envs.hex_effects.state import Config, Effect

_COPY_SCALE = 0.2
_AMOUNT_SCALE, _LARGEST_AMOUNT = 0.25, 8  # "all" counts as that many cards


def _card_traits(config: Config) -> Traits:
    """A Remedy also has the traits of the Hex that it treats."""
    hexes, kind = int(config.num_hexes), np.arange(config.num_kinds)
    is_remedy = (hexes <= kind) & (kind < config.disaster)
    copies, hex_of = (np.asarray(row)[kind] for row in (config.copies, config.hex_of))
    # Both are [kind, Hex].
    treats = is_remedy[:, None] * (hex_of[:, None] == np.arange(hexes))
    causes = np.asarray(config.causes)[kind, None] >> np.arange(hexes) & 1
    punishments: Array = np.asarray(config.punishments)[:hexes]
    amounts = _AMOUNT_SCALE * np.minimum(punishments["amount"], _LARGEST_AMOUNT)
    harms = traits_by_member("punishment", Effect, punishments["effect"], amounts)
    of_hex = {
        **harms,
        "hex_copies": _COPY_SCALE * copies[:hexes],
        "remedy_copies": _COPY_SCALE * copies @ treats,
        "caused_by": _AMOUNT_SCALE * _COPY_SCALE * copies @ causes,
    }
    concerns = treats + np.eye(len(kind), hexes)
    return {
        "is_hex": kind < hexes,
        "is_remedy": is_remedy,
        "is_disaster": kind == config.disaster,
        "is_jinx": kind == config.jinx,
        "is_snake_oil": kind == config.snake_oil,
        "copies": _COPY_SCALE * copies,
        **{name: concerns @ values for name, values in of_hex.items()},
        "causes": _AMOUNT_SCALE * causes.sum(axis=1),
        **{f"causes_{name}": causes @ values for name, values in harms.items()},
    }


def traits(config: Config) -> dict[Field, Traits | tuple[Traits, Traits]]:
    seats, rivals, cards = seat_traits(config), seat_traits(config, 1), _card_traits(config)
    hexes = traits_at(cards, slice(config.num_hexes))
    remedies = traits_at(cards, slice(config.num_hexes, config.disaster))
    return {
        Field.ROLES: ({}, seats),
        Field.SEATS: seats,
        Field.PARTNERS: rivals,
        **dict.fromkeys([Field.TARGET, Field.MY_SHADOW], hexes),
        Field.MY_REMEDIES: remedies,
        Field.RIVAL_SHADOWS: crossed_traits(rivals, hexes),
        Field.COVERS: (seats, remedies),
        Field.CARDS: cards,
        **dict.fromkeys([Field.PUBLIC, Field.HANDS], (seats, cards)),
        **dict.fromkeys([Field.KNOWN, Field.EXPOSED], (rivals, cards)),
        Field.GLIMPSES: (seats, seats),
    }
