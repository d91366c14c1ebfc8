"""A game in text, behind the four calls of TextArena's environments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, Self

import numpy as np

from vexzoo.agents.agent import CALLER, Agent, play_seats
from vexzoo.agents.loading import AgentLike, load
from vexzoo.agents.text import TRIES, BadAnswerError, opening, question, read_answer, rules_prompt
from vexzoo.envs.common.validation import checked_count, require
from vexzoo.envs.core.engine.state_batch import StateBatch
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.options import checked_reset_options
from vexzoo.envs.core.spec.records import Array, Status
from vexzoo.envs.interfaces.aec import Replay
from vexzoo.envs.registry import make_game_spec
from vexzoo.training.envs.pools import Opponents, probabilities_of, weighted_pool

_THE_GAME = -1  # as a message's sender


class Kind(Enum):
    """What a message is. It equals the member of that name in TextArena's `ObservationType`."""

    PROMPT = auto()
    GAME_MESSAGE = auto()
    GAME_BOARD = auto()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Enum) and other.name == self.name

    __hash__ = Enum.__hash__


class Message(NamedTuple):
    sender: int
    text: str
    kind: Kind


class Prompt(str):
    """A string for a model. TextArena's wrappers iterate over it, and so get its `messages`."""

    messages: tuple[Message, ...]

    def __new__(cls, messages: Sequence[Message]) -> Self:
        prompt = super().__new__(cls, "\n\n".join(message.text for message in messages))
        prompt.messages = tuple(messages)
        return prompt

    def __iter__(self) -> Iterator[Any]:
        return iter(self.messages)

    def __reduce__(self) -> tuple[Any, ...]:
        return Prompt, (self.messages,)


@dataclass
class Progress:
    """How far a game has come, under the names that TextArena's wrappers read from `env.state`."""

    num_players: int
    role_mapping: dict[int, str]
    current_player_id: int
    logs: list[tuple[int, str]] = field(default_factory=list)  # each answer, with its seat


class TextEnv:
    """One game whose seats read prompts and answer in text. Make it with `make_text`."""

    def __init__(
        self,
        game_spec: GameSpec,
        opponents: Opponents | Mapping[int, AgentLike] | None,
        seat: int | None,
    ) -> None:
        self.game_spec = game_spec.with_options(on_illegal="forfeit")  # which its replays need
        self._seat = None if seat is None else checked_count("seat", seat, least=0)
        self._by_seat: dict[int, int] | None = None  # each opponent's index in the pool
        entries: Any = {} if opponents is None else opponents
        if isinstance(entries, Mapping) and all(isinstance(k, int | np.integer) for k in entries):
            require(seat is None, "seat is for opponents that are not given by seat")
            # One object may have several seats, and is still one agent.
            distinct = {id(agent): agent for agent in entries.values()}
            self._by_seat = {
                checked_count("an opponent's seat", each, least=0): list(distinct).index(id(agent))
                for each, agent in entries.items()
            }
            entries = list(distinct.values())
        self._pool = weighted_pool(entries)
        require(self._pool or self._by_seat is not None, "give at least one opponent, or None")
        self._seed(self.game_spec, None)  # which also refuses an opponent that cannot be loaded
        self._is_dealt = False

    def reset(
        self,
        num_players: int | None = None,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Deal a game, or go on from `options["position"]`.

        A seed decides the deal, the seating and the opponents that are given by name.
        """
        position = checked_reset_options(options).get("position")
        spec, seed = self.game_spec, None if seed is None else checked_seed(seed)
        seats = (
            spec.num_players if num_players is None else checked_count("num_players", num_players)
        )
        if seats != spec.num_players:
            spec = spec.with_options(num_players=seats)
        named = max([self._seat or 0, *(self._by_seat or ())])
        require(named < seats, f"a game of {seats} players has no seat {named}")
        require(len(self._by_seat or ()) < seats, "the opponents leave you no seat")
        self._is_dealt = False
        if seed is not None or spec is not self.game_spec:
            self._seed(spec, int(self._rng.integers(2**63)) if seed is None else seed)
        games = self._games
        if position is None:
            games.deal(games.rows)
        else:
            games.put_position(0, position, seed)
        self._seating, self._is_dealt = self._drawn_seating(seats), True
        roles = {each: agent_name(each) for each in range(seats)}
        self.state = Progress(seats, roles, self._seating.tolist().index(CALLER))
        self._events_told: dict[int, int] = {}  # for each seat that has had a prompt
        self._answers, self._bad_answers = [0] * seats, [0] * seats
        self._play_on(games)

    def _seed(self, spec: GameSpec, seed: int | None) -> None:
        seed = checked_seed(seed)
        pairs = zip(
            self._pool, spread_seed(seed, len(self._pool), "opponents").tolist(), strict=True
        )
        self._agents: list[Agent] = [load(each.agent, spec, own) for each, own in pairs]
        self._rng = np.random.default_rng(spread_seed(seed, 1, "seating"))
        self.game_spec, self._games = spec, StateBatch(spec, 1, history=True)
        self._games.seed(np.array([seed], np.uint64))

    def _drawn_seating(self, seats: int) -> Array:
        """For each seat, its opponent's index in the pool, or `CALLER`."""
        if self._by_seat is not None:
            return np.array([self._by_seat.get(each, CALLER) for each in range(seats)])
        seat = self._rng.integers(seats) if self._seat is None else self._seat
        seating = np.full(seats, self._rng.choice(len(self._pool), p=probabilities_of(self._pool)))
        seating[seat] = CALLER
        return seating

    def _play_on(self, games: StateBatch) -> None:
        """Play the opponents and the forced moves, up to the caller's next choice."""
        self._prompt: Prompt | None = None
        self._problems: list[str] = []  # with the answers at this decision
        play_seats(games, self._agents, self._seating[None], games.rows)
        if games.running[0]:
            self.state.current_player_id = games.players.item(0)

    def _started(self) -> StateBatch:
        games = self._games
        require(self._is_dealt, "call reset() first")
        # After an opponent's error its own seat is to act, and its view is not the caller's to see.
        is_stuck = games.running[0] and self._seating[games.players[0]] != CALLER
        require(not is_stuck, "an opponent has failed in this game: call reset()")
        return games

    def get_observation(self) -> tuple[int, Prompt]:
        """The seat to answer, and its prompt. Once the game is over, that tells how it ended."""
        games, seat = self._started(), self.state.current_player_id
        if self._prompt is None:
            texts = dict.fromkeys(Kind, "")
            if seat not in self._events_told:
                texts[Kind.PROMPT] = opening(rules_prompt(self.game_spec), seat)
            history = games.history(0, seat)
            if news := list(map(self.game_spec.event_text, history[self._events_told.get(seat) :])):
                texts[Kind.GAME_MESSAGE] = "\n".join(["What happened:", *news])
            # The board has all that an answer needs, as some wrappers drop the other messages.
            texts[Kind.GAME_BOARD] = f"The table:\n{self.get_board_str()}"
            if moves := self._moves(games):
                texts[Kind.GAME_BOARD] += f"\n\n{question(moves, *self._problems)}"
            self._events_told[seat] = len(history)
            self._prompt = Prompt([Message(_THE_GAME, t, kind) for kind, t in texts.items() if t])
        return seat, self._prompt

    def _moves(self, games: StateBatch) -> dict[int, str]:
        legal = sorted_actions(games.legal_actions[0]) if games.running[0] else []
        return {action: self.game_spec.action_name(games.states[0], action) for action in legal}

    def get_board_str(self) -> str:
        """The table as the seat to answer sees it."""
        state, spec = self._started().states[0], self.game_spec
        return spec.game.text_view(state, spec.config, spec.cards, self.state.current_player_id)

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        """Play the move that an answer names. Return whether the game is over, and an info.

        After a bad answer, `info["bad_answer"]` says why, and the same seat is asked again. A
        second one in a row forfeits the game.
        """
        games, seat = self._started(), self.state.current_player_id
        info: dict[str, Any] = {}
        if not games.running[0]:  # the opponents may have ended it before the caller's first move
            return True, info
        try:
            games.play(games.rows, np.array([read_answer(action, self._moves(games))], np.int64))
        except BadAnswerError as problem:
            info["bad_answer"] = str(problem)
            self._problems.append(str(problem))
            self._bad_answers[seat] += 1
            self._prompt = None
        self._answers[seat] += 1
        self.state.logs.append((seat, action))
        if len(self._problems) == TRIES:
            games.forfeit(games.rows)
        if not info or not games.running[0]:
            self._play_on(games)
        return not games.running[0], info

    def close(self) -> tuple[dict[int, float] | None, dict[int, dict[str, Any]]]:
        """Each seat's reward, or None if the game is not over, and each seat's results."""
        games = self._started()
        results, is_over = games.results_of(0), not games.running[0]
        shares, rewards = games.adjudicated_shares(games.rows)[0], games.rewards[0].copy()
        if games.truncated[0]:  # it is decided as it stands, so that stalling never pays
            standing = np.array(results["scores"]) if self.game_spec.config.pays_score else shares
            rewards += standing - (standing.sum() - standing) / (len(standing) - 1)
        quitter = games.players[0] if games.endings[0] == Status.FORFEIT else None
        info = {
            seat: {
                "role": role,
                "turn_count": self._answers[seat] - self._bad_answers[seat],
                "bad_answers": self._bad_answers[seat],
                "invalid_move": bool(seat == quitter),
            }
            for seat, role in self.state.role_mapping.items()
        }
        if not is_over:  # a score may be a secret until the end
            return None, info
        for seat, own in info.items():
            own.update(
                reason=results["ending"], share=shares.item(seat), score=results["scores"][seat]
            )
        return dict(enumerate(rewards.tolist())), info

    def replay(self) -> Replay:
        """The game so far, with all its secrets."""
        games = self._started()
        labels = ["text" if i == CALLER else self._agents[i].label for i in self._seating.tolist()]
        return Replay.of(games, 0, labels)


def make_text(
    game: str | Game,
    opponents: Opponents | Mapping[int, AgentLike] | None = None,
    *,
    seat: int | None = None,
    **options: Any,
) -> TextEnv:
    """A game in text, with TextArena's `reset`, `get_observation`, `step` and `close`.

    Without `opponents`, the caller answers for every seat. A dict from seats to agents fills
    those seats. An agent, or a pool as in `make_gym`, fills all seats but one, which is drawn
    afresh for each game unless `seat` is set.
    """
    return TextEnv(make_game_spec(game, **options), opponents, seat)
