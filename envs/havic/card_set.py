"""Havic's set file, and how it becomes a config."""

from itertools import accumulate
from typing import Annotated, Self

from pydantic import Field, model_validator

from vexzoo.envs.authoring import (
    NOTHING,
    GameSet,
    Model,
    Name,
    between,
    counted,
    find,
    require,
    require_distinct,
    word_of,
)
from vexzoo.envs.havic.options import Options
from vexzoo.envs.havic.state import (
    DECK_SIZE,
    MAX_DECKS,
    MAX_KINDS,
    MAX_NUMBER,
    RESOURCES,
    SEATS,
    Card,
    Config,
    Target,
    Verb,
)

PROPERTIES = "Brewery", "Convenience Store"

_PLAYERS = Target.YOU, Target.OPPONENT
_PEONS = Target.OWN_PEON, Target.ENEMY_PEON
_TARGETS: dict[Verb, tuple[Target, ...]] = {
    Verb.DAMAGE: _PLAYERS + _PEONS,
    Verb.RESTORE: _PLAYERS,
    Verb.DRAW: _PLAYERS,
    Verb.DISCARD: (Target.OPPONENT,),
    Verb.RAISE: _PEONS,
    Verb.STEALTH: _PEONS,
    Verb.WHACK: _PEONS,
    Verb.DESTROY: (Target.ENEMY_PROPERTY, Target.ENEMY_ARTICLE),
    Verb.RETURN: (Target.HOSPITAL,),
    Verb.FETCH: (Target.YOU,),
}

Count = Annotated[int, between(0, DECK_SIZE)]
Positive = Annotated[int, between(1, MAX_NUMBER)]


class Cost(Model):
    alcohol: Count = 0
    cigarettes: Count = 0

    def __str__(self) -> str:
        alcohol = [f"{self.alcohol} alcohol"] * bool(self.alcohol)
        cigarettes = [counted(self.cigarettes, "cigarette")] * bool(self.cigarettes)
        return " + ".join(alcohol + cigarettes) or "free"


class PeonCard(Model):
    name: Name
    cost: Cost
    damage: Annotated[int, between(0, MAX_NUMBER)]
    toughness: Positive
    stealth: bool = False

    def text(self) -> str:
        return f"{self.damage}/{self.toughness}{', stealth' if self.stealth else ''}"


class EffectCard(Model):
    name: Name
    cost: Cost
    does: Annotated[Verb, word_of(Verb, "effect")]
    amount: Positive = 1
    targets: list[Annotated[Target, word_of(Target, "target")]] = Field(min_length=1)
    each: bool = False
    only_whacked: bool = False

    @model_validator(mode="after")
    def _aims_at_what_it_can_affect(self) -> Self:
        valid = ", ".join(target.name.lower() for target in _TARGETS[self.does])
        require(
            set(self.targets) <= set(_TARGETS[self.does]),
            f"targets: {self.does.name.lower()} can aim only at {valid}",
        )
        self.targets = sorted(set(self.targets))
        hurts_peons = self.does == Verb.DAMAGE and not set(self.targets).isdisjoint(_PEONS)
        require(hurts_peons or not self.only_whacked, "only_whacked goes with damage to a peon")
        require(
            not self.each or (hurts_peons and set(self.targets) <= set(_PEONS)),
            "each goes with damage whose only targets are peons",
        )
        return self

    def text(self) -> str:
        targets = (" and " if self.each else " or ").join(map(self._target_text, self.targets))
        return f"{self.does.name.lower()} {self.amount}: {targets}"

    def _target_text(self, target: Target) -> str:
        marks = "each " * self.each + "whacked " * (self.only_whacked and target in _PEONS)
        return marks + target.name.lower().replace("_", " ")


class ArticleCard(EffectCard):
    use_cost: Cost = Cost()

    def text(self) -> str:
        return super().text() + (f", for {self.use_cost}" if self.use_cost != Cost() else "")


class Deck(Model):
    name: Name
    cards: dict[str, Count]


class CardSet(GameSet):
    sanity: Annotated[int, between(1, 999)]
    hand: Count
    peons: list[PeonCard] = Field(default_factory=list)
    effects: list[EffectCard] = Field(default_factory=list)
    articles: list[ArticleCard] = Field(default_factory=list)
    decks: list[Deck] = Field(min_length=1, max_length=MAX_DECKS)

    @property
    def playable(self) -> list[PeonCard | EffectCard]:
        """The cards after the properties, in the order of their kinds."""
        return [*self.peons, *self.effects, *self.articles]

    @property
    def names(self) -> list[str]:
        return [*PROPERTIES, *(card.name for card in self.playable)]

    @property
    def deck_names(self) -> list[str]:
        return [deck.name for deck in self.decks]

    @model_validator(mode="after")
    def _decks_are_whole(self) -> Self:
        names = self.names
        require(len(names) <= MAX_KINDS, f"a set has at most {MAX_KINDS - RESOURCES} cards")
        require_distinct("card", names)
        require_distinct("deck", self.deck_names)
        for deck in self.decks:
            what = f"card in the deck {deck.name!r}"
            require_distinct(what, deck.cards)
            copies = {names[find(what, name, names)]: n for name, n in deck.cards.items()}
            deck.cards = {name: n for name, n in copies.items() if n}
            size = sum(copies.values())
            require(size == DECK_SIZE, f"the deck {deck.name!r} has {size} cards, not {DECK_SIZE}")
        return self


def _configure_card(record: Card, card: PeonCard | EffectCard) -> None:
    record.cost[:] = card.cost.alcohol, card.cost.cigarettes
    record.price = card.cost.alcohol + card.cost.cigarettes
    if isinstance(card, PeonCard):
        record.damage, record.toughness, record.stealth = card.damage, card.toughness, card.stealth
    else:
        record.verb, record.amount = card.does, card.amount
        record.targets = sum(1 << target for target in card.targets)
        record.each, record.only_whacked = card.each, card.only_whacked
    if isinstance(card, ArticleCard):
        record.use_cost[:] = card.use_cost.alcohol, card.use_cost.cigarettes


def _configure_decks(config: Config, cards: CardSet) -> None:
    """The spaces fit every deck of the set, so they are the same for all pairings."""
    raising = [card for card in (*cards.effects, *cards.articles) if card.does == Verb.RAISE]
    config.num_decks = len(cards.decks)
    for number, deck in enumerate(cards.decks):
        config.copies[number][: config.num_kinds] = [deck.cards.get(n, 0) for n in cards.names]
        peons = sum(deck.cards.get(card.name, 0) for card in cards.peons)
        raised = sum(deck.cards.get(card.name, 0) * card.amount for card in raising)
        config.num_slots = max(config.num_slots, peons)
        config.most_raised = max(config.most_raised, raised)


def _most_restored(deck: Deck, cards: CardSet) -> int:
    """An effect is played once, and an article is used once in each turn that the deck allows."""
    return sum(
        deck.cards.get(card.name, 0) * card.amount * uses
        for family, uses in ((cards.effects, 1), (cards.articles, DECK_SIZE + 1))
        for card in family
        if card.does == Verb.RESTORE
    )


def configure(config: Config, options: Options, cards: CardSet) -> None:
    config.starting_sanity, config.starting_hand = cards.sanity, cards.hand
    config.potential_scale = config.potential_span = float(cards.sanity)
    sizes = RESOURCES, len(cards.peons), len(cards.effects), len(cards.articles)
    config.first_kind[:] = [0, *accumulate(sizes)]
    config.num_kinds = sum(sizes)
    for kind, card in enumerate(cards.playable, RESOURCES):
        _configure_card(config.cards[kind], card)
    config.has_sweeps = any(card.each for card in (*cards.effects, *cards.articles))
    _configure_decks(config, cards)
    restored = max(_most_restored(deck, cards) for deck in cards.decks)
    config.score_span = float(cards.sanity + SEATS * restored)  # either deck may restore a seat
    config.chosen_decks[:] = NOTHING
    if options.decks is not None:
        chosen = [find("deck", name, cards.deck_names) for name in options.decks]
        config.chosen_decks[:] = chosen
        # Stored files name their options, so each pairing must have one spelling.
        options.decks = [cards.deck_names[deck] for deck in chosen]
