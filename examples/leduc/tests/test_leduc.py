"""Leduc poker's tests. Each expected value is worked out from the rules."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pytest

from vexzoo import agents, envs
from vexzoo.envs import testing

GAME = "leduc.game:GAME"
DECK = ["Js", "Jh", "Qs", "Qh", "Ks", "Kh"]
MOVES = ["fold", "call", "raise"]  # by action id


def table(cards: str, bets: str = "", public: str | None = None, **options: Any) -> envs.GameEnv:
    env = envs.make(GAME, **options)
    position = {"cards": cards.split(), "public": public, "bets": bets.split()}
    env.reset(seed=0, options={"position": position})
    return env


def legal(env: envs.GameEnv) -> list[str]:
    return [MOVES[action] for action in np.flatnonzero(env.last()[0]["action_mask"])]


def play(env: envs.GameEnv, bets: str) -> envs.GameEnv:
    for bet in bets.split():
        env.step(MOVES.index(bet))
    return env


def test_the_contract() -> None:
    testing.check_game(GAME)


@pytest.mark.parametrize(
    ("bets", "to_act", "moves"),
    [
        ("", "player_0", "call raise"),  # nobody folds while the stakes are equal
        ("call", "player_1", "call raise"),
        ("raise", "player_1", "fold call raise"),
        ("call raise raise", "player_1", "fold call"),  # no third raise
        ("raise raise call", "player_0", "call raise"),  # the second round starts afresh
        ("call call raise raise", "player_0", "fold call"),
    ],
)
def test_who_may_do_what(bets: str, to_act: str, moves: str) -> None:
    env = play(table("Ks Jh"), bets)
    assert (env.agent_selection, legal(env)) == (to_act, moves.split())


@pytest.mark.parametrize(
    ("cards", "public", "first_round", "second_round", "chips"),
    [
        ("Ks Qh", "Js", "call call", "call call", 1),  # the higher rank takes the ante
        ("Ks Jh", "Js", "raise call", "call call", -(1 + 2)),  # a pair beats a king
        ("Qs Qh", "Ks", "raise call", "raise call", 0),  # equal ranks split the pot
        ("Qs Kh", "Qh", "raise raise call", "call raise raise call", 1 + 2 + 2 + 4 + 4),
        ("Ks Jh", "Kh", "raise call", "raise raise fold", -(1 + 2 + 4)),  # even the best hand
    ],
)
def test_the_pot(cards: str, public: str, first_round: str, second_round: str, chips: int) -> None:
    env = play(table(cards, first_round, public, reward="score"), second_round)
    assert env.results()["scores"] == [chips, -chips]
    assert env.rewards == {"player_0": 2 * chips, "player_1": -2 * chips}  # the lead in chips


def test_a_fold_shows_no_card_and_a_showdown_both() -> None:
    folded = play(table("Ks Jh"), "raise fold")
    assert (folded.results()["ending"], folded.results()["scores"]) == ("fold", [1, -1])
    assert "Ks" not in folded.text("player_1")
    assert "Ks" in play(table("Ks Jh", "call call", "Qs"), "call call").text("player_1")


def test_deals_and_redeals_are_even() -> None:
    env = envs.make(GAME)
    deals = Counter[tuple[str, ...]]()
    for seed in range(3600):
        env.reset(seed=seed)
        position = play(env, "call call").position()
        deals[*position["cards"], position["public"]] += 1
    assert set(deals) == set(permutations(DECK, 3))
    # Pearson's statistic has 119 degrees of freedom, and exceeds 173 once in 1,000 times.
    assert sum((count - 30) ** 2 / 30 for count in deals.values()) < 173
    env = table("Ks Jh", "call call", "Qs")
    redeals = Counter(env.redeal("player_0", seed).position()["cards"][1] for seed in range(800))
    assert set(redeals) == {"Js", "Jh", "Qh", "Kh"}
    assert sum((count - 200) ** 2 / 200 for count in redeals.values()) < 16.3  # 3 degrees


def game_tree(env: envs.GameEnv) -> Iterator[envs.GameEnv]:
    """This position and all that can follow it."""
    yield env
    if env.terminations["player_0"]:
        return
    for bet in legal(env):
        child = play(env.clone(), bet)
        position = child.position()
        if position["public"] == env.position()["public"]:
            yield from game_tree(child)
            continue
        for public in sorted(set(DECK) - set(position["cards"])):
            child.reset(options={"position": position | {"public": public}})
            yield from game_tree(child.clone())


@pytest.fixture(scope="module")
def all_positions() -> list[envs.GameEnv]:
    return [env for deal in permutations(DECK, 2) for env in game_tree(table(" ".join(deal)))]


def test_each_of_the_936_information_states_has_its_own_observation(
    all_positions: list[envs.GameEnv],
) -> None:
    observations: dict[tuple[Any, ...], set[bytes]] = {}
    for env in all_positions:
        if not env.terminations["player_0"]:
            position = env.position()
            known = position["cards"][position["player"]], position["public"], *position["bets"]
            observations.setdefault(known, set()).add(env.last()[0]["observation"].tobytes())
    # A round has 6 decisions, and 5 ways to reach the next: 6 cards × (6 + 5 × 5 cards × 6).
    assert len(observations) == 936
    assert all(len(seen) == 1 for seen in observations.values())
    assert len(set.union(*observations.values())) == 936


def test_it_is_open_spiels_game(all_positions: list[envs.GameEnv]) -> None:
    theirs = pytest.importorskip("pyspiel").load_game("leduc_poker")
    for env in all_positions:
        position, state = env.position(), theirs.new_initial_state()
        for card in position["cards"]:
            state.apply_action(DECK.index(card))
        for bet in position["bets"]:
            state.apply_action(MOVES.index(bet))
            if state.is_chance_node():
                state.apply_action(DECK.index(position["public"]))
        assert env.terminations["player_0"] == state.is_terminal()
        if state.is_terminal():
            assert env.results()["scores"] == state.returns()
        else:
            assert position["player"] == state.current_player()
            assert legal(env) == [MOVES[action] for action in state.legal_actions()]


@pytest.mark.parametrize(
    ("cards", "bets", "public", "problem"),
    [
        ("Ks Ks", "", None, "appears twice"),
        ("Ks As", "", None, "unknown card 'As'"),
        ("Ks Jh", "fold", None, "a fold is out of place"),
        ("Ks Jh", "raise fold call", None, "a call is out of place"),
        ("Ks Jh", "call call", None, "the second round has one"),
        ("Ks Jh", "raise", "Qs", "the first none"),
    ],
)
def test_a_position_that_cannot_arise(
    cards: str, bets: str, public: str | None, problem: str
) -> None:
    with pytest.raises(envs.InputError, match=problem):
        table(cards, bets, public)


@pytest.mark.parametrize(
    ("cards", "bets", "public", "move"),
    [
        ("Ks Jh", "", None, "raise"),
        ("Ks Jh", "raise", None, "call"),
        ("Ks Jh", "call call raise", "Qs", "fold"),
        ("Ks Jh", "call call raise", "Js", "raise"),
    ],
)
def test_the_heuristic(cards: str, bets: str, public: str | None, move: str) -> None:
    env = table(cards, bets, public)
    assert MOVES[agents.load("heuristic", env).act(env)] == move
