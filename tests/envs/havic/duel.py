"""Written positions of Havic with the plain set, played by the names of cards."""

from pathlib import Path

from tests.envs.tables import legal, play, table_at
from vexzoo.envs.havic.actions import Move, card_named

PLAIN_SET = Path(__file__).with_name("plain_set.toml")
SWEEPING_SET = PLAIN_SET.with_name("sweeping_set.toml")
BREWERY, STORE = "Brewery", "Convenience Store"


def duel(first=None, second=None, card_set=PLAIN_SET, **position):
    """Seat 0 is to act in its main phase, unless the position says otherwise."""
    seats = [{"deck": "plain"} | (seat or {}) for seat in (first, second)]
    return table_at("havic", position | {"seats": seats}, card_set=card_set)


def peon(card, **marks):
    return {"card": card, **marks}


def seat(env, number):
    return env.position()["seats"][number]


def peons(env, number):
    return [each["card"] for each in seat(env, number)["peons"]]


def turn(env):
    position = env.position()
    return position["player"], position["phase"]


def _name(env, move, index):
    return env.game_spec.cards.names[card_named(env.game_spec.config, move, index)]


def legal_cards(env, move):
    """The names of the cards that are legal for a move."""
    return {_name(env, move, index) for kind, index in legal(env) if kind == move}


def slots(env, move):
    return {index for kind, index in legal(env) if kind == move}


def pick(env, move, name):
    indices = range(len(env.game_spec.action_ranges[move]))
    play(env, move, next(index for index in indices if _name(env, move, index) == name))


def cast(env, name, *aim):
    pick(env, Move.CAST, name)
    if aim:
        play(env, *aim)


def end_turn(env):
    """End the turn, and take the next seat to its main phase."""
    play(env, Move.PASS)
    drop_any(env)


def drop_any(env):
    play(env, *min(legal(env)))
