"""Playing a network in compiled loops, one decision at a time.

Most inputs of most layers are zero and are skipped, which beats a matrix product at these sizes.
No result depends on the size of a batch or on a BLAS.
"""

import math
from typing import NamedTuple

from vexzoo.agents.loops import goes_on
from vexzoo.agents.policy.pooling import Pool, add_pooled
from vexzoo.envs.core.compiler.jit import compiled, entry
from vexzoo.envs.core.compiler.memory import clear
from vexzoo.envs.core.compiler.vectors import add_rows, list_nonzero
from vexzoo.envs.core.engine.flow import advance
from vexzoo.envs.core.rules.chance import RngState, uniform
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import Array, GameConfig, GameState

START, INPUTS, WIDTH = range(3)  # of a layer: where its biases start, with its matrix behind them
FIRST_WEIGHT, FIRST_FLOAT, FLOATS = range(3)  # of an action's row in a field of the observation
_TORSO_OUTPUT, _SHARED = 2, 3  # rows of `hidden`; the other layers take turns with rows 0 and 1
HIDDEN_ROWS = 4
_LINEAR, _RELU = -math.inf, 0.0  # what an input must be above to count


class Packed(NamedTuple):
    """A network as `RowsWeights.packed` lays it out, with the working memory of one thread."""

    weights: Array
    torso: Array  # [layer, 3]
    value_head: Array  # [3]
    policy_head: Array  # [layer, 3], from the torso's output to the logit
    action_rows: Array  # [action, field, 3]
    action_biases: Array  # [action]: where they start in the weights; empty for a plain MLP
    pool: Pool
    pooled: Array  # the inputs of the torso that follow the observation's
    observation: Array
    logits: Array  # one for each legal action, in the order of their list
    hidden: Array
    places: Array
    values: Array


@compiled
def _add_products(net: Packed, start: int, inputs: Array, least: float, out: Array) -> None:
    count = list_nonzero(inputs, least, 0, net.places, net.values)
    add_rows(out, net.weights[start:], len(out), net.places[:count], net.values)


@compiled
def _layer(net: Packed, layer: Array, inputs: Array, out: Array) -> None:
    biases, width = net.weights[layer[START] :], layer[WIDTH]
    for unit in range(width):
        out[unit] = biases[unit]
    _add_products(net, layer[START] + width, inputs[: layer[INPUTS]], _RELU, out[:width])


@compiled
def _first_layer(net: Packed, observation: Array, out: Array) -> None:
    weights, size = net.weights[net.torso[0, START] :], len(net.observation)
    for unit in range(len(out)):
        out[unit] = weights[unit]
    count = list_nonzero(observation[:size], _LINEAR, 0, net.places, net.values)
    if len(net.pooled) > 0:
        clear(net.pooled)
        add_pooled(net.pool, net.places[:count], net.values, net.pooled)
        count += list_nonzero(net.pooled, _LINEAR, size, net.places[count:], net.values[count:])
    add_rows(out, weights[len(out) :], len(out), net.places[:count], net.values)


@compiled
def _run_torso(net: Packed, observation: Array) -> None:
    last = len(net.torso) - 1
    inputs = net.hidden[_TORSO_OUTPUT if last == 0 else 0]
    _first_layer(net, observation, inputs[: net.torso[0, WIDTH]])
    for depth in range(1, last + 1):
        out = net.hidden[_TORSO_OUTPUT if depth == last else depth % 2]
        _layer(net, net.torso[depth], inputs, out)
        inputs = out


@compiled
def _value(net: Packed) -> float:
    _layer(net, net.value_head, net.hidden[_TORSO_OUTPUT], net.hidden[0])
    return net.hidden[0, 0]  # type: ignore[no-any-return]


@compiled
def _logit(net: Packed, observation: Array, action: int) -> float:
    hidden, head = net.hidden, net.policy_head
    if len(net.action_biases) == 0:
        return hidden[_SHARED, action]  # type: ignore[no-any-return]
    first, biases = hidden[0][: head[0, WIDTH]], net.weights[net.action_biases[action] :]
    for unit in range(len(first)):
        first[unit] = hidden[_SHARED, unit] + biases[unit]
    for field in range(net.action_rows.shape[1]):
        row = net.action_rows[action, field]
        floats = observation[row[FIRST_FLOAT] :][: row[FLOATS]]
        _add_products(net, row[FIRST_WEIGHT], floats, _LINEAR, first)
    for depth in range(1, len(head)):
        _layer(net, head[depth], hidden[(depth - 1) % 2], hidden[depth % 2])
    return hidden[(len(head) - 1) % 2, 0]  # type: ignore[no-any-return]


@compiled
def _write_logits(net: Packed, observation: Array, legal: LegalActions, logits: Array) -> None:
    """The torso must have run."""
    if legal[0] == 1:
        logits[0] = 0.0
    elif legal[0] > 1:
        _layer(net, net.policy_head[0], net.hidden[_TORSO_OUTPUT], net.hidden[_SHARED])
        for place in range(legal[0]):
            logits[place] = _logit(net, observation, legal[1 + place])


@compiled
def _run_network(state: GameState, config: GameConfig, legal: LegalActions, net: Packed) -> None:
    clear(net.observation)
    kernels.observe(state, config, state.player, net.observation)
    _run_torso(net, net.observation)
    _write_logits(net, net.observation, legal, net.logits)


@compiled
def forward(state: GameState, config: GameConfig, legal: LegalActions, net: Packed) -> float:
    """The value for the seat to act. It leaves `net.logits` and `net.observation` filled in."""
    _run_network(state, config, legal, net)
    return _value(net)


@compiled
def _sample(legal: LegalActions, logits: Array, temperature: float, rng: RngState) -> int:
    """The best logit under Gumbel noise is a sample of the softmax."""
    best, highest = legal[1], -math.inf
    for place in range(legal[0] if legal[0] > 1 else 0):
        logit = float(logits[place])
        if temperature > 0:
            logit -= temperature * math.log(-math.log(max(uniform(rng), 1e-300)))
        if logit > highest:
            best, highest = legal[1 + place], logit
    return best


@compiled
def network_action(
    state: GameState,
    config: GameConfig,
    legal: LegalActions,
    net: Packed,
    temperature: float,
    rng: RngState,
) -> int:
    if legal[0] > 1:
        _run_network(state, config, legal, net)
    return _sample(legal, net.logits, temperature, rng)


@entry
def write_outputs(
    net: Packed, observations: Array, legal_actions: Array, logits: Array, values: Array
) -> None:
    for row in range(len(observations)):
        _run_torso(net, observations[row])
        values[row] = _value(net)
        _write_logits(net, observations[row], legal_actions[row], logits[row])


@entry
def sample_actions(
    legal_actions: Array, logits: Array, temperature: float, rng: Array, actions: Array
) -> None:
    for row in range(len(actions)):
        actions[row] = _sample(legal_actions[row], logits[row], temperature, rng[0])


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
    temperature: float,
    rng: Array,
) -> None:
    for place in range(len(rows)):
        row = rows[place]
        state, legal = states[row], legal_actions[row]
        while goes_on(state, legal, seats[place]):
            action = network_action(state, configs[0], legal, net, temperature, rng[0])
            advance(state, configs[0], action, legal, action_histories[row], rewards[row])
