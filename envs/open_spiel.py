"""Importing this registers every game with OpenSpiel, as `vexzoo_havic` and so on.

A game's options are its parameters. Chance is sampled and not listed: the first chance nodes spell
out the seed of the deal, and all later dice and shuffles happen within the moves.
"""

import json
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.rules.chance import checked_seed, spread_seed
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.envs.core.spec.actions import sorted_actions
from vexzoo.envs.core.spec.game import Game
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.core.spec.records import Status
from vexzoo.envs.interfaces.aec import GameEnv
from vexzoo.envs.registry import find_game, for_each_game, make_game_spec

if TYPE_CHECKING:
    import pyspiel
else:
    pyspiel = import_extra("pyspiel", "open-spiel", "vexzoo.envs.open_spiel")

__all__: list[str] = []

_NO_PARAMETERS = {"on_illegal", "render_mode"}
_UNSEEDED = -1  # as `rng_seed`, in OpenSpiel's own games too
_SEED_DIGITS, _BASE = 4, 256
_DEAL = 0  # as the first outcome: deal at once, from the game's own generator
_RARELY = float(_BASE) ** -_SEED_DIGITS  # so that whoever samples the outcomes decides the deals
_FIRST_DIGITS = [(_DEAL, _RARELY), *((n, (1 - _RARELY) / (_BASE - 1)) for n in range(1, _BASE))]
_LATER_DIGITS = [(digit, 1 / _BASE) for digit in range(_BASE)]


def _default_parameters(game: Game) -> dict[str, Any]:
    """OpenSpiel has no lists and no None, so such an option is text, and empty by default."""
    options = game.options().model_dump(mode="json", exclude=_NO_PARAMETERS)  # type: ignore[call-arg]
    scalars = {name: v if isinstance(v, int | float | str) else "" for name, v in options.items()}
    return scalars | {"players": scalars["num_players"], "rng_seed": _UNSEEDED}


def _options_of(game: Game, parameters: dict[str, Any]) -> dict[str, Any]:
    defaults = _default_parameters(game)
    options = {
        name: _read(value) if defaults[name] == "" and name != "card_set" else value
        for name, value in parameters.items()
        if value != defaults[name] and name != "rng_seed"
    }
    if (players := options.pop("players", None)) is not None:  # OpenSpiel's name for it
        require(
            options.setdefault("num_players", players) == players,
            "give one of players and num_players",
        )
    return options


def _read(text: str) -> Any:
    """A value, or a list of them with semicolons between, as commas divide the parameters."""
    if ";" in text:
        return [_read(item.strip()) for item in text.split(";")]
    try:
        return json.loads(text)
    except ValueError:
        return text


def _game_type(name: str, game: Game) -> Any:
    parameters, kinds = _default_parameters(game), pyspiel.GameType
    seats = [(parameters | dict(variant))["num_players"] for variant in (*game.variants, {})]
    return kinds(
        short_name=f"vexzoo_{name}",
        long_name=game.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.SAMPLED_STOCHASTIC,
        information=kinds.Information.IMPERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        min_num_players=min(seats),
        max_num_players=max(seats),
        provides_information_state_string=True,
        provides_information_state_tensor=False,  # no fixed size holds a whole past
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters,
    )


def _game_info(game_spec: GameSpec) -> Any:
    config, seats = game_spec.config, game_spec.num_players
    span = float(max(config.score_span, config.potential_span))
    least, most = (-span, span) if config.pays_score else (-1 / (seats - 1), 1.0)
    return pyspiel.GameInfo(
        num_distinct_actions=game_spec.num_actions,
        max_chance_outcomes=_BASE,
        num_players=seats,
        min_utility=least,
        max_utility=most,
        utility_sum=0.0,
        max_game_length=game_spec.options.max_steps,
    )


class _Game(pyspiel.Game):  # type: ignore[misc]
    """Each registered game has a subclass, which says what these two are."""

    game: ClassVar[Game]
    game_type: ClassVar[Any]

    def __init__(self, parameters: dict[str, Any]) -> None:
        game_spec = make_game_spec(self.game, **_options_of(self.game, parameters))
        require(not game_spec.config.shaped, 'in OpenSpiel the reward is "win" or "score"')
        super().__init__(self.game_type, _game_info(game_spec), parameters)
        self.game_spec = game_spec  # so that `agents.load` takes this game in place of an env
        self.is_seeded = parameters["rng_seed"] != _UNSEEDED
        self.rng = np.random.default_rng(
            checked_seed(parameters["rng_seed"] if self.is_seeded else None)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling cannot ask a Python game for its RNG state.
        return _unpickled_game, (self.get_type().short_name, self.get_parameters(), self.rng)

    def new_initial_state(self) -> "_State":
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return _SEED_DIGITS

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer | None":
        """An observer sees what one seat does. For another kind, OpenSpiel expects None."""
        require(not parameters, "our observers take no parameters")
        if not isinstance(kind, pyspiel.IIGObservationType):
            return _Observer(self.game_spec, perfect_recall=False)
        is_a_seat = kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        return _Observer(self.game_spec, kind.perfect_recall) if is_a_seat else None


def _unpickled_game(name: str, parameters: dict[str, Any], rng: np.random.Generator) -> _Game:
    game: _Game = pyspiel.load_game(name, parameters)
    game.rng = rng
    return game


def _unpickled_state(game: _Game, serialized: str) -> Any:
    return game.deserialize_state(serialized)


class _Future:
    """Gives each clone of a state dice and shuffles of its own. OpenSpiel deep-copies it.

    OpenSpiel's checks make a move in a state and then in its clone, and expect the same result. So
    the newest clone repeats a move that its original has made already, which is no secret by then.
    """

    def __init__(self, seed: int, is_due: bool = False) -> None:
        self._seed, self._is_due, self._clones = seed, is_due, 0
        self._newest_clone: _Future | None = None
        self._shown: tuple[int, int | None] | None = None  # the original's move, and its seed

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Future":
        self._clones += 1
        seed = int(spread_seed(self._seed, 1, f"clone {self._clones}")[0])
        self._newest_clone = _Future(seed, is_due=True)
        return self._newest_clone

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_newest_clone": None}

    def step(self, env: GameEnv, action: int) -> None:
        if self._shown is not None and self._shown[0] == action:
            seed = self._shown[1]
        else:  # only now, as many clones are merely looked at
            seed, self._is_due = self._seed if self._is_due else None, False
        if seed is not None:
            env.draw_another_future(seed)
        env.step(action)
        if self._newest_clone is not None and self._newest_clone._is_due:
            self._newest_clone._shown = action, seed
        self._newest_clone = self._shown = None


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game) -> None:
        super().__init__(game)
        self.env: Any = None  # until the deal
        self._future = _Future(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_state, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: object = None) -> Any:
        return self.clone()

    __copy__ = __deepcopy__

    def current_player(self) -> int:
        if self.env is None:
            return int(pyspiel.PlayerId.CHANCE)
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        return int(self.env.state_batch.players.item(0))

    def is_terminal(self) -> bool:
        return self.env is not None and self.env.state_batch.endings.item(0) != Status.RUNNING

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.get_game().is_seeded:
            return [(_DEAL, 1.0)]
        return list(_LATER_DIGITS if self.move_number() else _FIRST_DIGITS)

    def _legal_actions(self, player: int) -> list[int]:
        return list(sorted_actions(self.env.state_batch.legal_actions[0]))

    def _apply_action(self, action: int) -> None:
        if self.env is not None:
            self._future.step(self.env, action)
            return
        game, digits = self.get_game(), [*self.history(), action]
        if digits == [_DEAL]:
            seed = int(game.rng.integers(2**63))
        elif len(digits) == _SEED_DIGITS:
            seed = int.from_bytes(bytes(digits))
        else:
            return
        self.env, self._future = GameEnv(game.game_spec), _Future(seed)
        self.env.reset(seed=seed)

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"deal {action}"
        return str(action) if self.env is None else f"{action}: {self.env.action_name(action)}"

    def returns(self) -> list[float]:
        """The env's rewards, except that a truncated game is adjudicated like a finished one."""
        seats = self.num_players()
        if not self.is_terminal():
            return [0.0] * seats
        games = self.env.state_batch
        if games.game_spec.config.pays_score:
            (outcomes,) = games.results(games.rows)["scores"]
        else:
            (outcomes,) = games.adjudicated_shares(games.rows)
        leads: list[float] = ((seats * outcomes - outcomes.sum()) / (seats - 1)).tolist()
        return leads

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "_State":
        """A redeal for this player, with other dice and shuffles to come."""
        twin: _State = self.clone()
        if self.env is not None:
            seed = int(sampler() * 2**53)
            twin.env, twin._future = self.env.redeal(agent_name(player), seed), _Future(seed)
        return twin

    def __str__(self) -> str:
        return "not dealt yet" if self.env is None else str(self.env.text())


class _Observer:
    """A seat's observation, or with perfect recall the key of its information state."""

    def __init__(self, game_spec: GameSpec, perfect_recall: bool) -> None:
        size = game_spec.layout.observation_size
        self.tensor = None if perfect_recall else np.zeros(size, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}

    def set_from(self, state: _State, player: int) -> None:
        if self.tensor is not None:
            seen = state.env and state.env.observe(agent_name(player))
            self.tensor[:] = seen["observation"] if seen else 0

    def string_from(self, state: _State, player: int) -> str:
        if state.env is None:
            return ""
        if self.tensor is None:
            return str(state.env.information_state(agent_name(player)).hex())
        return str(state.env.text(agent_name(player)))


def _register(name: str, env_id: str) -> None:
    try:
        game = find_game(name)
    except InputError as error:  # one faulty package must not stop all the other games
        warnings.warn(f"OpenSpiel does not get the game {name}: {error}", stacklevel=1)
        return
    game_type = _game_type(name, game)
    pyspiel.register_game(game_type, type(name, (_Game,), {"game": game, "game_type": game_type}))


for_each_game(_register)
