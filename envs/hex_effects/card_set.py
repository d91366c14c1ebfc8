"""Hex Effects' set file, and how it becomes a config."""

from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from vexzoo.envs.authoring import (
    GameSet,
    InputError,
    Model,
    Name,
    between,
    counted,
    find,
    only,
    quoted,
    require,
    require_distinct,
    word_of,
)
from vexzoo.envs.hex_effects.options import Options
from vexzoo.envs.hex_effects.state import (
    MAX_AMOUNT,
    MAX_CARDS,
    MAX_HEXES,
    MAX_REMEDIES,
    Config,
    Effect,
)

ACTION_CARDS = "Disaster", "Jinx", "Snake Oil"
_SHAPED_SCALE = 4.0

# For each effect: its words with an amount, the thing counted, and its words for "all".
_PUNISHMENT_WORDS = {
    Effect.LOSE_TURNS: ("lose {}", "turn", ""),
    Effect.FEWER_MOVES: ("{} fewer next turn", "move", "no moves next turn"),
    Effect.FEWER_DRAWS: ("draw {} fewer next turn", "card", "draw nothing next turn"),
    Effect.TAKE_RANDOM: ("the inflictor takes {} at random", "card", "the inflictor takes all"),
    Effect.TAKE_CHOSEN: ("the inflictor looks and takes {}", "card", "the inflictor takes all"),
    Effect.DISCARD_RANDOM: ("discard {} at random", "card", "discard the hand"),
    Effect.DISCARD_CHOSEN: ("discard {}", "card", "discard the hand"),
    Effect.DISCARD_REMEDIES: ("discard {} in use", "Remedy card", "discard every Remedy in use"),
}


def _read_amount(amount: object) -> int | str:
    if isinstance(amount, str):
        find("amount", amount, ["all"])
        return "all"
    if type(amount) is not int or not 1 <= amount <= MAX_AMOUNT:
        raise ValueError(f'an amount is 1 to {MAX_AMOUNT} or "all", not {quoted(amount)}')
    return amount


Copies = Annotated[int, between(0, MAX_CARDS)]
Allowance = Annotated[int, between(1, MAX_AMOUNT)]


class Hex(Model):
    name: Name
    count: Copies
    effect: Annotated[Effect, word_of(Effect, "effect")]
    amount: Annotated[int | str, PlainValidator(_read_amount)]

    @model_validator(mode="after")
    def _ends(self) -> Self:
        endless = self.effect == Effect.LOSE_TURNS and self.amount == "all"
        require(not endless, 'amount: lose_turns needs a number, not "all"')
        return self

    def punishment(self) -> str:
        some, noun, everything = _PUNISHMENT_WORDS[self.effect]
        return some.format(counted(self.amount, noun)) if type(self.amount) is int else everything


class Remedy(Model):
    name: Name
    count: Copies
    treats: str
    may_cause: list[str] = Field(default_factory=list)


class CardSet(GameSet):
    shadow_size: Annotated[int, between(1, MAX_HEXES)]
    starting_hand: Annotated[int, between(0, MAX_AMOUNT)]
    draws: Allowance
    moves: Allowance
    hand_limit: Allowance
    disasters: Copies
    jinxes: Copies
    snake_oils: Copies
    hexes: list[Hex] = Field(min_length=1, max_length=MAX_HEXES)
    remedies: list[Remedy] = Field(max_length=MAX_REMEDIES)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        require_distinct("card", card_names(self))
        require(sum(self.copies()) <= MAX_CARDS, f"there are more than {MAX_CARDS} cards")
        # Else all cards could come to lie in Shadows, and nobody would have a decision again.
        require(self.disasters + self.jinxes > 0, "there must be at least one Disaster or Jinx")
        names = [each.name for each in self.hexes]
        for remedy in self.remedies:
            try:
                remedy.treats = names[find("Hex", remedy.treats, names)]
                causes = {find("Hex", name, names) for name in remedy.may_cause}
                require_distinct("Hex", remedy.may_cause)
            except InputError as error:
                raise InputError(f"remedies > {remedy.name!r}: {error}") from None
            remedy.may_cause = [names[index] for index in sorted(causes)]
        return self

    def copies(self) -> list[int]:
        """The number of copies of each kind of card."""
        named = [each.count for each in self.hexes] + [each.count for each in self.remedies]
        return [*named, self.disasters, self.jinxes, self.snake_oils]


def card_names(cards: CardSet) -> list[str]:
    named = [each.name for each in cards.hexes] + [each.name for each in cards.remedies]
    return [*named, *ACTION_CARDS]


def _configure_cards(config: Config, cards: CardSet) -> None:
    names, copies = card_names(cards), cards.copies()
    config.num_hexes, config.num_remedies = len(cards.hexes), len(cards.remedies)
    config.num_kinds, config.num_cards = len(copies), sum(copies)
    config.copies[: len(copies)] = copies
    config.kinds = sum(only(kind) for kind, count in enumerate(copies) if count)
    config.disaster, config.jinx, config.snake_oil = map(names.index, ACTION_CARDS)
    config.treats[config.snake_oil] = only(config.num_hexes) - 1
    for kind, remedy in enumerate(cards.remedies, len(cards.hexes)):
        config.hex_of[kind] = names.index(remedy.treats)
        config.treats[kind] = only(config.hex_of[kind])
        config.causes[kind] = sum(only(names.index(name)) for name in remedy.may_cause)
    ceilings = {Effect.FEWER_MOVES: cards.moves, Effect.FEWER_DRAWS: cards.draws}
    for kind, each in enumerate(cards.hexes):
        amount = each.amount if isinstance(each.amount, int) else MAX_CARDS
        config.punishments[kind].effect = each.effect
        config.punishments[kind].amount = min(amount, ceilings.get(each.effect, amount))


def configure(config: Config, options: Options, cards: CardSet) -> None:
    seats = options.num_players
    usable = sum(min(each.count, seats) for each in cards.hexes)
    require(
        usable >= seats * cards.shadow_size,
        f"hexes: there are too few to give {seats} players {cards.shadow_size} different ones each",
    )
    config.with_deals = options.deals
    config.shadow_size, config.starting_hand = cards.shadow_size, cards.starting_hand
    config.draws, config.moves, config.hand_limit = cards.draws, cards.moves, cards.hand_limit
    _configure_cards(config, cards)
    config.potential_scale = _SHAPED_SCALE
    config.potential_span = float(config.num_hexes)
