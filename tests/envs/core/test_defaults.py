"""What a game gets for the parts that it leaves out."""

import json
import pickle
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Annotated

import numpy as np
import pytest

from examples import no_thanks
from vexzoo import envs
from vexzoo.envs import authoring as vz
from vexzoo.envs.testing import secrecy

# Each of two seats gets a secret coin, and passes or makes a sealed bid. The higher bid wins.
Move = IntEnum("Move", ["PASS", "SEALED_BID"], start=0)
Coin = IntEnum("Coin", ["COPPER", "SILVER", "GOLD"], start=0)
Field = IntEnum("Field", ["OWN"], start=0)


class Purse(vz.Record):
    coin: Coin
    bid: Annotated[int, np.int8]
    has_bid: bool


class State(vz.GameState):
    purses: Annotated[Sequence[Purse], vz.Player]
    bank: Annotated[vz.Ints, Coin]
    rate: float


@vz.compiled
def reset(state, config, log):
    state.bank[Coin.GOLD], state.rate = 4, 0.5
    for seat in range(2):
        state.purses[seat].coin = vz.below(state, 3)


@vz.compiled
def legal(state, config, legal_actions):
    vz.add_legal(legal_actions, config, Move.PASS)
    for bid in range(3):
        vz.add_legal(legal_actions, config, Move.SEALED_BID, bid)


@vz.compiled
def step(state, config, move, index, log):
    purse = state.purses[state.player]
    purse.bid, purse.has_bid = index, move == Move.SEALED_BID
    if state.player == 1:
        vz.finish(state, vz.FINISHED, vz.only(int(purse.bid > state.purses[0].bid)))
    state.player = 1


@vz.compiled
def redeal(state, config, seat):
    other = state.purses[1 - seat]
    other.coin = vz.below(state, 3)
    other.bid = vz.below(state, 3) if other.has_bid else 0


@vz.compiled
def observe(state, config, seat, out):
    out[int(state.purses[seat].coin)] = 1


def made(state=State, **changes):
    needed = {"name": "sealed_bids", "players": [2], "reset": reset, "legal": legal, "step": step}
    needed |= {"redeal": redeal, "observe": observe, "public_moves": [Move.PASS]}
    needed["blocks"] = lambda _: {Move.PASS: vz.Block(1, ""), Move.SEALED_BID: vz.Block(3, "bid")}
    needed["observation_fields"] = lambda _: {Field.OWN: vz.ObservationField(Coin, "its coin")}
    return vz.Game(state=state, **needed | changes)


GAME = made()
WRITABLE = replace(GAME, check_position=lambda state, config: None)
PASS, BID_2 = 0, 3


def after(*actions, game=WRITABLE, **options):
    purses = {"player_0": {"coin": "gold"}, "player_1": {"coin": "Silver"}}
    env = envs.make(game, **options)
    env.reset(options={"position": {"state": {"purses": purses, "bank": {"gold": 4}, "rate": 0.5}}})
    for action in actions:
        env.step(action)
    return env


def test_the_text_view_names_what_the_seat_knows_and_leaves_the_rest_open():
    assert after(BID_2).text("player_1").splitlines() == [
        "bank: (gold 4)",
        "rate: 0.5",
        "player_0: purses (coin ?, bid ?, has_bid yes)",
        "player_1: purses (coin silver, bid 0, has_bid no)",
        "player_1 is to move.",
    ]
    assert "player_0: purses (coin gold, bid 2, has_bid yes)" in after(BID_2).text(None)


def test_only_its_maker_sees_a_move_that_is_not_public():
    env = after(BID_2, PASS)
    told = {agent: list(map(env.event_text, env.history(agent))) for agent in env.possible_agents}
    assert told == {
        "player_0": ["player_0: sealed bid 2", "player_1: pass"],
        "player_1": ["player_0: a hidden move", "player_1: pass"],
    }


class OpenState(State):
    pass


def test_the_suite_catches_a_secret_move_that_is_called_public():
    secrecy.check_moves_keep_their_secrets(after(), "player_1")
    open_bids = made(OpenState, public_moves=Move, check_position=WRITABLE.check_position)
    with pytest.raises(AssertionError, match="a history shows player_1 a secret move"):
        secrecy.check_moves_keep_their_secrets(after(game=open_bids), "player_1")


def test_own_events_are_told_by_their_names_and_columns():
    class EventState(State):
        pass

    events = IntEnum("Event", ["GAVE_COIN"], start=0)
    game = made(EventState, events=events, public_moves=(), seat_columns={0: {"a": 1}})
    env = envs.make(game)
    assert env.event_text([0, 0, 1, 7, 0, 0]) == "player_0: gave coin player_1 7"
    assert env.event_text([0, vz.NOBODY, 0, 0, 0, vz.HIDDEN]) == "gave coin player_0 0 0 ?"


def test_the_winner_scores_one_and_shaping_adds_nothing():
    env = after(PASS, BID_2, reward="shaped")
    assert env.results()["scores"] == [0, 1] and list(env.rewards.values()) == [-1, 1]
    assert env.results()["ending"] == "finished"


def test_the_privileged_state_is_the_record():
    record = envs.observation_layout(GAME, privileged=True)["record"].read(after(BID_2).state())
    assert record[:5].tolist() == [1, 0, 1, 0, 0]  # player, first_player, steps, ending, winners
    assert record[5:11].tolist() == [Coin.GOLD, 2, 1, Coin.SILVER, 0, 0]
    assert record[-4:].tolist() == [0, 0, 4, 0.5]


def test_a_written_position_reads_back_and_an_edited_one_needs_a_check():
    position, env = json.loads(json.dumps(after(BID_2).position())), envs.make(GAME)
    env.reset(options={"position": position})
    assert env.position()["state"] == position["state"]
    position["state"]["purses"]["player_0"]["coin"] = 99  # an index beyond the observation
    for edited in (position, after(BID_2).position() | {"player": 0}, {}):
        with pytest.raises(envs.InputError, match="give its Game a check_position"):
            env.reset(options={"position": edited})


@pytest.mark.parametrize(
    ("state", "problem"),
    [
        ({"bnk": {}}, "did you mean 'bank'"),
        ({"bank": [1]}, "state > bank: should be a table"),
        ({"bank": {"gold": 2**15}}, "bank > gold: should be an integer from -32768 to 32767"),
        ({"purses": {"player_0": {"coin": "tin"}}}, "valid: copper, silver, gold"),
        ({"purses": {"player_0": {"has_bid": 1}}}, "has_bid: should be a bool, not 1"),
        ({"rate": float("nan")}, "rate: should be a float"),
    ],
)
def test_what_the_record_cannot_hold_is_refused(state, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.make(WRITABLE).reset(options={"position": {"state": state}})


def test_a_replay_opens_from_a_deal_and_from_a_redeal(tmp_path):
    env = envs.make(no_thanks.GAME, num_players=5)
    env.reset(seed=1)
    for game in (env, env.redeal("player_0", 2)):
        game.step(no_thanks.Move.TAKE)
        game.save_replay(tmp_path / "game.json")
        assert envs.load_replay(tmp_path / "game.json").env_at().position() == game.position()


def test_the_player_counts_become_options():
    assert envs.describe_game(no_thanks.GAME)["title"] == "No Thanks"
    assert pickle.loads(pickle.dumps(envs.make(no_thanks.GAME, num_players=7))).max_num_agents == 7
    with pytest.raises(envs.InputError, match=r"should be one of \[3, 4, 5, 6, 7\], not 2"):
        envs.make(no_thanks.GAME, num_players=2)


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"players": ()}, "needs players, or options"),
        ({"players": 3}, "players is a list of counts from 2 to 8"),
        ({"blocks": None}, "needs moves, or blocks"),
        ({"read_position": print}, "needs all of position, write_position and read_position"),
        ({"events": Move}, "report its public moves in step"),
        ({"redeal": getattr(redeal, "py_func", None)}, "redeal.*@compiled"),
        (
            {"observation_fields": lambda _: {Field.OWN: vz.ObservationField(1, "", secret=True)}},
            "needs a privileged_state",
        ),
    ],
)
def test_a_declaration_with_a_gap_says_what_it_needs(changes, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.make(made(**changes))
