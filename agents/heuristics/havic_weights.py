"""The Havic heuristic's weights: one table for sets without sweeps, and one for sets with them.

A *sweep* hits each of its targets. Where a board can be lost at a stroke, defence counts for more
than speed. The tables were tuned in games of the heuristic against itself: the first with the
default set, the second with `finals`.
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
    exposure: float = 0.08  # of an attacker's worth, if a card for the whacked would fell it

    # Cards.
    recruiting: float = 0.8  # a peon played, against one sent to the hospital
    guarding: float = 0.33  # more, of the harm that it could block
    urgency: float = 0.5  # more for a peon removed, of the harm that it could do
    card_drawn: float = 1.4
    card_discarded: float = 3.0
    property_fetched: float = 22.0  # divided by one more than my properties in play and in hand
    peon_returned: float = 0.5  # of its worth
    peon_whacked: float = 0.05  # of its worth
    property_destroyed: float = 31.0  # divided by the opponent's, those of that kind twice
    article_destroyed: float = 3.2
    article_played: float = 0.7
    relentless_article: float = 1.6  # more, for each point of damage that it deals
    trick: float = 1.2  # how much of what a card adds to this turn's attack counts
    finishing: float = 0.82  # for damage that fells a peon only together with another card

    # What it is worth to keep an effect for a better moment.
    keep_damage: float = 1.0  # for each point
    keep_sweep: float = 4.6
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
    odds_property: float = 0.35  # in play, up to five
    odds_property_in_sight: float = 0.58  # in play or in hand, up to five
    odds_article: float = 0.57
    odds_to_move: float = 0.23
    odds_winning: float = 5.9  # more, with a sure win on the table


# Those that `finals` has no cards to tune stay as they are.
_WITH_SWEEPS = Weights(
    body=1.5,
    per_damage=1.85,
    per_sanity=0.97,
    last_sanity=207.0,
    aggression=0.36,
    counterattack=2.4,
    deadly_counterattack=61.0,
    surprise=2.1,
    recruiting=0.86,
    guarding=0.31,
    urgency=0.85,
    card_drawn=1.2,
    trick=1.3,
    keep_damage=0.73,
    keep_trick=1.9,
    odds_sanity=0.031,
    odds_low_sanity=-3.9,
    odds_damage=0.01,
    odds_toughness=0.02,
    odds_pressure=0.91,
    odds_peon_in_hand=0.31,
    odds_other_in_hand=0.31,
    odds_property=0.084,
    odds_property_in_sight=0.16,
    odds_to_move=-0.077,
    odds_winning=3.7,
)

# As records, of which compiled code reads only the fields that it needs.
_TABLES = np.array(
    [Weights(), _WITH_SWEEPS], np.dtype((np.record, [(name, float) for name in Weights._fields]))
)


@compiled
def weights_of(config: Config) -> Weights:
    weights: Weights = _TABLES[int(config.has_sweeps)]
    return weights
