"""Sets, options and positions: the default set, what is refused, and what is kept."""

import json
import re
from pathlib import Path

import pytest

from tests.envs.havic.duel import BREWERY, PLAIN_SET, duel, peon, peons
from tests.envs.tables import play, table_at
from vexzoo import agents, envs
from vexzoo.envs.havic.actions import Move
from vexzoo.envs.havic.card_set import PROPERTIES


def edited_set(tmp_path, old, new):
    text = PLAIN_SET.read_text()
    assert old in text
    (path := tmp_path / "set.toml").write_text(text.replace(old, new, 1))
    return path


def test_the_default_set_has_forty_cards_and_three_decks_of_sixty():
    cards = envs.make("havic").game_spec.cards
    assert len(cards.playable) >= 40
    assert [sum(deck.cards.values()) for deck in cards.decks] == [60, 60, 60]
    for deck in cards.decks:
        assert 23 <= sum(deck.cards.get(name, 0) for name in PROPERTIES) <= 25


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("Runt = 4", "Runt = 5", "the deck 'plain' has 61 cards, not 60"),
        ("Runt = 4", "Runt = 3", "the deck 'plain' has 59 cards, not 60"),
        ("Runt = 4", "Rant = 4", "did you mean 'Runt'"),
        ("Runt = 4", "Runt = 2\nrunt = 2", "'runt' appears twice"),
        ('name = "Bear"', 'name = "brewery"', "the card 'brewery' appears twice"),
        ('name = "crowd"', 'name = "Plain"', "the deck 'Plain' appears twice"),
        ("toughness = 1", "toughness = 0", "'Runt' > toughness: should be from 1 to 99"),
        ("{ alcohol = 1 }", "{ beer = 1 }", "unknown key 'beer'"),
        ('does = "restore"', 'does = "heal"', "unknown effect 'heal'"),
        ('targets = ["you"]', 'targets = ["own_peon"]', "restore can aim only at you, opponent"),
        ('targets = ["you"]', "targets = []", "'Nap' > targets"),
        ("amount = 4", "amount = 4, use_cost = {}", "unknown key 'use_cost'"),
        ("amount = 4", "amount = 4, each = true", "each goes with damage whose only targets are"),
        ("amount = 4", "amount = 4, only_whacked = true", "only_whacked goes with damage to a"),
        ('"damage", amount = 2', '"damage", each = true', "each goes with damage whose only"),
        ("hand = 8", "hand = 61", "hand: should be from 0 to 60"),
    ],
)
def test_a_bad_set_is_refused(tmp_path, old, new, problem):
    with pytest.raises(envs.InputError, match=re.escape(problem)):
        envs.make("havic", card_set=edited_set(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Runt = 4", "RUNT = 4"),
        ("Runt = 30", "Zap = 0, Runt = 30"),
        ('"you", "opponent"', '"Opponent", "you"'),
    ],
)
def test_spelling_does_not_change_a_sets_hash(tmp_path, old, new):
    paths = PLAIN_SET, edited_set(tmp_path, old, new)
    assert (
        len({envs.make("havic", card_set=p).game_spec.identity()["set_hash"] for p in paths}) == 1
    )


def largest_set():
    """All the cards that a set may have, free, with the largest numbers."""
    verbs = {"damage": "enemy_peon", "raise": "own_peon", "stealth": "own_peon", "draw": "opponent"}
    verbs |= {"whack": "own_peon", "return": "hospital", "restore": "you", "discard": "opponent"}
    lines, uses = ["sanity = 999", "hand = 30"], list(verbs.items())
    for number in range(126):
        does, target = uses[number // 3 % len(uses)]
        text = f'does = "{does}"\namount = {9 if does == "draw" else 99}\ntargets = ["{target}"]'
        text = text if number % 3 else f"damage = 99\ntoughness = {1 + number % 99}"
        family = ("peons", "effects", "articles")[number % 3]
        lines.append(f'[[{family}]]\nname = "c{number}"\ncost = {{}}\n{text}')
    for start in (0, 66):
        cards = ", ".join(f"c{number} = 1" for number in range(start, start + 60))
        lines.append(f'[[decks]]\nname = "from {start}"\ncards = {{ {cards} }}')
    return "\n".join(lines)


BAREST_SET = 'sanity = 1\nhand = 0\n[[decks]]\nname = "dry"\ncards = { Brewery = 60 }'


@pytest.mark.parametrize("text", [largest_set(), BAREST_SET], ids=["largest", "barest"])
@pytest.mark.parametrize("player", ["random", "heuristic"])
def test_extreme_sets_play_to_the_end_within_their_spaces(tmp_path, text, player):
    (path := tmp_path / "set.toml").write_text(text)
    batch = envs.make_batch("havic", 4, card_set=path, auto_reset=False)
    step, agent = batch.reset(seed=0), agents.load(player, batch, seed=0)
    while not (step.terminated | step.truncated).all():
        step = batch.step(agent.act(batch))
        assert (step.observation >= 0).all()
        assert (step.observation <= batch.observation_space.high).all()
    assert step.terminated.all()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"decks": ["kegger"]}, "name two decks"),
        ({"decks": "kegger"}, "name two decks"),
        ({"decks": ["kegger", "longue"]}, "valid: kegger, lounge, dorm"),
        ({"num_players": 3}, "num_players"),
    ],
)
def test_bad_options_are_refused(options, problem):
    with pytest.raises(envs.InputError, match=problem):
        envs.make("havic", **options)


def test_a_pairing_has_one_spelling():
    game_spec = envs.make("havic", decks="Kegger, DORM").game_spec
    assert game_spec.identity()["options"]["decks"] == ["kegger", "dorm"]


ATTACKER = {"peons": [peon("Ogre", attacking=True)]}
BLOCKING = {"phase": "block", "player": 1}


@pytest.mark.parametrize(
    ("first", "second", "rest", "problem"),
    [
        ({"deck": None}, {}, {}, "name the deck of seat 0"),
        ({"hand": ["Nap", "Nap"]}, {}, {}, "fewer of the plain deck's card 'Nap'"),
        ({"shown": ["Bear"]}, {}, {}, "fewer of the card in hand 'Bear'"),
        ({"hand": ["Nap"], "shown": ["Nap"]}, {}, {}, "only peons are seen"),
        ({"ready": ["Bear"]}, {}, {}, "only properties and articles"),
        ({"peons": [BREWERY]}, {}, {}, "'Brewery' is not a peon"),
        ({"peons": [peon("Bear", wounds=2)]}, {}, {}, "would be in the hospital"),
        ({"peons": [peon("Bear", raised=5)]}, {}, {}, "no deck raises peons by over 4"),
        ({"sanity": 0}, {}, {}, "the game ends when a sanity is zero"),
        ({}, {}, {"ending": "empty_deck", "winners": [0, 1]}, "no deck is empty"),
        ({}, {}, {"phase": "target"}, "in_use goes with"),
        ({}, {}, {"phase": "target", "in_use": "Zap"}, "in_use is an effect in"),
        ({"hospital": ["Shove"]}, {}, {"phase": "target", "in_use": "Shove"}, "no legal action"),
        (ATTACKER, {}, {}, "peons are attacking in the phases"),
        (ATTACKER, ATTACKER, BLOCKING, "it is the turn of seat 0"),
        (ATTACKER, {}, BLOCKING | {"attacker": 1}, "slot 1 is not one"),
        (ATTACKER, {"peons": [peon("Bear", blocking=1)]}, BLOCKING, "cannot be blocking"),
        (ATTACKER, {"peons": [peon("Bear", blocking=0, whacked=True)]}, BLOCKING, "cannot be"),
        (ATTACKER, {"peons": [peon("Bear", blocking=0, assigned=1)]}, {"phase": "order"}, "assig"),
    ],
)
def test_a_bad_position_is_refused(first, second, rest, problem):
    with pytest.raises(envs.InputError, match=re.escape(problem)):
        duel(first, second, **rest)


@pytest.mark.parametrize(
    ("shares", "problem"), [((0, 0), "has not shared out"), ((1, 2), "gets enough before the next")]
)
def test_damage_is_assigned_as_the_rules_would(shares, problem):
    attackers = [peon("Ogre", attacking=True), peon("Bear", attacking=True)]
    walls = [peon("Wall", blocking=0, assigned=share) for share in shares]
    blockers = [*walls, peon("Runt", blocking=1)]
    with pytest.raises(envs.InputError, match=problem):
        duel({"peons": attackers}, {"peons": blockers}, phase="order", attacker=1)


def test_raising_a_peon_that_was_written_as_raised_gives_a_position_that_loads():
    env = duel({"hand": ["Cheer", "Cheer"], "peons": [peon("Bear", raised=4), "Runt"]})
    for move in [(Move.CAST, 5), (Move.AIM_OWN_PEON, 0)] * 2:
        play(env, *move)
        position = env.position()
        assert (
            table_at("havic", position, card_set=PLAIN_SET).position()["seats"] == position["seats"]
        )
    assert position["seats"][0]["peons"][0]["raised"] == 8


def test_a_position_must_fit_the_option_decks():
    with pytest.raises(envs.InputError, match="gives seat 0 another than 'dorm'"):
        table_at("havic", {"seats": [{"deck": "dorm"}, {}]}, decks=["kegger", "dorm"])


def test_a_stored_position_still_loads_and_plays():
    stored = json.loads(Path(__file__).with_name("position_v1.json").read_text())
    env = table_at("havic", stored, card_set=PLAIN_SET)
    assert env.position()["seats"] == stored["seats"]
    play(env, Move.HIT, 1)
    assert (peons(env, 0), peons(env, 1)) == ([], ["Bear"])
