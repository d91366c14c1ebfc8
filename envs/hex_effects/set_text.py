"""The cards and numbers of the set in play, for a player."""

from vexzoo.envs.authoring import counted, markdown_table
from vexzoo.envs.hex_effects.card_set import ACTION_CARDS, CardSet, card_names
from vexzoo.envs.hex_effects.state import Config


def set_text(config: Config, cards: CardSet) -> str:
    texts = [f"Hex: {each.punishment()}" for each in cards.hexes]
    for remedy in cards.remedies:
        causes = ", ".join(remedy.may_cause) or "nothing"
        texts.append(f"Remedy for {remedy.treats}; may cause {causes}")
    texts += ["Action"] * len(ACTION_CARDS)
    rows = zip(card_names(cards), cards.copies(), texts, strict=True)
    return (
        f"Each player starts with {counted(cards.shadow_size, 'Hex', 'Hexes')} and a hand of "
        f"{cards.starting_hand}. A turn has {counted(cards.draws, 'draw')} and up to "
        f"{counted(cards.moves, 'move')}, and the\nhand limit is {cards.hand_limit}.\n\n"
        + markdown_table(["card", "copies", "what it is"], rows)
    )
