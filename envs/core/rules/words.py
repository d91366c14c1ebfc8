"""Phrases that all games' text views use."""

from collections.abc import Sequence

from vexzoo.envs.core.rules.seats import agent_name, includes
from vexzoo.envs.core.spec.records import GameConfig, GameState, Ints, Status


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(counts: Ints, names: Sequence[str]) -> str:
    """A row of counts by kind, as in "Jinx, Disaster ×2"."""
    held = [(name, counts[kind]) for kind, name in enumerate(names) if counts[kind]]
    return ", ".join(name if n == 1 else f"{name} ×{n}" for name, n in held) or "none"


def status_line(state: GameState, config: GameConfig, prompt: str) -> str:
    """Who is to do what, or how the game ended."""
    if state.ending == Status.RUNNING:
        return f"{agent_name(state.player)} is to {prompt}."
    if state.ending == Status.TRUNCATED:
        return "The game was cut short, with no winner."
    winners = [agent_name(s) for s in range(config.num_players) if includes(state.winners, s)]
    verdict = f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'share the win'}."
    if state.ending == Status.FORFEIT:
        return f"{agent_name(state.player)} forfeits: {verdict}"
    return f"Game over: {verdict}"
