"""Sets and positions that users write."""

from collections import Counter

import pytest

from tests.envs.hex_effects.positions import (
    EGO,
    HANAHAKI,
    HEXES,
    JINX,
    KISS,
    MIRROR,
    OIL,
    SLIME,
    SUN,
    TEA,
    WAX,
    WORMS,
    default_set,
    env_with,
    hand,
    may,
    seat,
    table,
)
from vexzoo import envs
from vexzoo.envs.hex_effects.actions import Move
from vexzoo.envs.testing.playing import is_over, play_on, record


def changed(key, place, **fields):
    cards = default_set()
    cards[key][place] |= fields
    return cards


def test_the_default_set_is_as_documented():
    cards = default_set()
    assert [each["count"] for each in cards["hexes"] + cards["remedies"]] == [5] * 16
    assert (cards["disasters"], cards["jinxes"], cards["snake_oils"]) == (10, 4, 4)
    assert [remedy["treats"] for remedy in cards["remedies"]] == list(HEXES)
    for remedy in cards["remedies"]:
        assert len(remedy["may_cause"]) in (2, 3) and remedy["treats"] not in remedy["may_cause"]
    lists = Counter(name for remedy in cards["remedies"] for name in remedy["may_cause"])
    assert all(lists[hex_] in (2, 3) for hex_ in HEXES)


@pytest.mark.parametrize(
    ("cards", "problem"),
    [
        (changed("hexes", 0, effect="lose_turn"), "did you mean 'lose_turns'"),
        (changed("hexes", 0, amount="all"), "lose_turns needs a number"),
        (changed("hexes", 1, amount=0), "Piper's Plight.*an amount is 1 to 20"),
        (changed("hexes", 1, amount=True), "an amount is 1 to 20"),
        (changed("hexes", 1, name="jinx"), "'Jinx' appears twice"),
        (changed("hexes", 1, count=200), "more than 256 cards"),
        (changed("remedies", 0, treats="Kiss of Narcisus"), "Clouded Mirror.*did you mean"),
        (changed("remedies", 0, may_cause=[WAX]), "Clouded Mirror.*unknown Hex"),
        (changed("remedies", 0, may_cause=[EGO, EGO]), "appears twice"),
        (default_set() | {"disasters": 0, "jinxes": 0}, "at least one Disaster or Jinx"),
        (default_set() | {"shadow_size": 9}, "too few to give 4 players 9"),
        (default_set() | {"draws": 0}, "draws: should be from 1 to 20"),
    ],
)
def test_a_bad_set_is_refused_with_its_cause(cards, problem):
    with pytest.raises(envs.InputError, match=problem):
        env_with(cards)


def test_a_set_is_refused_only_for_the_player_counts_that_it_cannot_fill():
    cards = default_set() | {"shadow_size": 8}
    env_with(cards, num_players=5).reset(seed=0)
    with pytest.raises(envs.InputError, match="too few to give 6 players"):
        env_with(cards, num_players=6)


def test_spelling_and_the_order_of_a_list_leave_the_hash_alone():
    causes = ["hanahaki", "EVIL ALTER EGO", "whisper_worms"]
    cards = changed("remedies", 0, treats="kiss of  narcissus", may_cause=causes)
    assert env_with(cards).game_spec.identity() == envs.make("hex_effects").game_spec.identity()


def test_two_remedies_for_one_hex_have_their_own_lists_and_look_different():
    cards = changed("remedies", 1, treats=KISS)
    env, seen = env_with(cards, num_players=2), []
    for cover, vulnerable in ((MIRROR, True), (WAX, False)):
        seats = [seat(hand=[EGO]), seat([SLIME], treated={KISS: cover})]
        env.reset(options={"position": {"seats": seats}})
        assert may(env, Move.GIVE_HEX, EGO, 1) == vulnerable
        seen.append(env.describe("player_0")["covers"][1].tolist())
    assert seen == [[1, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0]]


def largest_set():
    effects = ["discard_remedies", "take_chosen", "discard_random", "lose_turns"]
    names = [f"Hex {number}" for number in range(12)]
    hexes = [
        {"name": name, "count": 8, "effect": effects[number % 4], "amount": 1 + number % 3}
        for number, name in enumerate(names)
    ]
    remedies = [
        {"name": f"Remedy {n}", "count": 4, "treats": names[n % 12], "may_cause": names[n % 9 :: 3]}
        for n in range(32)
    ]
    return default_set() | {"hexes": hexes, "remedies": remedies, "disasters": 24, "moves": 5}


def smallest_set():
    hexes = [{"name": "Hex", "count": 8, "effect": "lose_turns", "amount": 20}]
    numbers = {"shadow_size": 1, "starting_hand": 0, "disasters": 1, "jinxes": 0, "snake_oils": 0}
    return default_set() | numbers | {"hexes": hexes, "remedies": []}


@pytest.mark.parametrize("cards", [largest_set(), smallest_set()], ids=["largest", "smallest"])
def test_an_extreme_set_plays_within_its_spaces_and_keeps_its_secrets(cards):
    env, twin = env_with(cards, num_players=8), env_with(cards, num_players=8)
    env.reset(seed=1)
    for number in range(25):
        if not is_over(env):
            play_on(env, number, 30)
        agent = env.agents[number % 8]
        redealt = env.redeal(agent, number)
        assert env.state_space.contains(env.state())
        assert (redealt.observe(agent)["observation"] == env.observe(agent)["observation"]).all()
        twin.reset(options={"position": redealt.position()})
        assert record(twin) == record(redealt)


def test_a_short_position_is_completed_from_the_box():
    env = table({"shadow": {"hanahaki": None}}, seat([KISS], [WAX]), deck=[OIL])
    position = env.position()
    assert hand(env, 0).total() == 4 and position["deck"][0] == OIL
    assert len(position["deck"]) == 98 - 2 - 5
    assert (position["moves_left"], position["may_deal"]) == (2, True)


RIVAL = seat([WORMS, SLIME], [TEA, SUN])


@pytest.mark.parametrize(
    ("me", "keys", "problem"),
    [
        (seat(hand=[JINX] * 5), {}, "fewer of the card 'Jinx'"),
        (seat([WAX]), {}, "unknown Hex 'Wax Earplugs'"),
        (seat([KISS, KISS.lower()]), {}, "twice"),
        (seat(treated={EGO: WAX}), {}, "does not treat"),
        (seat([], treated={EGO: OIL}), {}, "has just won"),
        (seat(hand=[WAX], public=[TEA]), {}, "known to hold more of"),
        (seat(hand=[WAX], known_to=[{"seat": 0, "cards": [WAX]}]), {}, "name other seats"),
        (seat(hand=[WAX], known_to=[{"seat": 1, "cards": [], "evident": 1}]), {}, "evident"),
        (seat(fewer_moves=3), {}, "fewer_moves is at most 2"),
        (seat(), {"moves_left": 3}, "moves_left is at most 2"),
        (seat(), {"turn": 1}, "seat 0 is not to act"),
        (seat(), {"offered": WAX}, "takes no offered"),
        (seat(), {"phase": "limit"}, "not over the limit"),
        (seat(), {"phase": "partner", "offered": WAX}, "no such card"),
        (seat(hand=[WAX]), {"phase": "want", "offered": WAX}, "needs opponent"),
        (seat(hand=[KISS, KISS, EGO, WAX]), {"phase": "alchemy"}, "cannot pay"),
        (seat(hand=HEXES), {"phase": "alchemy", "paid": [WAX]}, "different Hexes"),
        (
            seat(),
            {"phase": "jinx", "player": 1, "turn": 0, "opponent": 1, "target": EGO},
            "not untr",
        ),
        (seat(), {"phase": "take", "opponent": 1, "target": SLIME, "picks_left": 1}, "not fit"),
        (seat(), {"phase": "take", "opponent": 1, "target": WORMS, "picks_left": 2}, "at most 1"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(me, keys, problem):
    with pytest.raises(envs.InputError, match=problem):
        table(me, RIVAL, **keys)


@pytest.mark.parametrize(
    ("target", "oiled", "player", "problem"),
    [
        (HANAHAKI, None, 1, "nobody picks"),
        (SLIME, 1, 1, "loses its Snake Oil"),
        (SLIME, 1, 0, "loses its Snake Oil"),
        (SLIME, 0, 0, "loses its Snake Oil"),
    ],
)
def test_a_pick_that_no_punishment_leads_to_is_refused(target, oiled, player, problem):
    seats = [seat([target], [TEA, SUN], {KISS: OIL} if n == oiled else {}) for n in range(2)]
    duel = {"turn": 0, "opponent": 1, "picks_left": 1}
    with pytest.raises(envs.InputError, match=problem):
        table(*seats, phase="discard", player=player, target=target, **duel)


def test_the_inflictor_keeps_its_snake_oil_while_the_victim_picks():
    me = seat(treated={EGO: OIL})
    env = table(me, RIVAL, phase="take", opponent=1, target=WORMS, picks_left=1, jinxed=True)
    assert may(env, Move.TAKE, TEA)
