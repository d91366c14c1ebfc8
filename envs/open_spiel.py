"""Importing this registers every game with OpenSpiel, as `vexzoo_havic` and so on.

A game's options are its parameters. Chance is sampled and not listed: the one chance node deals,
and all later dice and shuffles happen within the moves.
"""

import json
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vexzoo.envs.common.errors import InputError, import_extra
from vexzoo.envs.common.validation import require
from vexzoo.envs.core.rules.chance import checked_seed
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
_DEAL = 0  # the chance node's only outcome


def _default_parameters(game: Game) -> dict[str, Any]:
    """OpenSpiel has no lists and no None, so such an option is text, and empty by default."""
    options = game.options().model_dump(mode="json", exclude=_NO_PARAMETERS)  # type: ignore[call-arg]
    scalars = {name: v if isinstance(v, int | float | str) else "" for name, v in options.items()}
    return scalars | {"rng_seed": 0}


def _options_of(game: Game, parameters: dict[str, Any]) -> dict[str, Any]:
    defaults = _default_parameters(game)
    return {
        name: _read(value) if defaults[name] == "" and name != "card_set" else value
        for name, value in parameters.items()
        if value != defaults[name] and name != "rng_seed"
    }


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
        max_chance_outcomes=1,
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
        self.rng = np.random.default_rng(checked_seed(parameters["rng_seed"]))

    def new_initial_state(self) -> "_State":
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "_Observer":
        require(not parameters, "our observers take no parameters")
        if not isinstance(kind, pyspiel.IIGObservationType):
            return _Observer(self.game_spec, perfect_recall=False)
        require(
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER,
            "an observer sees what one seat does: all that is public, and its own secrets",
        )
        return _Observer(self.game_spec, kind.perfect_recall)


class _State(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: _Game) -> None:
        super().__init__(game)
        self.env: Any = None  # until the deal

    def current_player(self) -> int:
        if self.env is None:
            return int(pyspiel.PlayerId.CHANCE)
        if self.is_terminal():
            return int(pyspiel.PlayerId.TERMINAL)
        return int(self.env.state_batch.players.item(0))

    def is_terminal(self) -> bool:
        return self.env is not None and self.env.state_batch.endings.item(0) != Status.RUNNING

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(_DEAL, 1.0)]

    def _legal_actions(self, player: int) -> list[int]:
        return list(sorted_actions(self.env.state_batch.legal_actions[0]))

    def _apply_action(self, action: int) -> None:
        if self.env is not None:
            self.env.step(action)
            return
        game = self.get_game()
        self.env = GameEnv(game.game_spec)
        self.env.reset(seed=int(game.rng.integers(2**63)))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return "deal"
        return str(action) if self.env is None else f"{action}: {self.env.action_name(action)}"

    def returns(self) -> list[float]:
        """The env's rewards, but a truncated game is adjudicated: here it is one ending more."""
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
            twin.env = self.env.redeal(agent_name(player), int(sampler() * 2**53))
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
