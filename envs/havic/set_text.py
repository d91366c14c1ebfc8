"""The cards, decks and numbers of the set in play, for a player."""

from vexzoo.envs.authoring import markdown_table
from vexzoo.envs.havic.card_set import PROPERTIES, ArticleCard, CardSet, EffectCard, PeonCard
from vexzoo.envs.havic.state import Config

_TYPES = {PeonCard: "peon", EffectCard: "effect", ArticleCard: "article"}


def set_text(config: Config, cards: CardSet) -> str:
    brewery, store = PROPERTIES
    rows = [
        [brewery, "property", "", "gives 1 alcohol"],
        [store, "property", "", "gives 1 cigarette"],
        *([card.name, _TYPES[type(card)], str(card.cost), card.text()] for card in cards.playable),
    ]
    for row in rows:
        decks = [deck for deck in cards.decks if deck.cards.get(row[0])]
        row.append(", ".join(f"{deck.name} {deck.cards[row[0]]}" for deck in decks))
    return (
        f"Each player starts with {cards.sanity} sanity and a hand of {cards.hand}. A peon's text "
        "is its damage/toughness.\n\n"
        + markdown_table(["card", "type", "cost", "text", "copies by deck"], rows)
    )
