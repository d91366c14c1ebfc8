"""Verflixxt's set file, and how it becomes a config."""

from collections import Counter
from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from vexzoo.envs.authoring import (
    GameSet,
    Model,
    between,
    find,
    quoted,
    require,
    require_distinct,
    word_of,
)
from vexzoo.envs.verflixxt.layout import tabulate
from vexzoo.envs.verflixxt.options import Options
from vexzoo.envs.verflixxt.state import (
    HAND_SIZE,
    MAX_CARDS,
    MAX_CHIPS,
    MAX_DISCS,
    MAX_GUARDS,
    MAX_PAWNS,
    MAX_POINTS,
    MAX_SEATS,
    MAX_SEATS_WITHOUT_NOCHMAL,
    MAX_SIDES,
    MAX_TILE_KINDS,
    MAX_TILES,
    MAX_VERFLIXXT_TILES,
    Config,
    Face,
    FlixxyDie,
)

_SHAPED_SCALE = 30.0
_MOST_PLAYERS_WITH_ALL_PAWNS = 4
_TILE_NAMES: dict[int, str] = {
    Face.MINUS: "-{}",
    Face.PLUS: "+{}",
    Face.CLOVER: "clover",
    Face.RISK: "risk {}",
    Face.VERFLIXXT: "Verflixxt",
}


def _read_tile(tile: object) -> int | str:
    if isinstance(tile, str):
        find("tile", tile, ["clover"])
        return "clover"
    if type(tile) is not int or not 0 < abs(tile) <= MAX_POINTS:
        raise ValueError(f'a tile is "clover" or ±1 to ±{MAX_POINTS}, not {quoted(tile)}')
    return tile


Tile = Annotated[int | str, PlainValidator(_read_tile)]
Points = Annotated[int, between(1, MAX_POINTS)]
Copies = Annotated[int, between(0, MAX_CARDS)]


class RiskTile(Model):
    points: Points
    count: Annotated[int, between(0, MAX_TILES)] = 1
    not_with_players: list[Annotated[int, between(2, MAX_SEATS)]] = Field(default_factory=list)


class Card(Model):
    value: Annotated[int, between(-1, 14)]
    orange: Copies = 0
    yellow: Copies = 0


class Hoch2(Model):
    left_out: list[Tile] = Field(max_length=MAX_TILES)
    hat_points: Annotated[int, between(0, MAX_POINTS)]
    cap_points: Annotated[int, between(-MAX_POINTS, 0)]
    discs: list[Points] = Field(max_length=MAX_DISCS)
    risk_tiles: list[RiskTile] = Field(max_length=MAX_TILES)
    cards: list[Card] = Field(min_length=1)

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        require_distinct("card value", (str(card.value) for card in self.cards))
        cards = sum(card.orange + card.yellow for card in self.cards)
        require(cards <= MAX_CARDS, f"cards: there are more than {MAX_CARDS}")
        forwards = any(card.value > 0 and card.orange + card.yellow for card in self.cards)
        require(forwards, "cards: none moves forwards, so no game could end")
        self.require_cards_for(MAX_SEATS_WITHOUT_NOCHMAL)
        return self

    def require_cards_for(self, seats: int) -> None:
        # Else the hands could hold all but one value, and the draw for the hats would never end.
        copies, in_hands = [card.orange + card.yellow for card in self.cards], seats * HAND_SIZE
        require(
            sum(copies) - max(copies) > in_hands,
            f"cards: beside the most common value, there must be more than {in_hands} cards",
        )


class Nochmal(Model):
    """The defaults are those of the default set, for the sets that say nothing of nochmal."""

    left_out: list[Tile] = Field(default=[-1, -1, -2, -2], max_length=MAX_TILES)
    verflixxt_places: list[Annotated[int, between(1, MAX_TILES)]] = Field(
        default=[10, 15, 20, 25], max_length=MAX_VERFLIXXT_TILES
    )
    lap_chips: list[Points] = Field(default=[4, 3, 2, 1], max_length=MAX_CHIPS)
    flixxy_die: list[Annotated[FlixxyDie, word_of(FlixxyDie, "face")]] = Field(
        default=[FlixxyDie.MUST] * 2 + [FlixxyDie.MAY] * 2 + [FlixxyDie.MAY_NOT] * 2,
        max_length=MAX_SIDES,
    )

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        require_distinct("place of a Verflixxt tile", map(str, self.verflixxt_places))
        require(
            FlixxyDie.MAY_NOT in self.flixxy_die,
            'flixxy_die: without a face "may_not", Flixxy could go round for ever',
        )
        return self


class CardSet(GameSet):
    guards: Annotated[int, between(0, MAX_GUARDS)]
    die: Annotated[int, between(1, MAX_SIDES)]
    tiles: list[Tile] = Field(min_length=1, max_length=MAX_TILES)
    hoch2: Hoch2
    nochmal: Nochmal = Field(default_factory=Nochmal)

    @model_validator(mode="after")
    def _leaves_out_what_it_has(self) -> Self:
        missing = list(Counter(self.hoch2.left_out) - Counter(self.tiles))
        require(not missing, f"hoch2 > left_out: tiles has too few of {missing}")
        return self


def _face_and_points(tile: int | str) -> tuple[Face, int]:
    if isinstance(tile, str):
        return Face.CLOVER, 0
    return Face.PLUS if tile > 0 else Face.MINUS, abs(tile)


def _editions_course(options: Options, cards: CardSet) -> list[tuple[Face, int]]:
    if options.edition == "base":
        return [_face_and_points(tile) for tile in cards.tiles]
    kept = Counter(cards.tiles) - Counter(cards.hoch2.left_out)
    course = [_face_and_points(tile) for tile in kept.elements()]
    for risk in cards.hoch2.risk_tiles:
        if options.num_players not in risk.not_with_players:
            course += [(Face.RISK, risk.points)] * risk.count
    return course


def _course(options: Options, cards: CardSet) -> list[tuple[Face, int]]:
    course = _editions_course(options, cards)
    if options.nochmal:
        for tile in cards.nochmal.left_out:
            in_play = _face_and_points(tile) in course
            require(in_play, f"nochmal > left_out: the course has too few of {tile!r}")
            course.remove(_face_and_points(tile))
        course += [(Face.VERFLIXXT, 0)] * len(cards.nochmal.verflixxt_places)
    return course


def _configure_course(config: Config, course: list[tuple[Face, int]]) -> None:
    kinds = sorted(set(course), key=lambda k: (k[0], -k[1] if k[0] == Face.MINUS else k[1]))
    require(0 < len(course) <= MAX_TILES, f"a course has 1 to {MAX_TILES} tiles, not {len(course)}")
    require(len(kinds) <= MAX_TILE_KINDS, f"a course has at most {MAX_TILE_KINDS} kinds of tile")
    config.num_tiles, config.num_tile_kinds = len(course), len(kinds)
    config.standard_course[: len(course)] = [kinds.index(tile) for tile in course]
    for kind, tile in enumerate(kinds):
        config.tiles[kind].face, config.tiles[kind].points = tile
        config.tile_copies[kind] = course.count(tile)


def _configure_hoch2(config: Config, hoch2: Hoch2) -> None:
    config.hat_points[:] = hoch2.hat_points, hoch2.cap_points
    config.num_discs = len(hoch2.discs)
    config.discs[: len(hoch2.discs)] = sorted(hoch2.discs)
    config.highest_value = max(0, *(card.value for card in hoch2.cards))
    for card in sorted(hoch2.cards, key=lambda card: card.value):
        for yellow, copies in ((False, card.orange), (True, card.yellow)):
            if copies:
                kind = config.cards[config.num_card_kinds]
                kind.value, kind.yellow, kind.copies = card.value, yellow, copies
                config.num_card_kinds += 1
                config.num_cards += copies


def _configure_nochmal(config: Config, nochmal: Nochmal) -> None:
    config.num_verflixxt_tiles = len(nochmal.verflixxt_places)
    config.verflixxt_places[: config.num_verflixxt_tiles] = sorted(nochmal.verflixxt_places)
    config.num_chips = len(nochmal.lap_chips)
    config.chips[: config.num_chips] = sorted(nochmal.lap_chips, reverse=True)
    config.flixxy_sides = len(nochmal.flixxy_die)
    config.flixxy_die[: config.flixxy_sides] = nochmal.flixxy_die


def configure(config: Config, options: Options, cards: CardSet) -> None:
    config.with_cards = options.edition == "hoch2"
    config.with_attack = options.attack
    config.nochmal = options.nochmal
    config.shuffled = options.course == "shuffled"
    few = options.num_players <= _MOST_PLAYERS_WITH_ALL_PAWNS
    config.num_pawns = MAX_PAWNS if few else MAX_PAWNS - 1
    config.die = config.highest_value = cards.die
    course = _course(options, cards)
    _configure_course(config, course)
    positive = sum(face in (Face.PLUS, Face.CLOVER) for face, _ in course)
    config.num_guards = min(cards.guards, positive)
    at_stake = sum(points for _, points in course)
    if config.with_cards:
        cards.hoch2.require_cards_for(options.num_players)
        _configure_hoch2(config, cards.hoch2)
        at_stake += sum(cards.hoch2.discs) + cards.hoch2.hat_points - cards.hoch2.cap_points
    if config.nochmal:
        _configure_nochmal(config, cards.nochmal)
        at_stake += sum(cards.nochmal.lap_chips)
    config.potential_scale = _SHAPED_SCALE
    config.potential_span = float(at_stake)
    tabulate(config)


def tile_names(config: Config) -> list[str]:
    kinds = config.tiles[: config.num_tile_kinds]
    return [_TILE_NAMES[tile.face].format(tile.points) for tile in kinds]


def card_names(config: Config) -> list[str]:
    kinds = config.cards[: config.num_card_kinds]
    return [f"{'yellow' if card.yellow else 'orange'} {card.value}" for card in kinds]
