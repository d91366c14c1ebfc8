"""Short ways to write a position of Hex Effects, to play in it and to read the result."""

import tomllib
from collections import Counter

from tests.envs.tables import action, legal, table_at
from vexzoo import envs
from vexzoo.envs.core.spec.game_spec import GameSpec
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.hex_effects.card_set import CardSet
from vexzoo.envs.hex_effects.game import GAME
from vexzoo.envs.hex_effects.options import Options

HEXES = KISS, PIPER, WORMS, HONEY, SLIME, HANAHAKI, SPORES, EGO = (
    "Kiss of Narcissus",
    "Piper's Plight",
    "Whisper Worms",
    "Interdimensional Honey",
    "Sentient Slime",
    "Hanahaki",
    "Sinister Spores",
    "Evil Alter Ego",
)
# Each treats the Hex in the same place above.
REMEDIES = MIRROR, WAX, BIRD, BEAR, SALT, TEA, SUN, HALO = (
    "Clouded Mirror",
    "Wax Earplugs",
    "Early Bird",
    "Astral Bear",
    "Salt Circle",
    "Weedkiller Tea",
    "Bottled Sunlight",
    "Spare Halo",
)
DISASTER, JINX, OIL = "Disaster", "Jinx", "Snake Oil"
CARDS = (*HEXES, *REMEDIES, DISASTER, JINX, OIL)


def seat(untreated=(KISS, HONEY), hand=(), treated=None, **more):
    return {"shadow": dict.fromkeys(untreated) | (treated or {}), "hand": list(hand), **more}


def table(*seats, deals=True, seed=0, **position):
    """It is player_0's turn, after the draw."""
    position = {"seats": list(seats), **position}
    return table_at("hex_effects", position, seed, num_players=len(seats), deals=deals)


def default_set():
    return tomllib.loads(GAME.default_set.read_text(encoding="utf-8"))


def env_with(cards, **options):
    return envs.GameEnv(GameSpec(GAME, Options(**options), CardSet.checked(cards, "the set")))


def index_of(env, move, card=None, rival=None):
    """The index of an action that names a card, a rival (by its seat), or both."""
    places = 0 if rival is None else (rival - to_act(env)) % len(env.possible_agents) - 1
    if card is None:
        return places
    return REMEDIES.index(card) if move == Move.TREAT else places * len(HEXES) + CARDS.index(card)


def action_for(env, move, card=None, rival=None):
    return action(env, move, index_of(env, move, card, rival))


def do(env, move, card=None, rival=None):
    env.step(action_for(env, move, card, rival))


def may(env, move, card=None, rival=None):
    return (move, index_of(env, move, card, rival)) in legal(env)


def moves(env):
    return {move for move, _ in legal(env)}


def choices(env, move):
    """The cards that the legal actions of this kind name."""
    return {CARDS[index] for kind, index in legal(env) if kind == move}


def discard(env, *cards):
    for card in cards:
        do(env, Move.DISCARD, card)


def offer(env, card, rival, wanted):
    do(env, Move.OFFER, card)
    if phase(env) == "partner":
        do(env, Move.PARTNER, rival=rival)
    do(env, Move.WANT, wanted)


def strike(env, hex_, rival=1, jinx=False):
    do(env, Move.DISASTER, hex_, rival)
    do(env, Move.JINX if jinx else Move.PASS)


def to_act(env):
    return env.possible_agents.index(env.agent_selection)


def phase(env):
    return env.position()["phase"]


def hand(env, holder):
    return Counter(env.position()["seats"][holder]["hand"])


def shadow(env, holder):
    return env.position()["seats"][holder]["shadow"]


def discards(env):
    return Counter(env.position()["discards"])


def known(env, viewer, holder):
    """What the viewer's observation says that it knows of another hand."""
    places = (holder - viewer) % len(env.possible_agents)
    return counted_cards(env.describe(f"player_{viewer}")["known"][places - 1])


def counted_cards(row):
    return +Counter({card: round(2 * half) for card, half in zip(CARDS, row, strict=True)})


def cards(*names):
    return Counter(names)
