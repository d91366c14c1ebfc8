"""What a run measures of its policy, always on deals that training never saw."""

import dataclasses
from collections.abc import Callable
from functools import partial

import numpy as np

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, load
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.files import read_policy
from vexzoo.agents.policy.loading import with_warm_start
from vexzoo.agents.policy.network import Network
from vexzoo.benchmarks import versus
from vexzoo.benchmarks.arenas.matches import contest_among, play_here
from vexzoo.benchmarks.arenas.results import cross_table
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.benchmarks.plots import draw_cross_table
from vexzoo.envs import Batch
from vexzoo.training.envs.pools import baselines_of
from vexzoo.training.envs.seat import Snapshot, seated
from vexzoo.training.networks.trainable import TrainableNetwork
from vexzoo.training.runs.charts import draw_ratings
from vexzoo.training.runs.plan import Plan
from vexzoo.training.runs.record import CrossTable, Result, checkpoint_path
from vexzoo.training.settings import LeagueSettings

Report = Callable[[str, int, int], None]  # what is going on, how much is done, and of how much
_PROBED_GAMES, _PROBED_STEPS = 32, 64
_REPORTED_TABLES = 32
_FINALS_OF_A_SWEEP = 2  # its tables share so many times `final_games`


def opponents_of(plan: Plan) -> list[AgentLike]:
    if plan.record.command == "exploit":
        return [each.agent for each in plan.pool()]
    return [*baselines_of(plan.game_spec.game)]


def evaluate(
    plan: Plan,
    network: Network,
    opponents: list[AgentLike],
    games: int,
    purpose: str,
    table: int = 0,
) -> list[Result]:
    """The policy's results, on deals that only this `purpose` has."""
    seed, spec = plan.seed_for(f"{purpose} evaluation"), plan.sweep.table(table)
    network = network.at(spec) if table else network
    policy = PolicyAgent(spec, "policy", plan.seed_for(purpose), network, plan.settings.temperature)
    agents = [load(each, spec, seed) for each in opponents]
    shares = [versus(spec, policy, agent, games=games, seed=seed) for agent in agents]
    pairs = zip(agents, shares, strict=True)
    return [Result(opponent=agent.label, **dataclasses.asdict(won)) for agent, won in pairs]


def snapshot(plan: Plan, steps: int, network: Network, temperature: float) -> Snapshot:
    return Snapshot(with_warm_start(f"step {steps}", plan.record.warm_start), network, temperature)


def finish(plan: Plan, network: TrainableNetwork, report: Report) -> None:
    """Give the record its final results. In self-play, the last is against an early snapshot."""
    record, opponents, final = plan.record, opponents_of(plan), network.frozen()
    if isinstance(plan.settings, LeagueSettings):
        opponents.append(_rate_snapshots(plan, plan.settings, network, report))
    report("evaluating", 0, 1)
    record.results = evaluate(plan, final, opponents, plan.settings.final_games, "final")
    tables = plan.sweep.spread(_REPORTED_TABLES) if len(plan.sweep) > 1 else []
    for done, table in enumerate(tables):
        report("evaluating the tables", done, len(tables))
        games = -(
            -plan.settings.final_games * _FINALS_OF_A_SWEEP // max(len(tables), _FINALS_OF_A_SWEEP)
        )
        results = evaluate(plan, final, opponents_of(plan), games, f"table {table}", table)
        record.results_by_table[plan.sweep.name(table)] = results
    record.remarks = [
        "The policy is no better than random. Try more steps, or another learner."
        for each in record.results
        if each.opponent == "random" and each.low <= each.fair
        if plan.game_spec.options.reward != "score"  # which need not win more often
    ] + _habits(plan, final)


def _habits(plan: Plan, network: Network) -> list[str]:
    """A remark if, at a table of `random`, it never passes over an action that is usually legal."""
    spec, seed = plan.game_spec, plan.seed_for("habits")
    policy = PolicyAgent(spec, "policy", seed, network, plan.settings.temperature)
    batch = Batch(spec, _PROBED_GAMES, skip_forced=True)
    step, (legal, chosen) = batch.reset(seed), np.zeros((2, spec.num_actions))
    for _ in range(_PROBED_STEPS):
        legal += step.action_mask.sum(axis=0)
        actions = policy.act(batch)
        chosen += np.bincount(actions[actions >= 0], minlength=spec.num_actions)
        step = batch.step(np.where(step.player == 0, actions, batch.random_actions()))
    action = int(chosen.argmax())
    if chosen[action] < legal[action] or chosen[action] < chosen.sum() / 2:
        return []
    return [f"The policy always plays action {action} where that is legal."]


def _rate_snapshots(
    plan: Plan, settings: LeagueSettings, network: TrainableNetwork, report: Report
) -> Agent:
    """Play the cross-table of snapshots from a tenth of the way on, and return the first."""
    spec, seed, games = plan.game_spec, plan.seed_for("ratings"), settings.rating_games
    saved = np.array([point.steps for point in plan.record.curve])
    wanted = saved[-1] * np.linspace(0.1, 1, settings.rated_snapshots)
    steps = sorted({int(saved[np.abs(saved - each).argmin()]) for each in wanted})
    agents, baselines = [], baselines_of(spec.game)
    for each in steps:
        stored = network.frozen(read_policy(checkpoint_path(plan.folder, each, ".safetensors"))[1])
        its_seed = plan.seed_for(f"snapshot {each}")
        agents.append(seated(snapshot(plan, each, stored, settings.temperature), spec, its_seed))
    agents += [load(each, spec, seed) for each in baselines]
    labels = [*(f"step {each}" for each in steps), *baselines]
    tally = Tally(contest_among(spec, agents, games, seed, all_pairs=True))
    play_here(tally, agents, partial(report, "rating the snapshots"))
    cells = cross_table(tally.matches())[1]
    ratings = {row["agent"]: row["rating"] for row in tally.ratings(anchor=len(steps))}
    plan.record.cross_table = rated = CrossTable(
        labels=labels,
        steps=steps,
        shares=np.where(np.isnan(cells), np.array(None), cells)[:, :, 0].tolist(),
        games=games,
        ratings=[ratings[agent.label] for agent in agents],
    )
    title, fair = f"{spec.game.title}: self-play", 1 / spec.num_players
    title = with_warm_start(title, plan.record.warm_start)
    draw_cross_table(plan.folder / "cross_table.png", labels, cells, fair, title)
    draw_ratings(plan.folder / "ratings.png", rated, title)
    return agents[0]
