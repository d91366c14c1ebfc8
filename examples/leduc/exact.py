"""Exact answers for any agent in Leduc poker, which OpenSpiel works out over the whole game tree.

    python exact.py random heuristic runs/league
    python exact.py runs/exploiter --against runs/league

It needs the package beside it, and vexzoo's `open-spiel` extra.
"""

import argparse
from functools import cache
from itertools import count
from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score

from vexzoo import agents, envs

GAME = "leduc.game:GAME"
DECK = ["Js", "Jh", "Qs", "Qh", "Ks", "Kh"]  # in OpenSpiel's order; the action ids agree too
LEDUC = pyspiel.load_game("leduc_poker")
CALL = 1

Deal = tuple[int, int, int]  # the two seats' cards, and the public one
Floats = NDArray[np.float64]


def seeds_by_deal() -> dict[Deal, int]:
    """A seed for each of the 120 deals. Unlike a position, it gives an agent the game's history."""
    env, seeds = envs.make(GAME), dict[Deal, int]()
    for seed in count():
        env.reset(seed=seed)
        env.step(CALL)
        env.step(CALL)
        position = env.position()
        first, second, public = map(DECK.index, [*position["cards"], position["public"]])
        seeds.setdefault((first, second, public), seed)
        if len(seeds) == 6 * 5 * 4:
            break
    return seeds


@cache
def decisions() -> dict[tuple[int, ...], list[tuple[str, int]]]:
    """For each run of bets before a decision: each deal's information state there, and its seed."""
    found: dict[tuple[int, ...], list[tuple[str, int]]] = {}

    def walk(state: Any, cards: tuple[int, ...], bets: tuple[int, ...], seed: int) -> None:
        if state.is_chance_node():
            walk(state.child(cards[0]), cards[1:], bets, seed)
        elif not state.is_terminal():
            found.setdefault(bets, []).append((state.information_state_string(), seed))
            for bet in state.legal_actions():
                walk(state.child(bet), cards, (*bets, bet), seed)

    for deal, seed in seeds_by_deal().items():
        walk(LEDUC.new_initial_state(), deal, (), seed)
    return found


def as_policy(agent: Any, samples: int = 32) -> Any:
    """The agent as an OpenSpiel policy for `leduc_poker`.

    It plays each information state `samples` times. If it never varies, that is its policy: a
    greedy network would state probabilities that it does not play by. Otherwise the policy is what
    its `evaluate` states, or for an agent that states nothing, the samples' frequencies.
    """
    bot = agents.load(agent, envs.make(GAME), seed=0)
    table = policy.TabularPolicy(LEDUC)
    played, stated = np.zeros((2, *table.action_probability_array.shape))
    for bets, deals in decisions().items():
        seeds = dict(deals)  # one for each information state
        rows = np.repeat([table.state_lookup[key] for key in seeds], samples)
        batch = envs.make_batch(GAME, len(rows), auto_reset=False, history=True)
        batch.reset(seed=np.repeat(list(seeds.values()), samples))
        for bet in bets:
            bot.act(batch)  # for an agent with a memory
            batch.step(np.full(len(rows), bet))
        stated[rows] = bot.evaluate(batch).probabilities
        np.add.at(played, (rows, bot.act(batch)), 1 / samples)
    is_stated = _is_mixed(played) and _is_mixed(stated)
    table.action_probability_array = stated if is_stated else played
    return table


def _is_mixed(probabilities: Floats) -> bool:
    return bool((np.count_nonzero(probabilities, axis=1) > 1).any())


def nash_conv(table: Any) -> float:
    """The chips that best responses to a policy win, summed over the two seats. 0 is perfect."""
    return float(pyspiel.nash_conv(LEDUC, policy.python_policy_to_pyspiel_policy(table)))


def chips_won(table: Any, against: Any) -> float:
    """A game's mean, over the two seats. No policy wins more than half of the other's NashConv."""
    root = LEDUC.new_initial_state()
    first = expected_game_score.policy_value(root, [table, against])[0]
    second = expected_game_score.policy_value(root, [against, table])[1]
    return float(first + second) / 2


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Print each agent's NashConv.")
    parser.add_argument("agents", metavar="AGENT", nargs="+")
    parser.add_argument("--against", metavar="TARGET", help="print what each wins from this agent")
    typed = parser.parse_args()
    target = typed.against and as_policy(typed.against)
    for name in typed.agents:
        if not target:
            print(f"{name}: NashConv {nash_conv(as_policy(name)):.3f}")
            continue
        won, best = chips_won(as_policy(name), target), nash_conv(target) / 2
        print(f"{name}: {won:.3f} chips per game, {won / best:.0%} of a best response's {best:.3f}")
