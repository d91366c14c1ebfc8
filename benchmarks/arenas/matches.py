"""Matches among loaded agents, in this process and without files."""

from collections.abc import Callable, Sequence

from vexzoo.agents.agent import Agent
from vexzoo.agents.loading import AgentLike, game_spec_of, load
from vexzoo.benchmarks.arenas import contests
from vexzoo.benchmarks.arenas.entrants import Entrant
from vexzoo.benchmarks.arenas.playing import Played, play_directly
from vexzoo.benchmarks.arenas.tally import Tally
from vexzoo.benchmarks.stats.intervals import WinShare
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.spec.game_spec import GameSpec


def contest_among(
    game_spec: GameSpec, agents: Sequence[Agent], games: int, seed: int, all_pairs: bool = False
) -> contests.Contest:
    """The first agent against a table of the second, or each against a table of each other."""
    seats, entrants = game_spec.num_players, list(map(Entrant.of, agents))
    matches = contests.round_robin(len(agents), seats)
    matches = matches if all_pairs else [contests.alone_against(0, 1, seats)]
    # A user's objects get other deals when their sides are swapped, but not under other names.
    by_label = sorted(enumerate(agents), key=lambda pair: pair[1].label)
    users = " ".join(str(side) for side, each in by_label if each.runs_users_code)
    deals = contests.deals_for(games, seats)
    return contests.Contest(
        "", game_spec, entrants, matches, deals, seed, "versus", part=users, chunk_deals=deals
    )


def play_here(
    tally: Tally, agents: Sequence[Agent], report: Callable[[int, int], None] = lambda *_: None
) -> None:
    """Play the tally's contest. `report` hears how many games are done, and of how many."""
    done = 0

    def play(chunk: contests.Chunk) -> Played:
        nonlocal done
        report(done, tally.contest.games)
        done += chunk.games
        return play_directly(chunk, agents)

    tally.add_all(play)


def versus(
    env: object, agent: AgentLike, opponent: AgentLike, *, games: int = 1000, seed: int = 0
) -> WinShare:
    """Play one agent against a table of another, in this process.

    Args:
        env: An env of any kind, or a batch. It supplies the game and its options.
        agent: The agent in one seat, as `agents.load` takes it. It gets every seat equally often.
        opponent: The agent in all the other seats.
        games: The number of games, which is rounded up to a multiple of the seats.
        seed: Decides the deals and the agents' own chance. No training, arena or benchmark plays
            these deals.

    Returns:
        The agent's win share, with its 95% interval.
    """
    game_spec, seed = game_spec_of(env), checked_seed(seed)
    agent_seeds = spread_seed(seed, 2, "versus agents").tolist()
    agents = [load(agent, game_spec, agent_seeds[0]), load(opponent, game_spec, agent_seeds[1])]
    tally = Tally(contest_among(game_spec, agents, games, seed))
    play_here(tally, agents)
    return tally.matches()[0].win_share()
