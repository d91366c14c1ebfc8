"""What holds in every position: its mask, its words, its arrays and its copies."""

import copy
import itertools
import pickle

import numpy as np

from vexzoo.envs.common.errors import IllegalActionError
from vexzoo.envs.core.engine import drivers
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.descriptions import observation_layout
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.making import make
from vexzoo.envs.testing.playing import (
    Options,
    is_over,
    legal_actions,
    play_on,
    record,
    reloaded,
    sample_envs,
)
from vexzoo.envs.testing.secrecy import check_history_keeps_secrets, check_secrets


def check_mask(env: GameEnv) -> None:
    mask = env.observe(env.agent_selection)["action_mask"]
    listed = env.state_batch.legal_actions[0]
    assert mask.sum() == listed[0] > 0, "the mask and the legal actions differ"
    for agent in set(env.agents) - {env.agent_selection}:
        assert not env.observe(agent)["action_mask"].any(), f"{agent} has a mask out of turn"
    before = record(env)
    for action in np.flatnonzero(mask):
        twin = env.clone()
        twin.step(action)
        assert record(twin) != before, f"action {action} changed nothing"
    illegal = np.flatnonzero(mask == 0)
    for action in illegal[:: max(1, len(illegal) // 6)]:
        try:
            env.step(action)
        except IllegalActionError as error:
            assert f"action {action} " in str(error), f"a refusal names no action: {error}"
        else:
            raise AssertionError(f"the illegal action {action} was played")
    assert record(env) == before, "an illegal action changed the game"
    # Wording each refusal is slow, so the rest are put to the test that `step` uses.
    for action in illegal:
        refused = env.state_batch.first_refused(env.state_batch.rows, np.array([action]))
        assert refused == 0, f"the illegal action {action} is not refused"


def check_position(env: GameEnv) -> None:
    # Reading a position places every card once, so this also shows that none is lost.
    assert record(reloaded(env)) == record(env), (
        f"a position does not read back as the same state; is a stale field not zeroed? "
        f"{env.position()}"
    )


def masks_secrets_and_positions_hold(game: Game, options: Options) -> None:
    for number, env in enumerate(sample_envs(game, options, 8)):
        check_position(env)
        if not is_over(env):
            check_mask(env)
        for agent in sorted({env.agent_selection, env.agents[number % len(env.agents)]}):
            twin = check_secrets(env, agent, number)
            check_history_keeps_secrets(env, agent, number)
        check_position(twin)


def every_action_and_event_has_words(game: Game) -> None:
    for env in sample_envs(game, {}, 10):
        names = [env.action_name(action) for action in range(env.game_spec.num_actions)]
        assert all(isinstance(name, str) and name for name in names), "an action has no name"
        legal = [names[action] for action in legal_actions(env)]
        assert len(set(legal)) == len(legal), f"two legal actions read the same: {legal}"
        for agent in (None, env.agents[0]):
            assert all(map(env.event_text, env.history(agent)[-40:])), "an event has no text"
        assert env.text(None), "the text view is empty"


def arrays_are_fresh_and_described(game: Game) -> None:
    for observation in game.observations:
        _check_arrays(make(game, observation=observation))


def traits_have_the_same_names_at_every_table(game: Game) -> None:
    """Otherwise one network's weights could not fit every table."""
    names: dict[str, object] = {}
    for options, observation in itertools.product([{}, *game.variants], game.observations):
        layout = observation_layout(
            game, privileged=True, **{**options, "observation": observation}
        )
        for name, field in layout.items():
            here = field.trait_names, field.column_trait_names
            assert names.setdefault(name, here) == here, f"{name} has other traits with {options}"
            assert np.isfinite([*field.traits.flat, *field.column_traits.flat]).all(), (
                f"a trait of {name} is not a finite number"
            )


def _check_arrays(env: GameEnv) -> None:
    env.reset(seed=1)
    agent = env.agent_selection
    seen, state = env.observe(agent), env.state()
    assert env.observation_space(agent).contains(seen), "an observation is outside its space"
    assert env.state_space.contains(state), "a state is outside its space"
    described = np.concatenate([field.ravel() for field in env.describe(agent).values()])
    assert np.array_equal(described, seen["observation"]), "the fields are not the observation"
    assert (state[: len(described)] == described).all(), (
        "privileged_state() writes outside the secret fields"
    )
    kept, twin = copy.deepcopy(seen), env.clone()
    for array in (*env.observe(agent).values(), env.state(), env.history(agent)):
        array[...] = 1
    assert play_on(env, 0, 30) == play_on(twin, 0, 30) and record(env) == record(twin), (
        "writing to a returned array changed the game"
    )
    assert all((seen[key] == kept[key]).all() for key in seen), "an old observation changed"


def _compiled_signatures() -> list[int]:
    return [
        len(getattr(each, "overloads", ())) for each in vars(drivers).values() if callable(each)
    ]


def copies_have_the_same_future_and_compile_nothing(game: Game) -> None:
    for env in sample_envs(game, {"reward": "shaped"}, 5):
        copies = [env.clone(), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        twins = [*copies, reloaded(env)]
        for compile_now in (env.last, env.results):
            compile_now()
        env.history(None)
        before, signatures = record(env), _compiled_signatures()
        futures = [(play_on(twin, 7, 60), record(twin)) for twin in twins]
        assert record(env) == before, "playing a copy changed the original"
        assert futures == [(play_on(env, 7, 60), record(env))] * len(twins), "a copy went astray"
        for twin in copies:
            assert twin.last()[1:] == env.last()[1:], "a copy has other rewards or flags"
            assert np.array_equal(twin.history(None), env.history(None)), (
                "a copy has another history"
            )
        assert _compiled_signatures() == signatures, "a copy was compiled anew"
