"""Playing a network in compiled loops, one decision at a time.

Most inputs of most layers are zero and are skipped, which beats a matrix product at these sizes.
No result depends on the size of a batch or on a BLAS.
"""

import math

from vexzoo.agents.loops import goes_on as goes_on
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.compiler.memory import clear
from vexzoo.envs.core.engine.flow import advance
from vexzoo.envs.core.rules.chance import RngState, uniform
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState

# A network is the tuple of arrays that `Network.packed` makes:
WEIGHTS = 0  # float32: each layer as a row of biases, then a row for each input
CONTEXT = 1  # [layer, (start in the weights, inputs, outputs)]
SCORER = 2  # likewise, from the context to the scores
ROWS = 3  # [action, piece, (start in the weights, start in the observation, inputs)]
OWN_BIASES = 4  # [action]: start in the weights; empty for a plain MLP
WORK = 5  # float32 scratch rows
PLACES = 6  # int64 scratch
Packed = tuple[Array, ...]

_SCORES, _FROM_CONTEXT = 2, 3  # rows of WORK; layers take turns with rows 0 and 1
WORK_ROWS = 4


@compiled
def _add_products(net: Packed, start: int, inputs: Array, least: float, out: Array) -> None:
    """Add a row of weights times each input that is not zero and is above `least`."""
    places, count, width = net[PLACES], 0, len(out)
    for place in range(len(inputs)):
        places[count] = place  # without a branch, which the CPU could not predict
        count += int((inputs[place] != 0) & (inputs[place] > least))
    weights = net[WEIGHTS][start:]
    for listed in range(0, count - 3, 4):  # four at a time, as `out` is then written less often
        a, b, c, d = places[listed], places[listed + 1], places[listed + 2], places[listed + 3]
        at_a, at_b, at_c, at_d = inputs[a], inputs[b], inputs[c], inputs[d]
        for unit in range(width):
            out[unit] += (at_a * weights[a * width + unit] + at_b * weights[b * width + unit]) + (
                at_c * weights[c * width + unit] + at_d * weights[d * width + unit]
            )
    for listed in range(count - count % 4, count):
        a, at_a = places[listed], inputs[places[listed]]
        for unit in range(width):
            out[unit] += at_a * weights[a * width + unit]


@compiled
def _layer(net: Packed, layer: Array, inputs: Array, least: float, out: Array) -> None:
    """A `least` of 0 applies the ReLU to the inputs."""
    start, biases = layer[0], net[WEIGHTS][layer[0] :]
    for unit in range(layer[2]):
        out[unit] = biases[unit]
    _add_products(net, start + layer[2], inputs[: layer[1]], least, out[: layer[2]])


@compiled
def _score(net: Packed, observation: Array, action: int) -> float:
    work, scorer = net[WORK], net[SCORER]
    if len(net[OWN_BIASES]) == 0:
        return work[_FROM_CONTEXT, action]  # type: ignore[no-any-return]
    hidden, biases = work[0][: scorer[0, 2]], net[WEIGHTS][net[OWN_BIASES][action] :]
    for unit in range(len(hidden)):
        hidden[unit] = work[_FROM_CONTEXT, unit] + biases[unit]
    for piece in range(net[ROWS].shape[1]):
        row = net[ROWS][action, piece]
        _add_products(net, row[0], observation[row[1] : row[1] + row[2]], -math.inf, hidden)
    for depth in range(1, len(scorer)):
        _layer(net, scorer[depth], work[(depth - 1) % 2], 0.0, work[depth % 2])
    return work[(len(scorer) - 1) % 2, 0]  # type: ignore[no-any-return]


@compiled
def _score_legal_actions(
    state: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    net: Packed,
    observation: Array,
) -> None:
    work, context = net[WORK], net[CONTEXT]
    clear(observation)
    kernels.observe(state, config, state.player, observation)
    _layer(net, context[0], observation, -math.inf, work[0])
    for depth in range(1, len(context)):
        _layer(net, context[depth], work[(depth - 1) % 2], 0.0, work[depth % 2])
    _layer(net, net[SCORER][0], work[(len(context) - 1) % 2], 0.0, work[_FROM_CONTEXT])
    for listed in range(legal_actions[0]):
        work[_SCORES, listed] = _score(net, observation, legal_actions[1 + listed])


@compiled
def _choice(
    state: GameState,
    config: GameConfig,
    legal_actions: LegalActions,
    net: Packed,
    observation: Array,
    temperature: float,
    rng: RngState,
) -> int:
    best, best_score = legal_actions[1], -math.inf
    if legal_actions[0] > 1:
        _score_legal_actions(state, config, legal_actions, net, observation)
        for listed in range(legal_actions[0]):
            score = float(net[WORK][_SCORES, listed])
            if temperature > 0:  # the best score under Gumbel noise is a sample of the softmax
                score -= temperature * math.log(-math.log(max(uniform(rng), 1e-300)))
            if score > best_score:
                best, best_score = legal_actions[1 + listed], score
    return best


@entry
def write_scores(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rows: Array,
    net: Packed,
    observation: Array,
    scores: Array,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        _score_legal_actions(states[row], configs[0], legal_actions[row], net, observation)
        for listed in range(legal_actions[row, 0]):
            scores[place, legal_actions[row, 1 + listed]] = net[WORK][_SCORES, listed]


@entry
def choose_by_network(
    states: Array,
    configs: Array,
    legal_actions: Array,
    rows: Array,
    net: Packed,
    observation: Array,
    temperature: float,
    rng: Array,
    actions: Array,
) -> None:
    for place in range(len(rows)):
        state, legal = states[rows[place]], legal_actions[rows[place]]
        actions[place] = _choice(state, configs[0], legal, net, observation, temperature, rng[0])


@entry
def play_by_network(
    states: Array,
    configs: Array,
    legal_actions: Array,
    action_histories: Array,
    rewards: Array,
    rows: Array,
    seats: Array,
    net: Packed,
    observation: Array,
    temperature: float,
    rng: Array,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        state, legal = states[row], legal_actions[row]
        while goes_on(state, legal, seats[place]):
            action = _choice(state, configs[0], legal, net, observation, temperature, rng[0])
            advance(state, configs[0], action, legal, action_histories[row], rewards[row])
