"""The observation's layout and the rules, as a game describes them."""

import dataclasses
from enum import IntEnum

import numpy as np
import pytest
from markdown_it import MarkdownIt

from tests.envs.tables import table_at
from tests.tiny.game import GAME as TINY
from vexzoo import envs
from vexzoo.envs.authoring import ObservationField, columns, markdown_table, numbered
from vexzoo.envs.registry import find_game

every_game = pytest.mark.parametrize("game", envs.GAMES)


class Suit(IntEnum):
    RED = 0
    BLACK = 1


def test_columns_lie_in_the_order_of_their_declaration():
    card = columns(rank="in tens", suit=(Suit, "one-hot"))
    seat = columns(card, stake="chips", shown=(card, "its open card"), last=(2, "its last bids"))
    assert (seat.rank, seat.suit, seat.stake, seat.shown, seat.last) == (0, 1, 3, 4, 7)
    assert seat.width == 9
    field = ObservationField((numbered("seat", 3), seat), "by seat")
    assert field.dimensions == (3, 9)
    assert field.column_groups[-3:] == (
        (("shown_rank",), "its open card: in tens"),
        (("shown_suit_red", "shown_suit_black"), "its open card: one-hot"),
        (("last_0", "last_1"), "its last bids"),
    )


@every_game
def test_the_fields_fill_the_vector_and_name_each_column_once(game):
    for options in find_game(game).variants:
        sizes = envs.describe_game(game, **options)
        for privileged, size in ((False, sizes["observation"]), (True, sizes["state"])):
            end = 0
            for name, field in envs.observation_layout(
                game, privileged=privileged, **options
            ).items():
                assert field.offset == end
                assert len(set(field.columns)) == len(field.columns) == field.shape[-1], name
                assert not any(map(str.isdigit, field.columns)), name
                for ids in field.actions.values():
                    assert len(ids) == field.shape[0] and ids[-1] < sizes["actions"], name
                end += field.size
            assert end == size


def named_row(env, field, row=()):
    layout = envs.observation_layout(env.game_spec.game, **env.game_spec.identity()["options"])
    values = layout[field].read(env.observe("player_0")["observation"])[row].tolist()
    return {name: value for name, value in zip(layout[field].columns, values, strict=True) if value}


def test_verflixxts_columns_hold_what_they_are_named_for():
    seats = [{"pawns": [1, 2, "finish"]}, {"pawns": [0, 0, 3]}]
    position = {"course": ["-3", "clover", "+5"], "guards": [3], "seats": seats, "value": 2}
    env = table_at("verflixxt", position, edition="base", num_players=2)
    assert named_row(env, "my_pawns", 0) == pytest.approx(
        {"move_points": -0.3, "move_to_worth": 0.5, "move_to_rival_pawns": 0.5}
        | {"move_to_guards": 0.5, "pawn_to_go": 3 / 33}
        | {"on_worth": -0.3, "on_own_pawns": 0.5, "ahead_1": 0.5}
    )


def test_havics_columns_hold_what_they_are_named_for():
    me = {"deck": "kegger", "hand": ["Pop Quiz"], "ready": ["Brewery"]}
    env = table_at("havic", {"seats": [me, {"deck": "lounge", "peons": ["Night Owl"]}]})
    assert named_row(env, "effects", 0) == pytest.approx(
        {"in_hand": 0.5, "cost": 0.2, "prey": 0.6, "does_damage": 0.4}
    )
    action = envs.observation_layout("havic")["effects"].actions["cast"][0]
    assert "Pop Quiz" in env.action_name(action)


def test_hex_effects_columns_hold_what_they_are_named_for():
    me = {"shadow": {"Kiss of Narcissus": None}, "hand": ["Clouded Mirror"]}
    rival = {"shadow": {"Hanahaki": None}, "hand": ["Jinx"]}
    env = table_at("hex_effects", {"seats": [me, rival]}, num_players=2)
    assert named_row(env, "my_shadow", 0) == {"untreated": 1, "harm_time": 1, "holds_remedy": 1}
    assert named_row(env, "my_remedies", 0) == {"playable": 1, "opens_to": 1.5, "harm_time": 1}


def test_vudus_columns_hold_what_they_are_named_for():
    position = {"dice": ["star", "bat"], "seats": [{"curses": ["Oak Roots"]}, {}, {}]}
    env = table_at("vudu", position, num_players=3)
    assert named_row(env, "dice") == {"face_2": 0.5, "face_4": 0.5, "total": 1}
    assert named_row(env, "curses", 1) == pytest.approx(
        {"where": 1, "breaking_points": 0.5, "slip_chance": 0.15}
        | {"points": 0.25, "ingredients": 1, "lacking": 0.5}
    )


def test_a_field_is_read_from_a_whole_batch():
    observations = np.arange(2 * envs.describe_game(TINY)["observation"]).reshape(2, -1)
    seats = envs.observation_layout(TINY)["seats"].read(observations)
    assert seats.shape == (2, *envs.observation_layout(TINY)["seats"].shape)
    assert seats[1, 0, 0] == observations[1, 0]


@pytest.mark.parametrize(
    ("game", "options", "told", "left_out"),
    [
        ("verflixxt", {}, "## The Attack variant", "the die |"),
        ("verflixxt", {"attack": False}, "## What hoch 2 changes", "## The Attack variant"),
        ("verflixxt", {"edition": "base"}, "| the die | 1 to 6 |", "cursed cap"),
        ("verflixxt", {"num_players": 5}, "| pawns a player | 2 |", "card_set"),
        ("hex_effects", {}, "## Deals", "max_steps"),
        ("hex_effects", {"deals": False}, "| Wax Earplugs | 5 |", "## Deals"),
        ("havic", {"decks": "dorm,kegger"}, "| decks | dorm, kegger |", "default set. Where"),
        ("vudu", {}, "## Zombie curses are contagious", "Observation"),
        ("vudu", {"edition": "base"}, "| Oak Roots |", "Peckish"),
    ],
)
def test_the_rules_are_those_of_the_options(game, options, told, left_out):
    text = envs.rules_text(game, **options)
    assert told in text and left_out not in text and "<!--" not in text


def test_the_rules_list_the_set_in_play_and_its_names_stay_text(tmp_path):
    name = "<b>*Ear|plugs*</b> [_wax_](x) &amp;"
    envs.export_set("hex_effects", tmp_path / "set.toml")
    text = (tmp_path / "set.toml").read_text(encoding="utf-8").replace("Wax Earplugs", name)
    (tmp_path / "set.toml").write_text(text, encoding="utf-8")
    rules = envs.rules_text("hex_effects", card_set=tmp_path / "set.toml")
    cells = [each.children for each in MarkdownIt().enable("table").parse(rules) if each.children]
    assert [name] in [[token.content for token in cell] for cell in cells]
    assert "Wax Earplugs" not in rules and "not the default set" in rules


def test_a_table_has_one_line_a_row():
    assert markdown_table(["a_b"], [["one\ntwo"]]) == "| a_b |\n| --- |\n| one two |\n"


def test_a_game_of_ones_own_has_the_rules_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.tiny.state.__doc__", "Bid low.")
    assert envs.rules_text(TINY).startswith("Bid low.\n\n## This game")
    monkeypatch.setattr("tests.tiny.state.__doc__", None)
    with pytest.raises(envs.InputError, match=r"no rules: give tests\.tiny\.state a docstring"):
        envs.rules_text(TINY)
    page = "# Tiny\r\n\r\nBeat a card.\r\n\r\n## Crowds\r\n<!-- only if num_players=3 -->\r\nWait."
    (tmp_path / "rules.md").write_bytes(page.encode("utf-8-sig"))
    game = dataclasses.replace(TINY, rules_page=tmp_path / "rules.md")
    assert envs.rules_text(game, num_players=2).startswith("# Tiny\n\nBeat a card.\n\n## This game")
    assert "## Crowds\nWait." in envs.rules_text(game, num_players=3)
