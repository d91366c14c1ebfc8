"""Playing very many random steps, and checking the games on the way."""

import itertools
from collections import Counter

import numpy as np

from tests.soak.pieces import COUNTERS
from vexzoo import envs

GAMES_AT_ONCE = 256
STEPS_A_ROUND = 32  # after each, the pieces are counted and every game is observed
ROUNDS_A_POSITION = 16


def soak(game, options, steps, seed):
    """Play at least so many steps. Return their number, and how many games ended how."""
    batch = envs.make_batch(game, GAMES_AT_ONCE, auto_reset=False, **options)
    batch.reset(seed)
    games, spec, reader = batch.state_batch, batch.game_spec, envs.GameEnv(batch.game_spec)
    count_pieces, rng = COUNTERS[spec.game.name], np.random.default_rng(seed)
    dealt, met = count_pieces(games.states, spec.config), Counter()
    for number in itertools.count():
        before = int(games.steps.sum())
        for _ in range(STEPS_A_ROUND):
            games.play(games.rows, batch.random_actions())
        met["steps"] += int(games.steps.sum()) - before

        wrong = np.flatnonzero((count_pieces(games.states, spec.config) != dealt).any(axis=1))
        assert len(wrong) == 0, (
            f"pieces came or went: {spec.write_position(games.states[wrong[0]])}"
        )
        assert (games.legal_actions[games.running, 0] > 0).all(), "a game has no legal action"
        assert np.allclose(games.take_rewards().sum(axis=1), 0), "the rewards do not sum to zero"
        seen, space = batch.state(), batch.state_space
        assert ((seen >= space.low) & (seen <= space.high)).all(), "a state is outside its space"
        if number % ROUNDS_A_POSITION == 0:
            # Reading checks a position against the set and the rules, which is slow.
            state = games.states[rng.integers(GAMES_AT_ONCE)]
            reader.reset(options={"position": spec.write_position(state)})
            assert reader.state_batch.states.tobytes() == state.tobytes(), "a position differs"

        ended = games.rows[~games.running]
        met.update(games.results(ended)["ending"].tolist())
        if met["steps"] >= steps:
            return met
        if len(ended):
            games.deal(ended)
            dealt[ended] = count_pieces(games.states[ended], spec.config)
