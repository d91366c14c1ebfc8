"""Vudù's set file, and how it becomes a config."""

import math
from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from vexzoo.envs.authoring import (
    GameSet,
    Model,
    Name,
    between,
    find,
    require,
    require_distinct,
    word_of,
)
from vexzoo.envs.vudu.dice import one
from vexzoo.envs.vudu.options import Options
from vexzoo.envs.vudu.state import (
    DRAW_PRICE,
    EXPANSION_SCHOOLS,
    FACES,
    MAX_ARTIFACT_KINDS,
    MAX_ARTIFACTS,
    MAX_BODY_PARTS,
    MAX_CURSES,
    MAX_DICE,
    MAX_INGREDIENTS,
    MAX_MILESTONES,
    MAX_PERMANENTS,
    MAX_POINTS,
    MAX_SCHOOLS,
    Breaking,
    Config,
    CurseKind,
    Effect,
)

_HIGHEST_GOAL = 99
_SCHOOL_BREAKINGS = [kind.name.lower() for kind in Breaking if kind != Breaking.PERMANENT]


def _tidy_task(task: str) -> str:
    tidy = " ".join(task.split())
    require(len(tidy) <= 400 and tidy.isprintable(), "a task is up to 400 printable characters")
    return tidy


def _school_breaking(word: str) -> str:
    return _SCHOOL_BREAKINGS[find("way of breaking", word, _SCHOOL_BREAKINGS)]


Points = Annotated[int, between(0, MAX_POINTS)]
Chance = Annotated[float, between(0, 1)]
Copies = Annotated[int, between(0, MAX_ARTIFACTS)]


class Burden(Model):
    """What every curse has, permanent or not."""

    name: Name
    task: Annotated[str, AfterValidator(_tidy_task)] = ""
    slip_chance: Chance
    body_parts: list[str] = Field(default_factory=list)


class Curse(Burden):
    ingredients: list[str] = Field(min_length=1, max_length=MAX_INGREDIENTS)
    casting_points: Points
    breaking_points: Points
    every_opponent: bool = False
    dice_lost: Annotated[int, between(0, MAX_DICE - DRAW_PRICE)] = 0


class Permanent(Burden):
    cost: Points = 1
    expansion: bool = False


class School(Model):
    name: Name
    expansion: bool = False
    breaking: Annotated[str, AfterValidator(_school_breaking)] = "plain"
    curses: list[Curse] = Field(min_length=1)

    @model_validator(mode="after")
    def _only_plain_curses_hit_all(self) -> Self:
        for curse in self.curses:
            require(
                self.breaking == "plain" or not curse.every_opponent,
                f"{curse.name!r}: only a school with plain breaking may hit every opponent",
            )
        return self


class Artifact(Model):
    name: Name
    effect: Annotated[Effect, word_of(Effect, "effect")]
    copies: Copies = 0
    expansion_copies: Copies = 0


class Slips(Model):
    crowding: Annotated[float, between(0, 10)]
    highest_chance: Chance
    body_parts: list[Name] = Field(max_length=MAX_BODY_PARTS)


def _as_defined(what: str, words: Sequence[str], names: Sequence[str]) -> list[str]:
    """The words in the spelling and the order of the list that defines them."""
    return [names[index] for index in sorted(find(what, word, names) for word in words)]


class CardSet(GameSet):
    dice: Annotated[int, between(DRAW_PRICE, MAX_DICE)]
    faces: list[Name] = Field(min_length=FACES, max_length=FACES)
    goal: Annotated[int, between(1, _HIGHEST_GOAL)]
    milestones: list[Annotated[int, between(1, _HIGHEST_GOAL)]] = Field(max_length=MAX_MILESTONES)
    starting_ingredients: Annotated[int, between(1, MAX_INGREDIENTS)]
    stubborn_points: Points
    slips: Slips
    artifacts: list[Artifact] = Field(default_factory=list, max_length=MAX_ARTIFACT_KINDS)
    permanent_curses: list[Permanent] = Field(default_factory=list, max_length=MAX_PERMANENTS)
    schools: list[School] = Field(min_length=1, max_length=MAX_SCHOOLS)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        curses = [curse for school in self.schools for curse in school.curses]
        require_distinct("face", self.faces)
        require_distinct("body part", self.slips.body_parts)
        require_distinct("milestone", map(str, self.milestones))
        require_distinct("school", (school.name for school in self.schools))
        require_distinct("artifact", (artifact.name for artifact in self.artifacts))
        require_distinct("curse", (curse.name for curse in [*curses, *self.permanent_curses]))
        require(max(self.milestones, default=0) < self.goal, "milestones must lie below the goal")
        require(len(curses) <= MAX_CURSES, f"the schools have more than {MAX_CURSES} curses")
        artifacts = sum(each.copies + each.expansion_copies for each in self.artifacts)
        require(artifacts <= MAX_ARTIFACTS, f"there are more than {MAX_ARTIFACTS} artifacts")
        require(not all(school.expansion for school in self.schools), "there is no base school")
        self.milestones.sort()
        for burden in [*curses, *self.permanent_curses]:
            what = f"body part of {burden.name!r}:"
            burden.body_parts = _as_defined(what, burden.body_parts, self.slips.body_parts)
            require_distinct(what, burden.body_parts)
        for curse in curses:
            what = f"ingredient of {curse.name!r}:"
            curse.ingredients = _as_defined(what, curse.ingredients, self.faces)
            require(
                len(curse.ingredients) <= self.dice,
                f"{curse.name!r} has more ingredients than there are dice",
            )
        return self


class Edition:
    """The cards of a set that an edition uses, in the order in which the engine numbers them."""

    def __init__(self, config: Config, cards: CardSet) -> None:
        extended = bool(config.with_expansion)
        used = [school for school in cards.schools if extended or not school.expansion]
        self.schools = sorted(used, key=lambda school: school.expansion)
        self.curses = [curse for school in self.schools for curse in school.curses]
        self.permanents = [p for p in cards.permanent_curses if extended or not p.expansion]
        self.burdens: list[Burden] = [*self.curses, *self.permanents]
        copies = [
            (each, each.copies + extended * each.expansion_copies) for each in cards.artifacts
        ]
        self.artifacts = [each for each, count in copies if count]
        self.artifact_copies = [count for _, count in copies if count]
        self.school_names = [school.name for school in self.schools]
        self.curse_names = [burden.name for burden in self.burdens]
        self.artifact_names = [artifact.name for artifact in self.artifacts]


def _require_starting_curses(config: Config, schools: Sequence[School]) -> None:
    def starters(expansion: bool) -> list[int]:
        return sorted(
            sum(len(curse.ingredients) == config.starting_ingredients for curse in school.curses)
            for school in schools
            if school.expansion == expansion
        )

    base = starters(False)[:-1] if config.with_expansion else starters(False)
    fewest = sum(base) + sum(starters(True)[:EXPANSION_SCHOOLS])
    require(
        fewest >= config.num_players,
        f"{config.num_players} players each start with a curse of {config.starting_ingredients} "
        f"ingredients, but the schools in a game may have only {fewest}",
    )


def _configure_burden(kind: CurseKind, burden: Burden, cards: CardSet) -> None:
    kind.slip_chance = burden.slip_chance
    kind.body_parts = sum(1 << cards.slips.body_parts.index(part) for part in burden.body_parts)


def _configure_curses(config: Config, edition: Edition, cards: CardSet) -> None:
    kinds = iter(config.curses)
    for number, school in enumerate(edition.schools):
        for curse, kind in zip(school.curses, kinds, strict=False):
            _configure_burden(kind, curse, cards)
            kind.school, kind.breaking = number, Breaking[school.breaking.upper()]
            kind.ingredients = sum(one(cards.faces.index(face)) for face in curse.ingredients)
            kind.num_ingredients, kind.hits_all = len(curse.ingredients), curse.every_opponent
            kind.casting_points, kind.breaking_points = curse.casting_points, curse.breaking_points
            kind.dice_lost, kind.sweeping_row = curse.dice_lost, config.num_sweeping
            config.num_sweeping += curse.every_opponent
    for permanent, kind in zip(edition.permanents, kinds, strict=False):
        _configure_burden(kind, permanent, cards)
        kind.breaking, kind.breaking_points = Breaking.PERMANENT, permanent.cost
    config.num_curses, config.num_permanents = len(edition.curses), len(edition.permanents)
    config.fewest_ingredients = min(len(curse.ingredients) for curse in edition.curses)


def _configure_numbers(config: Config, cards: CardSet) -> None:
    config.goal, config.stubborn_points = cards.goal, cards.stubborn_points
    config.crowding, config.highest_chance = cards.slips.crowding, cards.slips.highest_chance
    config.num_milestones = len(cards.milestones)
    config.milestones[: len(cards.milestones)] = cards.milestones
    config.num_dice, config.starting_ingredients = cards.dice, cards.starting_ingredients
    config.num_pairs = math.comb(cards.dice, DRAW_PRICE)


def configure(config: Config, options: Options, cards: CardSet) -> None:
    config.with_expansion = options.edition != "base"
    for seat in range(options.num_players):
        each = options.clumsiness
        config.clumsiness[seat] = each[seat] if isinstance(each, list) else each
    _configure_numbers(config, cards)
    edition = Edition(config, cards)
    _require_starting_curses(config, edition.schools)
    config.num_schools = len(edition.schools)
    config.num_base_schools = sum(not school.expansion for school in edition.schools)
    _configure_curses(config, edition, cards)
    config.num_artifact_kinds = len(edition.artifacts)
    config.num_artifacts = sum(edition.artifact_copies)
    for number, artifact in enumerate(edition.artifacts):
        kind = config.artifacts[number]
        kind.effect, kind.copies = artifact.effect, edition.artifact_copies[number]
    gains = [max(curse.casting_points, curse.breaking_points) for curse in edition.curses]
    config.potential_scale = float(cards.goal)
    config.potential_span = float(cards.goal - 1 + max(1, cards.stubborn_points, *gains))
