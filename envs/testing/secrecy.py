"""No seat is shown anything that `redeal` says it cannot know."""

import numpy as np

from vexzoo.envs.common.errors import MissingExtraError
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import decode
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.making import make, make_batch
from vexzoo.envs.testing.playing import (
    Coverage,
    Options,
    each_observation,
    is_inside,
    is_over,
    legal_actions,
    record,
    sample_envs,
)

_MOVES_COMPARED = 12


def _shown_to(env: GameEnv, agent: str) -> dict[str, object]:
    seen, spec = env.observe(agent), env.game_spec
    legal = np.flatnonzero(seen["action_mask"]).tolist()
    shown = {
        "observation": seen["observation"].tolist(),
        "action mask": seen["action_mask"].tolist(),
        "names of the actions": [env.action_name(action) for action in legal],
        "text view": env.text(agent),
        "info": env.infos[agent],
        "seat to act": env.agent_selection,
    }
    shown |= {f"{name} observation": o.tolist() for name, o in each_observation(env, agent).items()}
    if label := spec.game.action_label:
        game = env.state_batch.states[0], spec.config, spec.cards
        moves = (map(int, decode(spec.config, action)) for action in legal)
        shown["labels of the actions"] = [label(*game, *move) for move in moves]
    return shown


def check_secrets(env: GameEnv, agent: str, seed: int) -> GameEnv:
    """Check a redeal of this position for the agent, and return it."""
    twin = env.redeal(agent, seed)
    before, after = _shown_to(env, agent), _shown_to(twin, agent)
    for what in before:
        assert after[what] == before[what], (
            f"a redeal changed the view of {agent}, in its {what}, at {env.position()}"
        )
    assert len(twin.history(agent)) == 0, "a redeal kept its history"
    assert record(twin.redeal(agent, seed + 1)) == record(env.redeal(agent, seed + 1)), (
        f"a redeal depends on more than the seed and what {agent} knows, at {env.position()}"
    )
    return twin


def check_history_keeps_secrets(env: GameEnv, agent: str, seed: int) -> None:
    """Where an action looks the same to a seat in two deals, so do the events that it reports."""
    if is_over(env):
        return
    first, second = env.redeal(agent, seed), env.redeal(agent, seed + 1)
    second.state_batch.states["generator"] = first.state_batch.states["generator"]
    second.state_batch.initial_states["generator"] = first.state_batch.states["generator"]
    for action in np.intersect1d(legal_actions(first), legal_actions(second))[:4]:
        twins = first.clone(), second.clone()
        for twin in twins:
            twin.step(action)
        if record(twins[0].redeal(agent, 0)) == record(twins[1].redeal(agent, 0)):
            # Cards drawn together may come in either order.
            one, other = (sorted(twin.history(agent).tolist()) for twin in twins)
            assert one == other, f"a history shows a secret to {agent}: {one} or {other}"


def check_moves_keep_their_secrets(env: GameEnv, agent: str) -> None:
    """Where a redeal says that a seat cannot tell two moves apart, neither can its history."""
    if is_over(env) or agent == env.agent_selection:
        return
    told: dict[bytes, tuple[int, bytes, list[list[int]]]] = {}  # by what the seat then knows
    for action in legal_actions(env)[:_MOVES_COMPARED].tolist():
        twin = env.clone()
        twin.step(action)
        mine = action, record(twin), sorted(twin.history(agent).tolist())
        other, state, events = told.setdefault(record(twin.redeal(agent, 0)), mine)
        assert state == mine[1] or events == mine[2], (
            f"a history shows {agent} a secret move: it tells {env.action_name(other)!r} from "
            f"{env.action_name(action)!r}, and a redeal does not, at {env.position()}"
        )


def every_kind_of_decision_keeps_its_secrets(game: Game) -> None:
    for number, env in enumerate(sample_envs(game, {}, 30, seed=100)):
        for agent in env.agents:
            check_secrets(env, agent, number)
            check_history_keeps_secrets(env, agent, number)
            if game.public_moves:  # events of a game's own may tell more than its redeal keeps
                check_moves_keep_their_secrets(env, agent)


def whole_games_keep_their_secrets_and_their_spaces(game: Game, options: Options) -> None:
    for observation in game.observations:
        _check_whole_games(game, {**options, "observation": observation})


def _check_whole_games(game: Game, options: Options) -> None:
    batch = make_batch(game, 16, **options)
    twin = make_batch(game, 16, auto_reset=False, **options)
    step, rng = batch.reset(seed=5), np.random.default_rng(5)
    for number in range(400):
        assert step.action_mask.any(axis=1).all(), "a running game has no legal action"
        listed = batch.state_batch.legal_actions[:, 0]
        assert (step.action_mask.sum(axis=1) == listed).all(), "an action is added twice"
        assert is_inside(batch.observation_space, step.observation), (
            f"a {options['observation']} observation is outside its fields' bounds"
        )
        if number % 4 == 0:
            seats = rng.integers(batch.num_players, size=16)
            twin.restore(batch.snapshot())
            redealt = twin.redeal(seats, number)
            assert (twin.observe(seats) == batch.observe(seats)).all(), (
                f"a redeal changed a {options['observation']} observation"
            )
            acting = seats == step.player
            assert (redealt.action_mask[acting] == step.action_mask[acting]).all(), (
                "a redeal changed the legal actions"
            )
            assert is_inside(batch.state_space, batch.state()), "a state is outside its bounds"
        step = batch.step(batch.random_actions())
    assert is_inside(batch.state_space, batch.final_state()), "a final state is outside its bounds"


def a_redeal_draws_secrets_and_the_future_afresh(game: Game) -> Coverage:
    env = make(game)
    env.reset(seed=3)
    twins = [env.redeal("player_0", seed) for seed in range(20)]
    generator = env.position()["generator"]
    assert all(twin.position()["generator"] != generator for twin in twins), (
        "a redeal kept the dice and shuffles to come"
    )
    redeals = len({twin.state().tobytes() for twin in twins})
    has_secret_fields = any(
        f.secret for f in game.observation_fields(env.game_spec.config).values()
    )
    if redeals == 1 and has_secret_fields:  # they may be dealt later
        assert any(
            each.redeal(each.agent_selection, seed).state().tobytes() != each.state().tobytes()
            for each in sample_envs(game, {}, 30)
            for seed in range(5)
        ), "the game has secret fields, and no redeal changes them"
    twins[0].reset()
    env.reset()
    assert record(twins[0]) != record(env), "a redeal kept the seed of later deals"
    return {"different redeals": redeals}


def a_reshuffle_changes_nothing_that_any_seat_knows(game: Game) -> Coverage:
    """Otherwise the luck that an arena subtracts from its shares would not have a mean of 0."""
    changed = 0
    for number, env in enumerate(sample_envs(game, {}, 10)):
        twin = env.clone()
        state = twin.state_batch.states[0]
        game.reshuffle(state, env.game_spec.config)
        state.generator = env.state_batch.states[0].generator
        changed += record(twin) != record(env)
        for agent in env.agents:
            assert record(twin.redeal(agent, number)) == record(env.redeal(agent, number)), (
                f"a reshuffle changed what {agent} knows, at {env.position()}"
            )
    return {} if game.reshuffle is kernels.shuffle_nothing else {"reshuffles": changed}


def pictures_keep_their_secrets(game: Game) -> None:
    if game.picture is None:  # it is the text view
        return
    for number, env in enumerate(sample_envs(game, {}, 3)):
        agent = env.agents[number % len(env.agents)]
        try:
            shown = env.picture(agent, last_move=False)
        except MissingExtraError:  # then nobody is shown one
            return
        redealt = env.redeal(agent, number).picture(agent, last_move=False)
        assert redealt.tobytes() == shown.tobytes(), (
            f"a redeal changed the picture of {agent}, at {env.position()}"
        )
