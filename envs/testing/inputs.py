"""A position or a set with one thing changed is refused clearly, or else is safe to play."""

from typing import Any

import numpy as np

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.reading import read_toml
from vexzoo.envs.core.formats.generating import generated_number
from vexzoo.envs.core.spec.game import DEFAULT_SET, Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.testing.baselines import play_a_little
from vexzoo.envs.testing.edits import differences, edited, facts_of
from vexzoo.envs.testing.playing import (
    Coverage,
    each_observation,
    is_over,
    play_on,
    record,
    sample_envs,
)


def _check_refusal(error: InputError) -> None:
    assert "\n" not in str(error), f"a refusal has several lines: {error}"


def _check_edit(original: GameEnv, changed: GameEnv, agent: str, edit: object) -> bool:
    """Check an edit that was accepted, and return whether the agent knows of it."""
    after, known = each_observation(changed, agent), False
    if not is_over(original) and not is_over(changed):
        known = record(changed.redeal(agent, 0)) != record(original.redeal(agent, 0))
        for name, before in each_observation(original, agent).items():
            observed = (after[name] != before).any()
            assert observed or not known, (
                f"{agent} knows of {edit}, but not by its {name} observation"
            )
            assert known or not observed, f"{agent}'s {name} observation shows the secret {edit}"
    changed.text(agent)
    play_on(changed, 0, 25)
    assert changed.state_space.contains(changed.state()), f"{edit} leads out of the state's space"
    return known


def an_edited_position_is_refused_or_playable_and_observed(game: Game) -> Coverage:
    rng = np.random.default_rng(0)
    refused = noticed = 0
    for options in ({}, game.variants[0], game.variants[-1]):
        for env in sample_envs(game, options, 10):
            position, twin = env.position(), GameEnv(env.game_spec)
            facts = facts_of(position)
            for _ in range(20):
                changed = position | edited(facts, rng)
                try:
                    twin.reset(options={"position": changed})
                except InputError as error:
                    _check_refusal(error)
                    refused += 1
                    continue
                edit = differences(position, changed)
                noticed += _check_edit(env, twin, env.agents[rng.integers(len(env.agents))], edit)
    return {"positions refused": refused, "edits that a seat knew of": noticed}


def _set_as_data(game: Game, name: str) -> dict[str, Any]:
    number = generated_number(name)
    return read_toml(game.find_set(name), "set") if number is None else game.generated_set(number)


def an_edited_set_is_refused_or_playable(game: Game) -> Coverage:
    if game.default_set is None:
        return {}
    sets: dict[str | None, Any] = {}  # by the variants' `card_set`
    refused = played = 0
    rng = np.random.default_rng(0)
    for number in range(400):
        options = game.options.checked(game.variants[number % len(game.variants)], "options")
        if (name := options.card_set) not in sets:
            sets[name] = _set_as_data(game, name or DEFAULT_SET)
        changed = edited(sets[name], rng)
        try:
            game_spec = GameSpec(game, options, game.card_set.checked(changed, "the set"))
        except InputError as error:
            _check_refusal(error)
            refused += 1
            continue
        # Accepted edits pile up, so that sets drift far from the default.
        sets[name], played = changed, played + 1
        if played % 5 == 0:
            play_a_little(game_spec, number)
    return {"sets refused": refused, "sets accepted": played}
