"""What hoch 2 changes: set-up, cards, double turns, risk tiles and discs."""

from collections import Counter

import numpy as np
import pytest

from tests.envs.tables import legal, play, story
from tests.envs.verflixxt.positions import COURSE, HOME, card, hoch2, move, points, seat
from vexzoo import envs
from vexzoo.envs.verflixxt.actions import Move

PATH = [
    *["-1", "-2", "-8"] * 2,
    *("-3", "-4", "-5", "-6", "-7", "-9", "-10"),
    *(f"+{n}" for n in range(3, 9)),
    *["clover"] * 5,
    *(f"risk {n}" for n in (4, 4, 5, 5, 6, 6, 7)),
]
DECK = Counter(
    {f"orange {value}": 4 if value < 1 else 6 for value in range(-1, 7)}
    | {f"yellow {value}": 2 for value in range(-1, 7)}
)


def dealt(seed=0, **options):
    env = envs.make("verflixxt", **options)
    env.reset(seed=seed)
    return env


def cards_of(position):
    hands = [card for holding in position["seats"] for card in holding["hand"]]
    return Counter([*hands, *position["discards"], *position["pile"]])


@pytest.mark.parametrize("players", range(2, 7))
def test_the_course_has_the_risk_three_except_with_two_or_four_players(players):
    expected = PATH if players in (2, 4) else [*PATH, "risk 3"]
    assert len(expected) == (31 if players in (2, 4) else 32)
    assert Counter(dealt(num_players=players).position()["course"]) == Counter(expected)


def test_a_risk_tile_gets_no_guard():
    for seed in range(5):
        position = dealt(seed).position()
        course = enumerate(position["course"], 1)
        assert position["guards"] == [p for p, tile in course if tile[0] in "+c"][:8]


def test_sixty_cards_and_hands_of_two():
    position = dealt().position()
    assert cards_of(position) == DECK and DECK.total() == 60
    assert [len(holding["hand"]) for holding in position["seats"]] == [2] * 4


def test_tiles_cards_and_pieces_are_conserved():
    env, rng = dealt(), np.random.default_rng(0)
    while not env.terminations[env.agent_selection]:
        env.step(rng.choice(np.flatnonzero(env.last()[0]["action_mask"])))
        position = env.position()
        held = [tile for holding in position["seats"] for tile in holding["tiles"]]
        assert Counter(position["course"] + held) == Counter(PATH)
        assert cards_of(position) == DECK


def test_the_two_highest_cards_get_the_hats_and_a_redraw_orders_only_those_who_tied():
    ties = Counter()
    for seed in range(60):
        env = dealt(seed)
        shown = {seat: [] for seat in range(4)}
        for line in story(env):
            if "turns up" in line:
                shown[int(line[7])].append(int(line.split()[5]))
        # Comparing each seat's cards in the order drawn is the ruling: later cards only break ties.
        first, second, third, _ = sorted(shown, key=shown.get, reverse=True)
        assert shown[first] != shown[second] != shown[third]
        position = env.position()
        assert position["happy_hat"]["seat"] == position["player"] == first
        assert position["cursed_cap"]["seat"] == second
        assert len(position["discards"]) == sum(map(len, shown.values()))
        contenders = [seat for seat in shown if shown[seat][0] >= shown[second][0]]
        assert all(len(shown[seat]) == 1 for seat in shown if seat not in contenders)
        ties[len(shown[first]) > 1, len(shown[second]) > 1] += 1
    assert ties[True, True] and ties[False, True] and ties[False, False]


def test_a_card_moves_a_piece_is_discarded_and_is_replaced():
    env = hoch2([0, 0, 0], hand=["orange 4", "orange 2"], pile=["yellow 6"])
    assert legal(env) == {card(env, "orange 4"), card(env, "orange 2")}
    move(env, "orange 4")
    assert seat(env)["pawns"] == [4, 0, 0] and seat(env)["hand"] == ["orange 2", "yellow 6"]
    assert env.position()["discards"] == ["orange 4"] and env.agent_selection == "player_1"


def test_a_card_other_than_zero_must_move_a_piece():
    env = hoch2([5, HOME, HOME])
    play(env, *card(env, "orange 1"))
    assert legal(env) == {(Move.PAWN, 0)}


def test_a_zero_moves_nothing_and_changes_no_hat():
    env = hoch2([0, 3, 3], hand=["orange 0", "orange 2"])
    play(env, *card(env, "orange 0"))
    assert seat(env)["pawns"] == [0, 3, 3] and env.agent_selection == "player_1"


def test_minus_one_moves_back_and_takes_the_tile_left_behind():
    env = hoch2([4, 6, 6], hand=["orange -1", "orange 2"])
    move(env, "orange -1")
    assert seat(env)["pawns"] == [3, 5, 5] and seat(env)["tiles"] == ["+4"]


def test_minus_one_leads_from_the_first_tile_to_the_start():
    env = hoch2([1, 1, 1], hand=["orange -1", "orange 2"], guards=[1])
    move(env, "orange -1", Move.GUARD, 0)
    assert env.position()["guards"][0] == 0


@pytest.mark.parametrize("piece", [Move.PAWN, Move.GUARD])
def test_minus_one_leaves_a_piece_on_the_start_and_no_hat_changes(piece):
    env = hoch2([0, 3, 3], hand=["orange -1", "orange 2"], guards=[0])
    move(env, "orange -1", piece, 0)
    assert seat(env)["pawns"] == [0, 3, 3] and env.position()["guards"][0] == 0
    assert env.position()["course"] == COURSE and env.agent_selection == "player_1"


def test_a_yellow_card_allows_a_double_turn_and_then_two_cards_are_drawn():
    env = hoch2([0, 0, 0], hand=["yellow 1", "orange 2"], pile=["orange 5", "orange 6"])
    move(env, "yellow 1")
    assert legal(env) == {card(env, "orange 2"), (Move.PASS, 0)}
    assert seat(env)["hand"] == ["orange 2"]
    move(env, "orange 2", Move.PAWN, 1)
    assert seat(env)["pawns"] == [1, 2, 0] and seat(env)["hand"] == ["orange 5", "orange 6"]


def test_a_double_turn_may_be_declined():
    env = hoch2([0, 0, 0], hand=["yellow 0", "orange 2"], pile=["orange 5"])
    play(env, *card(env, "yellow 0"))
    play(env, Move.PASS)
    assert seat(env)["hand"] == ["orange 2", "orange 5"] and env.agent_selection == "player_1"


@pytest.mark.parametrize("first", ["yellow 1", "orange 1"])
def test_a_yellow_card_that_is_not_the_first_gives_no_further_turn(first):
    env = hoch2([0, 0, 0], hand=[first, "yellow 2"])
    move(env, first)
    if first == "yellow 1":
        move(env, "yellow 2", Move.PAWN, 1)
    assert env.agent_selection == "player_1"


def test_the_choice_of_a_double_turn_comes_after_the_hat_choice():
    env = hoch2([0, 0, 0], third=[1, 0, 0], hand=["yellow 1", "orange 2"])
    move(env, "yellow 1")
    assert legal(env) == {(Move.TAKE_HAT, 0), (Move.PASS, 0)}
    play(env, Move.TAKE_HAT, 0)
    assert legal(env) == {card(env, "orange 2"), (Move.PASS, 0)}


def test_no_double_turn_once_the_last_pawn_is_home():
    env = hoch2([8, HOME, HOME], hand=["yellow 1", "orange 2"])
    move(env, "yellow 1")
    assert env.agent_selection == "player_1"


@pytest.mark.parametrize("cards_played", [1, 2])
def test_the_discards_become_the_draw_pile_when_it_is_used_up(cards_played):
    position = hoch2([0, 0, 0], hand=["yellow 1", "orange 2"]).position()
    last, *rest = position["pile"]
    env = envs.make("verflixxt", num_players=3)
    env.reset(options={"position": position | {"pile": [last], "discards": rest}})
    move(env, "yellow 1")
    move(env, "orange 2", Move.PAWN, 1) if cards_played == 2 else play(env, Move.PASS)
    after = env.position()
    assert last in seat(env)["hand"] and after["discards"] == [] and len(after["pile"]) == 54


@pytest.mark.parametrize(
    ("tiles", "expected"),
    [
        (["risk 3", "risk 5", "risk 6"], -14),  # the rulebook's example
        (["risk 5", "risk 6"], 11),
        (["risk 7", "clover"], -7),
        (["risk 7", "clover", "-3"], -4),
    ],
)
def test_risk_tiles_score_minus_if_odd_in_number_and_no_clover_turns_them(tiles, expected):
    assert points(hoch2([0, 0, 0], tiles=tiles)) == expected


@pytest.mark.parametrize("piece", [Move.PAWN, Move.GUARD])
@pytest.mark.parametrize(("name", "disc"), [("orange 2", 2), ("orange 3", 0)])
def test_only_an_exact_finish_earns_the_top_disc(piece, name, disc):
    env = hoch2([7, 7, 0], hand=[name, "orange 1"], guards=[7])
    move(env, name, piece, 0)
    assert points(env) == disc


@pytest.mark.parametrize(("taken", "disc"), list(enumerate([2, 2, 3, 3, 4, 4, 5, 6, 0])))
def test_the_discs_rise_and_then_run_out(taken, disc):
    earlier = sum([2, 2, 3, 3, 4, 4, 5, 6][:taken])
    env = hoch2([7, 7, 0], discs_taken=taken, disc_points=earlier)
    move(env, "orange 2")
    assert points(env) == disc


def test_a_redeal_is_even_over_the_unseen_cards():
    env = hoch2([0, 0, 0], hand=["yellow 6", "yellow 6"], discards=["orange 0"] * 4)
    batch = envs.make_batch("verflixxt", 5400, num_players=3)
    batch.restore(env.snapshot())
    batch.redeal(0, 1)
    unseen = DECK - Counter({"yellow 6": 2, "orange 0": 4})
    expected = np.zeros(16)
    for name, copies in unseen.items():
        expected[card(env, name)[1]] = 100 * copies  # 5,400 deals of 54 cards
    states = batch.state_batch.states
    for cards in (states["hands"][:, 1], states["hands"][:, 2], states["pile"][:, [0, 49]]):
        seen = np.bincount(cards.ravel(), minlength=16)
        assert (np.abs(seen - 2 * expected) <= 4 * np.sqrt(2 * expected)).all()


def test_the_tile_that_a_pawn_takes_does_not_shorten_its_own_way_to_the_finish():
    env = hoch2([6, 0, 0], hand=["orange 3", "orange 1"])
    move(env, "orange 3")
    assert points(env) == 5 + 2
