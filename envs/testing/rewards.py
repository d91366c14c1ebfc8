"""Rewards agree in every interface, and all games end."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vexzoo.envs.common.arrays import Array
from vexzoo.envs.core.spec.actions import LEAVE, decode
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.interfaces.batch import Batch, Timestep
from vexzoo.envs.making import make, make_batch
from vexzoo.envs.testing.playing import Coverage, Options, random_action, sample_envs

_REWARDS = ("win", "shaped", "score")


class Played(NamedTuple):
    returns: Array  # by seat
    actions: list[int]
    results: dict[str, Any]
    could_forfeit_at: list[int]  # the steps that had an illegal action


def _close(first: Any, second: Any, tolerance: float = 1e-9) -> bool:
    return bool(np.allclose(first, second, rtol=0, atol=tolerance))


def play_and_add_up(env: GameEnv, seed: int, forfeit_at: int | None = None) -> Played:
    """Play a random game, and check that both ways to add up its rewards agree."""
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    actions: list[int] = []
    could_forfeit_at = []
    from_last, from_rewards = dict.fromkeys(env.agents, 0.0), dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        assert type(terminated) is bool and type(truncated) is bool, "the flags are not bools"
        from_last[agent] += reward
        if terminated or truncated:
            results = info["results"]
            env.step(None)
        else:
            illegal = np.flatnonzero(seen["action_mask"] == 0)
            if len(illegal):
                could_forfeit_at.append(len(actions))
            quits = len(actions) == forfeit_at
            actions.append(int(illegal[0]) if quits else random_action(env, rng))
            env.step(actions[-1])
        for other, reward in env.rewards.items():
            from_rewards[other] += reward
    returns = np.array(list(from_last.values()))
    assert _close(returns, list(from_rewards.values())), "last() and rewards disagree"
    assert _close(returns.sum(), 0), f"the rewards do not sum to zero: {returns}"
    _check_against_results(env.game_spec.options.reward, returns, results)
    return Played(returns, actions, results, could_forfeit_at)


def _check_against_results(reward: str, returns: Array, results: dict[str, Any]) -> None:
    seats, ending = len(returns), results["ending"]
    if reward == "shaped" or (reward, ending) == ("score", "forfeit"):
        return
    outcomes = np.array(results["shares" if reward == "win" else "scores"])
    leads = (seats * outcomes - outcomes.sum()) / (seats - 1) * (ending != "truncated")
    assert _close(returns, leads), f"the rewards {returns} are not those of {results}"


def _check_in_a_batch(game: Game, options: Options, seed: int, played: Played) -> None:
    batch = make_batch(game, 1, **options)
    batch.reset(seed=[seed])
    returns = np.zeros(batch.num_players)
    for action in played.actions:
        step = batch.step([action])
        returns += step.rewards[0]
    results = {name: column.tolist()[0] for name, column in batch.final_results().items()}
    assert step.truncated[0] == (results["ending"] == "truncated") != step.terminated[0], (
        f"a batch's flags do not fit the ending {results['ending']}"
    )
    assert results == played.results, f"a batch ends in {results}, an env in {played.results}"
    assert _close(returns, played.returns, 1e-4), f"a batch pays {returns}, not {played.returns}"


def the_env_and_the_batch_pay_the_same(game: Game, options: Options) -> None:
    options = {**options, "reward": "shaped", "max_steps": 600}
    _check_in_a_batch(game, options, 2, play_and_add_up(make(game, **options), seed=2))


def _check_ending(game: Game, options: Options, forfeit_at: int | None = None) -> Played:
    played = play_and_add_up(make(game, **options), 3, forfeit_at)
    results = played.results
    assert _close(sum(results["shares"]), results["ending"] != "truncated"), (
        f"finish() was given no winner: {results}"
    )
    assert sorted(results["turn_order"]) == list(range(len(played.returns))), (
        f"the turn order is not of all seats: {results}"
    )
    _check_in_a_batch(game, options, 3, played)
    return played


def each_kind_of_ending_pays_what_it_should(game: Game) -> Coverage:
    coverage = {"truncations": 0, "forfeits": 0}
    for reward in _REWARDS:
        options = {"reward": reward, "on_illegal": "forfeit"}
        whole = _check_ending(game, options)
        if len(whole.actions) > 1:
            cut = _check_ending(game, {**options, "max_steps": min(5, len(whole.actions) - 1)})
            assert cut.results["ending"] == "truncated", f"max_steps led to {cut.results}"
            coverage["truncations"] += 1
        if whole.could_forfeit_at:
            given_up = _check_ending(game, options, whole.could_forfeit_at[:4][-1])
            assert given_up.results["ending"] == "forfeit", f"no forfeit: {given_up.results}"
            coverage["forfeits"] += 1
    return coverage


def _finished(
    game: Game, options: Options, size: int, choose: Callable[[Batch, Timestep], Array]
) -> tuple[Batch, Array]:
    """A batch with each game played to its end, and the seats' returns."""
    batch = make_batch(game, size, auto_reset=False, **options)
    step = batch.reset(seed=0)
    returns = np.zeros((size, batch.num_players))
    while not (over := step.terminated | step.truncated).all():
        step = batch.step(np.where(over, LEAVE, choose(batch, step)))
        returns += step.rewards
    return batch, returns


def a_truncated_game_goes_to_some_of_its_seats(game: Game) -> None:
    for env in sample_envs(game, {}, 10):
        winners = game.adjudicate(env.state_batch.states[0], env.game_spec.config)
        assert 0 < winners < 2**env.game_spec.num_players, (
            f"adjudicate gave no set of seats, but {winners}, at {env.position()}"
        )


def quitting_never_pays_better_than_playing_on(game: Game) -> Coverage:
    for reward in ("shaped", "score"):
        options = {"reward": reward, "on_illegal": "forfeit"}
        _, played = _finished(game, options, 64, lambda batch, _: batch.random_actions())
        batch, given_up = _finished(game, options, 64, lambda _, t: t.action_mask.argmin(axis=1))
        results = batch.results()
        rows = np.flatnonzero(results["ending"] == "forfeit")
        best = given_up[rows, results["shares"][rows].argmin(axis=1)].max(initial=-np.inf)
        assert best <= played.min() + 1e-4, (
            f'with reward="{reward}" a forfeit pays {best} and a game {played.min()}: '
            "is the config's potential_span or score_span too small?"
        )
    return {"games that were quit": len(rows)}


def skipping_forced_decisions_adds_up_their_rewards(game: Game) -> None:
    def lowest(_: Batch, step: Timestep) -> Array:
        actions: Array = step.action_mask.argmax(axis=1)
        return actions

    options = {"reward": "shaped", "max_steps": 300}
    asked, expected = _finished(game, options, 8, lowest)
    skipped, returns = _finished(game, {**options, "skip_forced": True}, 8, lowest)
    assert _close(returns, expected, 1e-4), "skipping forced decisions changed the rewards"
    assert skipped.state_batch.states.tobytes() == asked.state_batch.states.tobytes(), (
        "skipping forced decisions changed the games"
    )


def stubborn_play_ends_too(game: Game, options: Options) -> None:
    def stubbornly(_: Batch, step: Timestep) -> Array:
        first = step.action_mask.argmax(axis=1)
        last = step.action_mask.shape[1] - 1 - step.action_mask[:, ::-1].argmax(axis=1)
        stalling = np.where(step.player % 2, first, last)
        actions: Array = np.choose(np.arange(3), [first, last, stalling])
        return actions

    batch, returns = _finished(game, {**options, "max_steps": 500}, 3, stubbornly)
    results = batch.results()
    assert all(results["ending"]), "a game has an ending that is not among its `endings`"
    assert (results["steps"] <= 500).all(), "a game went on past max_steps"
    assert _close(returns.sum(axis=1), 0, 1e-5), f"the rewards do not sum to zero: {returns}"


def every_kind_of_move_and_event_occurs(game: Game) -> None:
    declared: set[int] = set()
    moves: set[int] = set()
    events: set[int] = set()
    for options in ({}, *game.variants):
        batch = make_batch(game, 48, auto_reset=False, history=True, **options)
        batch.reset(seed=0)
        games, spec = batch.state_batch, batch.game_spec
        for _ in range(1200):
            games.play(games.rows, batch.random_actions())
        played = np.unique(np.concatenate([games.action_history(row) for row in range(48)]))
        moves |= {decode(spec.config, action)[0] for action in played}
        declared |= set(spec.blocks)
        events |= set(np.concatenate(batch.history(0))[:, 0].tolist())
    assert moves == declared, f"random play never made {declared - moves}"
    missing = [event.name for event in game.events if event not in events]
    assert not missing, f"random play never reported {missing}"
