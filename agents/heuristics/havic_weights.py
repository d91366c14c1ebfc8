"""The Havic heuristic's weights: one table for sets without sweeps, and one for sets with them.

A *sweep* hits each of its targets. Where a board can be lost at a stroke, games are long, and cards
count for more than speed. Each table was tuned in games of the heuristic against itself: the first
with the default set, the second with `finals`.
"""

from typing import NamedTuple

import numpy as np

from vexzoo.envs.authoring import compiled
from vexzoo.envs.havic.state import Config


class Weights(NamedTuple):
    """In points, of which a small peon is worth about seven."""

    # What a peon is worth.
    body: float = 1.4
    per_damage: float = 2.5
    per_toughness: float = 0.3
    per_stealth_damage: float = 0.65

    # What sanity is worth: each point the same, and the last few much more.
    per_sanity: float = 0.16
    last_sanity: float = 80.0

    # Attacks.
    aggression: float = 1.35  # the opponent's sanity, against my own
    counterattack: float = 0.5  # how much of the damage that I would be open to counts
    deadly_counterattack: float = 25.0
    surprise: float = 1.8  # the damage that the opponent's hand may add to it
    exposure: float = 0.0  # of an attacker's worth, if a card that hits the whacked would fell it

    # Cards.
    recruiting: float = 0.8  # a peon played, against one sent to the hospital
    guarding: float = 0.33  # more, of the harm that it could block
    holding_back: float = 0.0  # less, for each peon of my lead, if a sweep would fell it
    urgency: float = 0.5  # more for a peon removed, of the harm that it could do
    card_drawn: float = 1.4
    card_discarded: float = 3.0
    property_fetched: float = 12.0  # divided by one more than my properties in play and in hand
    peon_returned: float = 0.5  # of its worth
    peon_whacked: float = 0.05  # of its worth
    property_destroyed: float = 31.0  # divided by the opponent's, those of that kind twice
    article_destroyed: float = 3.2
    article_played: float = 0.7
    relentless_article: float = 1.6  # more, for each point of damage that it deals
    studious_article: float = 0.0  # more, for each card that it draws
    trick: float = 1.2  # how much of what a card adds to this turn's attack counts
    finishing: float = 0.82  # for damage that fells a peon only together with another card

    # What it is worth to keep an effect for a better moment.
    keep_damage: float = 1.0  # for each point
    keep_sweep: float = 8.0
    keep_trick: float = 2.4
    keep_return: float = 1.1  # for each peon
    keep_other: float = 0.45

    # The estimate, in log-odds: a logistic fit to the results of the heuristic's games.
    odds_sanity: float = 0.096
    odds_low_sanity: float = -5.0  # divided by 3 more than the sanity
    odds_damage: float = 0.26
    odds_stealth_damage: float = 0.084
    odds_toughness: float = 0.1
    odds_pressure: float = 0.99  # times the share of the other's sanity that an attack must take
    odds_peon_in_hand: float = 0.6
    odds_other_in_hand: float = 0.46
    odds_price_in_hand: float = 0.0  # more, for each symbol of their costs
    odds_sweep_in_hand: float = 0.0  # more
    odds_property: float = 0.35  # in play, up to five
    odds_property_in_sight: float = 0.58  # in play or in hand, up to five
    odds_late_property: float = 0.0  # in play, from the sixth to the eighth
    odds_article: float = 0.57
    odds_to_move: float = 0.23
    odds_winning: float = 5.9  # more, with a sure win on the table


_WITH_SWEEPS = Weights()

# As records, of which compiled code reads only the fields that it needs.
_TABLES = np.array(
    [Weights(), _WITH_SWEEPS], np.dtype((np.record, [(name, float) for name in Weights._fields]))
)


@compiled
def weights_of(config: Config) -> Weights:
    weights: Weights = _TABLES[int(config.has_sweeps)]
    return weights
