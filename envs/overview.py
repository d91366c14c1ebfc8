"""Describing a game, and exporting, listing and checking its sets."""

import os
from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import PathLike, write_bytes
from vexzoo.envs.common.outputs import checked_output
from vexzoo.envs.common.reading import MAX_TOML_BYTES, read_bytes
from vexzoo.envs.common.validation import checked_count, checked_path, find, require
from vexzoo.envs.core.formats.generating import (
    GENERATOR_VERSION,
    SPLITS,
    generated_name,
    generated_number,
)
from vexzoo.envs.core.formats.sets import as_toml
from vexzoo.envs.core.spec.game import DEFAULT_SET, Game
from vexzoo.envs.interfaces.batch import Batch
from vexzoo.envs.registry import find_game, make_game_spec, typed_name

_MOST_GAMES = 100_000


def describe_game(game: str | Game, **options: Any) -> dict[str, Any]:
    """Describe a game under these options, without compiling it.

    Returns:
        A dict with the game's `name`, `title`, env `id` and `version`; the `set_hash` of its cards
            and the names of its shipped `sets`; the number of `actions` and the lengths of an
            `observation` and a `state`; and `options`, each with its `value` and `meaning`.
    """
    game_spec = make_game_spec(game, **options)
    values = game_spec.options.model_dump(mode="json")
    return {
        "name": game_spec.game.name,
        "title": game_spec.game.title,
        "id": game_spec.game.env_id,
        "version": game_spec.game.version,
        "set_hash": game_spec.identity()["set_hash"],
        "sets": list(game_spec.game.sets),
        "actions": game_spec.num_actions,
        "observation": game_spec.layout.observation_size,
        "state": game_spec.layout.state_size,
        "options": {
            name: {"value": values[name], "meaning": field.description}
            for name, field in game_spec.game.options.model_fields.items()
        },
    }


def export_set(game: str | Game, path: PathLike, *, card_set: PathLike | None = None) -> None:
    """Write a set to a TOML file that you can edit.

    Args:
        game: The game that the set belongs to.
        path: The file to write. It must not exist yet.
        card_set: The name of a shipped or generated set, or None for the default set.
    """
    found = find_game(game)
    require(found.sets, f"{found.name} has no sets")
    name = None if card_set is None else os.fspath(checked_path("card_set", card_set))
    if (number := generated_number(name)) is not None:
        heading = (
            f"# The set {generated_name(number)}, by version {GENERATOR_VERSION} of the generator. "
            "All its cards are made up.\n# The default set's file explains each field and its "
            f"limits: vexzoo games {typed_name(found)} --export-set FILE\n\n"
        )
        content = (heading + as_toml(found.generated_set(number))).encode()
    else:
        source = found.sets[DEFAULT_SET] if name is None else found.find_set(name)
        content = read_bytes(source, "set", MAX_TOML_BYTES)
    write_bytes(checked_output(path), content)


def generated_sets(game: str | Game, split: str) -> list[str]:
    """Return the names of the generated sets in a `split`, "train" or "test", for `card_set`."""
    found = find_game(game)
    require(found.generate_set, f"{found.name} has no generated sets")
    numbers = list(SPLITS.values())[find("split", split, list(SPLITS))]
    return [generated_name(number) for number in numbers]


def check_set(
    game: str | Game, path: PathLike, *, games: int = 200, seed: int = 0, **options: Any
) -> dict[str, Any]:
    """Validate a set and play random games with it. A bad set raises `InputError`.

    Args:
        game: The game that the set belongs to.
        path: The set's file, or the name of a shipped or generated set.
        games: The number of random games to play.
        seed: The seed of those games.
        **options: The game's other options.

    Returns:
        A dict with the `set_hash`, the number of `actions`, the length of an `observation`, the
            number of `games`, their `mean_steps`, the count of each of their `endings`, and
            `does_not_fit`, a message for each edition or player count that cannot use the set.
    """
    require("card_set" not in options, "name the set once, not as an option too")
    checked_path("the set", path)  # None would check the default set
    games = checked_count("games", games, most=_MOST_GAMES)
    game_spec = make_game_spec(game, card_set=path, **options)
    batch = Batch(game_spec, games, auto_reset=False)
    step = batch.reset(seed)
    while not (step.terminated | step.truncated).all():
        step = batch.step(batch.random_actions())
    results = batch.results()
    endings, counts = np.unique(results["ending"], return_counts=True)
    return {
        "set_hash": game_spec.identity()["set_hash"],
        "actions": game_spec.num_actions,
        "observation": game_spec.layout.observation_size,
        "games": games,
        "mean_steps": float(results["steps"].mean()),
        "endings": dict(zip(endings.tolist(), counts.tolist(), strict=True)),
        "does_not_fit": _misfits(game, path),
    }


def _misfits(game: str | Game, path: PathLike) -> list[str]:
    """List the set's problems under the game's other editions, expansions and player counts."""
    found, problems = find_game(game), []
    for variant in found.variants:
        shape = {key: variant[key] for key in ("edition", "num_players") if key in variant}
        shape |= found.options.expansions_in(variant)
        try:
            make_game_spec(game, card_set=path, **shape)
        except InputError as error:
            problems.append(f"{shape}: {error}")
    return list(dict.fromkeys(problems))
