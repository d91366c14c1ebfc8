"""The suite must be able to fail: plant one fault at a time, and see its check catch it."""

import os
import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from examples import no_thanks
from tests.contract import faulty
from tests.contract.suite import every_game
from tests.tiny.game import GAME as TINY
from tests.tiny.game import WITHOUT_HEURISTIC
from vexzoo import envs
from vexzoo.envs import testing
from vexzoo.envs.core.engine.game_records import GameRecords
from vexzoo.envs.descriptions import layout_of
from vexzoo.envs.registry import make_game_spec
from vexzoo.envs.testing import completeness, positions, rewards, secrecy
from vexzoo.envs.testing.playing import legal_actions, play_on


class LeakyObservation(envs.GameEnv):
    def observe(self, agent):
        seen = super().observe(agent)
        secrets = self.state()[len(seen["observation"]) :]
        seen["observation"][0] += 1e-3 * (secrets @ np.sqrt(np.arange(len(secrets))))
        return seen


class LeakyHistory(envs.GameEnv):
    def history(self, agent):
        events = super().history(agent)
        events[:, 4] = self.state_batch.states[0].hands[1] @ range(8)
        return events


class WrongMaskBit(envs.GameEnv):
    def observe(self, agent):
        seen = super().observe(agent)
        if agent == self.agent_selection:
            seen["action_mask"][self.flipped] ^= 1
        return seen


class LostFinalReward(envs.GameEnv):
    def last(self, observe=True):
        seen, reward, *rest = super().last(observe)
        return seen, max(reward, 0.0), *rest


def started(kind, game):
    env = kind(make_game_spec(game))
    env.reset(seed=1)
    play_on(env, 0, 2)
    return env


@every_game
def test_a_leak_is_caught(game):
    with pytest.raises(AssertionError, match="a redeal changed the view"):
        for seed in range(5):  # a redeal may happen to deal the same cards
            secrecy.check_secrets(started(LeakyObservation, game), "player_0", seed)


def test_a_secret_in_a_history_is_caught():
    with pytest.raises(AssertionError, match="a history shows a secret"):
        for seed in range(5):
            secrecy.check_history_keeps_secrets(started(LeakyHistory, TINY), "player_0", seed)


@every_game
@pytest.mark.parametrize("bit", ["missing", "extra"])
def test_a_wrong_mask_bit_is_caught(game, bit):
    env = started(envs.GameEnv, game)
    legal = legal_actions(env)
    env.flipped = legal[0] if bit == "missing" else env.last()[0]["action_mask"].argmin()
    env.__class__ = WrongMaskBit
    with pytest.raises(AssertionError, match="the mask and the legal actions differ"):
        positions.check_mask(env)


@every_game
def test_a_lost_final_reward_is_caught(game):
    with pytest.raises(AssertionError, match=r"last\(\) and rewards disagree"):
        for seed in range(3):  # a draw has no loss to lose
            rewards.play_and_add_up(LostFinalReward(make_game_spec(game)), seed)


def test_a_reshuffle_of_hands_and_an_award_to_nobody_are_caught():
    game = replace(TINY)  # both checks call the kernel itself, so nothing is compiled
    vars(game).update(reshuffle=lambda *both: TINY.redeal(*both, 0), adjudicate=lambda *_: 0)
    with pytest.raises(AssertionError, match="a reshuffle changed what player_1 knows"):
        secrecy.a_reshuffle_changes_nothing_that_any_seat_knows(game)
    with pytest.raises(AssertionError, match="adjudicate gave no set of seats"):
        rewards.a_truncated_game_goes_to_some_of_its_seats(game)


@pytest.fixture(scope="module")
def families():
    return list(completeness.families(TINY))


@pytest.mark.parametrize(
    ("field", "column"),
    [
        (name, column)
        for name, field in envs.observation_layout(TINY, observation="plain").items()
        for column in field.columns
    ],
)
def test_each_fact_that_a_plain_observation_could_lose_is_missed(
    field, column, families, monkeypatch
):
    def without_it(games, rows, seats, whole=GameRecords.observations):
        found, layout = whole(games, rows, seats), layout_of(games.game_spec)[field]
        layout.read(found)[..., layout.columns.index(column)] = 0
        return found

    monkeypatch.setattr(GameRecords, "observations", without_it)
    with pytest.raises(AssertionError, match=r"plain observation of seat \d misses what it knows"):
        for game_spec, states in families:
            completeness.check_family(game_spec.with_options(observation="plain"), states)


def run_only(name, game):
    testing.check_game(game, skip={check.name for check in testing.checks_for(game)} - {name})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "function", "line"),
    [
        (faulty.NEGATIVE_INDEX, "_reset_with_the_top", "state.pile[state.pile_size - 1]"),
        (faulty.INDEX_IN_OBSERVE, "_observe_below_any_card", "state.cards[seat, state.card - 1]"),
        (faulty.INDEX_IN_STEP, "_step_and_tip", "state.chips[state.player - 1] += 0"),
    ],
)
def test_a_negative_index_is_shown_with_its_line_and_the_way_there(game, function, line):
    with pytest.raises(AssertionError, match=r"fails no_index_is_neg.*IndexError: index -1") as e:
        testing.check_game(game)
    where, way = str(e.value).split("To get there, with NUMBA_DISABLE_JIT=1:\n")
    lines = Path(faulty.__file__).read_text(encoding="utf-8").splitlines()
    [number] = [number for number, text in enumerate(lines, 1) if line in text]
    assert f'faulty.py", line {number}, in {function}' in where and "env.reset(seed=" in way

    program = f"from vexzoo import envs\n{textwrap.dedent(way)}\nenv.observe('player_0')"
    again = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert f"line {number}, in {function}" in again.stderr and "index -1 is neg" in again.stderr


@pytest.mark.parametrize(
    ("game", "when"),
    [(faulty.FORGETS_CHIPS, "at the deal"), (faulty.FORGETS_CHIPS_LATER, "one step after")],
)
def test_a_redeal_that_forgets_what_can_be_counted_is_caught(game, when):
    with pytest.raises(AssertionError, match=rf"changes state\.chips\[\d\], .* does so {when}"):
        run_only("a_redeal_keeps_what_its_seat_can_work_out", game)


def test_an_observation_that_lacks_a_fact_is_caught_without_positions_to_edit(monkeypatch):
    def without_the_card(games, rows, seats, whole=GameRecords.observations):
        found = whole(games, rows, seats)
        found[:, no_thanks.TABLE.card] = 0
        return found

    monkeypatch.setattr(GameRecords, "observations", without_the_card)
    monkeypatch.setattr(completeness, "_successors", lambda env: [])
    with pytest.raises(AssertionError, match=r"misses what it knows: .*/state/card"):
        completeness.observations_hold_exactly_what_their_seats_know(no_thanks.GAME)


@pytest.mark.parametrize(
    ("game", "check", "problem"),
    [
        (faulty.OPEN_HANDS, "masks_secrets_and_positions_hold", "in its text view"),
        (faulty.MUTE, "every_action_and_event_has_words", "an event has no text"),
        (
            faulty.CRASHING,
            "every_action_and_event_has_words",
            r"ZeroDivisionError.*\n.*faulty.py.*\n.*1 / 0",
        ),
    ],
)
def test_a_failure_names_its_check_and_its_cause(game, check, problem):
    with pytest.raises(AssertionError, match=f"tiny.* fails {check}: .*{problem}"):
        run_only(check, game)


@pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="nothing is compiled")
def test_rules_that_differ_as_plain_python_are_caught():
    with pytest.raises(AssertionError, match=r"(?s)the games differ.*a function"):
        run_only("the_rules_are_the_same_as_plain_python", faulty.DIFFERS_IN_PYTHON)


def test_a_game_without_a_heuristic_is_not_asked_for_one():
    run_only("the_heuristic_chooses_the_same_on_any_redeal", WITHOUT_HEURISTIC)


def test_a_misspelt_check_is_not_skipped_silently():
    with pytest.raises(envs.InputError, match="did you mean 'stubborn_play_ends_too'"):
        testing.check_game(TINY, skip=["stubborn_play_ends"])
