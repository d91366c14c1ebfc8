"""The search below its root: a tree of information sets, and short playouts from its leaves.

A node is what the seat to act observes, so no choice in the tree depends on a card that this seat
cannot see.
"""

import math
from typing import NamedTuple

import numpy as np

from vexzoo.agents.search import guides
from vexzoo.agents.search.guides import Guide
from vexzoo.envs.core.compiler.jit import compiled
from vexzoo.envs.core.compiler.memory import clear, copy_of, float_scratch, int_scratch
from vexzoo.envs.core.engine.flow import adjudicate, apply, is_running, list_legal_actions, share_of
from vexzoo.envs.core.rules.chance import RngState, random_bits
from vexzoo.envs.core.spec import kernels
from vexzoo.envs.core.spec.actions import LegalActions
from vexzoo.envs.core.spec.records import (
    MAX_PLAYERS,
    NOTHING,
    Array,
    GameConfig,
    GameState,
    Record,
    new_records,
)

_MOST_DEPTH = 32
_MOST_STEPS_PER_TURN = 30  # on average, in a playout: it ends even if one seat goes on for ever
_EDGES_PER_NODE = 16  # on average; a tree whose edges are used up grows no further
_VISITS_TO_OPEN = 24  # until then a node plays the guide's move: its means are mere noise
_PRIME = 2**48 - 59


class Node(Record):
    key: np.uint64  # 0 for a free slot
    first_edge: int  # it has an edge for each legal action
    visits: int


class Edge(Record):
    visits: int
    won: float  # the sum of the win shares of the seat that chose it


class Step(Record):
    edge: int
    seat: int


class Tree(NamedTuple):
    """The settings and the working memory of a search, as compiled code cannot allocate."""

    turns: int  # a simulation may end once the move has passed to another seat so often
    exploration: float
    nodes: Array  # a hash table that is at most half full
    edges: Array
    edges_used: Array  # one number
    path: Array
    legal_actions: Array
    priors: Array  # one for each legal action
    observation: Array
    multipliers: Array  # one for each half of an observation's float, to hash it


def new_tree(simulations: int, turns: int, exploration: float, actions: int, floats: int) -> Tree:
    return Tree(
        turns,
        exploration,
        nodes=new_records(Node, 2 * simulations),
        edges=new_records(Edge, _EDGES_PER_NODE * simulations),
        edges_used=np.zeros(1, np.int64),
        path=new_records(Step, _MOST_DEPTH),
        legal_actions=np.zeros(1 + actions, np.int16),
        priors=np.zeros(actions),
        observation=np.zeros(floats, np.float32),
        multipliers=np.random.SeedSequence(0).generate_state(2 * floats) >> 1,
    )


@compiled
def clear_tree(tree: Tree) -> None:
    for index in range(len(tree.nodes)):
        tree.nodes[index].key = 0
    tree.edges_used[0] = 0


@compiled
def view_hash(state: GameState, config: GameConfig, tree: Tree) -> int:
    """A number below 2**63 for what the seat to act observes."""
    clear(tree.observation)
    kernels.observe(state, config, state.player, tree.observation)
    halves, multipliers, total = tree.observation.view(np.uint16), tree.multipliers, np.uint64(0)
    for index in range(len(halves)):
        total += np.uint64(halves[index]) * np.uint64(multipliers[index])
    return int(np.int64(total))


@compiled
def _node_of(state: GameState, config: GameConfig, tree: Tree) -> int:
    """The index of the node for the seat to act, which is added if it is new and there is room."""
    count = int(tree.legal_actions[0])
    # With the count in its key, even a node that is found by a clash of hashes has enough edges.
    view = view_hash(state, config, tree) % _PRIME
    key, index = view << 15 | count, view % len(tree.nodes)
    while tree.nodes[index].key != 0:
        if tree.nodes[index].key == np.uint64(key):
            return index
        index = (index + 1) % len(tree.nodes)
    first = int(tree.edges_used[0])
    if first + count > len(tree.edges):
        return NOTHING
    tree.edges_used[0] += count
    tree.nodes[index].key, tree.nodes[index].first_edge, tree.nodes[index].visits = key, first, 0
    for edge in range(first, first + count):
        tree.edges[edge].visits, tree.edges[edge].won = 0, 0.0
    return index


@compiled
def index_of(legal_actions: LegalActions, action: int) -> int:
    """Where an action stands among the legal ones, from 0."""
    index = 0
    while legal_actions[1 + index] != action:
        index += 1
    return index


@compiled
def _select(tree: Tree, guide: Guide, node: Node, favourite: int) -> int:
    """The index of the legal action to try, by PUCT."""
    if node.visits < _VISITS_TO_OPEN:
        return favourite
    count = tree.legal_actions[0]
    guides.write_priors(guide, count, favourite, tree.priors)
    baseline = tree.edges[node.first_edge + favourite]
    baseline_mean = baseline.won / max(1, baseline.visits)
    bonus = tree.exploration * math.sqrt(node.visits)
    best, best_score = favourite, -1.0
    for index in range(count):
        edge = tree.edges[node.first_edge + index]
        score = (edge.won + baseline_mean + bonus * tree.priors[index]) / (edge.visits + 1)
        if score > best_score:
            best, best_score = index, score
    return best


@compiled
def _descend(
    state: GameState, config: GameConfig, tree: Tree, guide: Guide, action: int, rng: RngState
) -> int:
    """Play `action`, go on through the tree and then by the guide. Return the path's length."""
    searcher, legal = state.player, tree.legal_actions
    depth, in_tree, turns = 0, True, 0
    for _ in range(_MOST_STEPS_PER_TURN * tree.turns):
        mover = state.player
        apply(state, config, action, int_scratch(0))
        if state.player != mover:
            turns += 1
            # Keeps the dice of all lines of play in step, however many each has rolled.
            state.generator = random_bits(rng)
        if not is_running(state):
            break
        list_legal_actions(state, config, legal)
        is_judged = guides.can_judge(guide, state, legal, searcher)
        if is_judged and turns >= tree.turns:
            break
        action = guides.favourite_action(guide, state, config, legal)
        if in_tree and is_judged and legal[0] > 1:
            found = _node_of(state, config, tree)
            in_tree = found != NOTHING
            if in_tree:
                node = tree.nodes[found]
                index = _select(tree, guide, node, index_of(legal, action))
                action = legal[1 + index]
                tree.path[depth].edge, tree.path[depth].seat = node.first_edge + index, state.player
                node.visits += 1
                depth += 1
                in_tree = node.visits > 1 and depth < _MOST_DEPTH
    return depth


@compiled
def simulate(
    root: GameState, config: GameConfig, tree: Tree, guide: Guide, action: int, rng: RngState
) -> float:
    """The win share that an action brings the seat to act, in one future of a determinization."""
    state, shares = copy_of(root), float_scratch(MAX_PLAYERS)
    depth = _descend(state, config, tree, guide, action, copy_of(rng))
    if is_running(state):
        guides.estimate_shares(guide, state, config, tree.legal_actions, shares)
    else:
        adjudicate(state, config)
        for seat in range(config.num_players):
            level = 1.0 / config.num_players
            shares[seat] = share_of(state, config, seat) if state.winners != 0 else level
    for step in range(depth):
        edge = tree.edges[tree.path[step].edge]
        edge.visits += 1
        edge.won += shares[tree.path[step].seat]
    return shares[root.player]
