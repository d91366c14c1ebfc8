"""The traits of each row's card, tile or seat. Expected values are from the sets' files."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.tiny.game import GAME as TINY
from tests.tiny.observation import Field
from vexzoo import envs
from vexzoo.envs.core.formats.sets import as_toml
from vexzoo.envs.registry import find_game
from vexzoo.envs.testing.positions import traits_have_the_same_names_at_every_table


def traits(field, row, of_column=False):
    """Those that are not zero."""
    names = field.column_trait_names if of_column else field.trait_names
    values = (field.column_traits if of_column else field.traits)[row]
    return {name: round(float(x), 3) for name, x in zip(names, values, strict=True) if x}


@pytest.mark.parametrize("game", envs.GAMES)
def test_each_row_has_its_traits_and_a_generated_set_has_others(game):
    usual = envs.observation_layout(game, privileged=True)
    other = envs.observation_layout(game, privileged=True, card_set="generated:3")
    for name, field in usual.items():
        rows = np.prod(field.shape[:-1] or field.shape)
        assert field.traits.shape == (rows, len(field.trait_names))
        assert field.traits.dtype == field.column_traits.dtype == np.float32
        assert other[name].trait_names == field.trait_names
    assert any((other[name].traits != field.traits).any() for name, field in usual.items())


def test_havic():
    layout = envs.observation_layout("havic")
    snacker = {"cost_alcohol": 0.4, "damage": 0.4, "toughness": 0.2, "stealth": 1}
    assert traits(layout["peon_cards"], 2) == {"is_peon": 1, **snacker}
    assert traits(layout["articles"], 1) == {  # the Foam Finger
        **{"is_article": 1, "cost_alcohol": 0.4, "use_cost_alcohol": 0.2},
        **{"does_raise": 0.4, "targets_own_peon": 1},
    }
    assert traits(layout["decks"], 1, of_column=True)["gives_cigarettes"] == round(25 / 60, 3)


def test_hex_effects():
    layout = envs.observation_layout("hex_effects")
    # Piper's Plight takes 3 cards at random, and two Remedies of 5 copies each may cause it.
    plight = {"punishment_take_random": 0.75, "hex_copies": 1, "remedy_copies": 1, "caused_by": 0.5}
    assert traits(layout["rival_shadows"], 2 * 8 + 1) == {
        **{"is_previous": 1, "distance": 0.75, "players": 0.5},
        **{"is_hex": 1, "copies": 1, **plight},
    }
    assert traits(layout["my_remedies"], 1) == {  # Wax Earplugs
        **{"is_remedy": 1, "copies": 1, "causes": 0.5, **plight},
        **{"causes_punishment_take_chosen": 0.25, "causes_punishment_fewer_moves": 0.5},
    }


def test_verflixxt():
    layout = envs.observation_layout("verflixxt")
    assert traits(layout["my_cards"], 1) == {"value": -0.167, "is_yellow": 1, "share": 0.033}
    assert traits(layout["collected"], 0, of_column=True) == {"points": -1, "copies": 0.5}
    assert traits(layout["seats"], 1) == {"is_next": 1, "distance": 0.25, "players": 0.5}


def test_vudu():
    layout = envs.observation_layout("vudu")
    roots = traits(layout["curses"], 1)  # Oak Roots, of a star and a raven
    assert 0 < roots.pop("shares_body_parts") < 1
    assert roots == {
        **{"needs_face_2": 0.5, "needs_face_3": 0.5, "ingredients": 1, "is_plain": 1},
        **{"casting_points": 0.25, "breaking_points": 0.5, "slip_chance": 0.15},
    }
    assert traits(layout["artifacts"], 2) == {"does_cancel": 1, "copies": 1.5}
    assert traits(layout["rerolls"], 0b101) == {"keeps_die_0": 1, "keeps_die_2": 1}
    assert traits(layout["turned_dice"], 6 * 2 + 5) == {"turns_die_2": 1, "to_face_5": 1}


def test_traits_follow_a_card_when_the_set_is_reordered(tmp_path):
    data = find_game("hex_effects").generated_set(0)
    data["hexes"].reverse()
    (tmp_path / "set.toml").write_text(as_toml(data))
    one, other = (
        envs.observation_layout("hex_effects", card_set=name)
        for name in ("generated:0", tmp_path / "set.toml")
    )
    assert np.allclose(one["my_shadow"].traits, other["my_shadow"].traits[::-1])
    assert np.allclose(one["my_remedies"].traits, other["my_remedies"].traits)


def test_traits_that_do_not_fit_or_that_change_their_names_are_caught():
    with pytest.raises(envs.InputError, match="seats: the trait x needs 3 values"):
        envs.observation_layout(
            replace(TINY, traits=lambda _: {Field.SEATS: {"x": [1]}}), num_players=3
        )
    one_a_seat = replace(
        TINY, traits=lambda c: {Field.SEATS: dict(zip("abc", np.eye(c.num_players), strict=False))}
    )
    with pytest.raises(AssertionError, match="seats has other traits"):
        traits_have_the_same_names_at_every_table(one_a_seat)


def test_a_layout_that_release_0_2_0_pickled_has_no_traits():
    stored = (
        b"ccopy_reg\n_reconstructor\np0\n(cvexzoo.envs.core.spec.observation\nFieldL"
        b"ayout\np1\nc__builtin__\nobject\np2\nNtp3\nRp4\n(dp5\nVoffset\np6\nI3\nsVshape\np7"
        b"\n(I2\nI1\ntp8\nsVcolumns\np9\n(Va\np10\ntp11\nsVactions\np12\n(dp13\nsVmeaning\np1"
        b"4\nVm\np15\nsb."
    )
    field = pickle.loads(stored)
    assert (field.offset, field.shape, field.traits.shape) == (3, (2, 1), (2, 0))
    assert field.trait_names == field.column_trait_names == ()
