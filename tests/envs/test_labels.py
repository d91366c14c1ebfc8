"""What a move's label promises is what playing the move brings."""

import re

import numpy as np
import pytest

from tests.envs.havic.duel import duel, peon
from tests.envs.tables import action, table_at
from tests.envs.verflixxt.positions import HOME, hoch2
from vexzoo import envs
from vexzoo.envs.core.rendering.scene import bare_scene
from vexzoo.envs.havic.actions import Move as HavicMove
from vexzoo.envs.verflixxt import text as verflixxt_text
from vexzoo.envs.verflixxt.actions import Move


def label_of(env, number):
    return bare_scene(env.state_batch, 0, int(env.state_batch.players[0])).action_label(number)


def legal_actions(env):
    return np.flatnonzero(env.observe(env.agent_selection)["action_mask"]).tolist()


def tried_moves(game, games, **options):
    """In some random games, each legal move: its label, and the env before and after it."""
    env, rng = envs.make(game, max_steps=400, **options), np.random.default_rng(0)
    for seed in range(games):
        env.reset(seed=seed)
        while not env.infos["player_0"]:
            legal = legal_actions(env)
            for number in rng.permutation(legal)[:6].tolist():
                after = env.clone()
                after.step(number)
                yield label_of(env, number), env, after
            env.step(rng.choice(legal))


def new_events(before, after):
    return [after.event_text(event) for event in after.history(None)[len(before.history(None)) :]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "sources"),
    [
        ({"nochmal": True}, {"the disc", "the lap chip", "the happy hat", "the cursed cap"}),
        ({"edition": "base", "nochmal": True, "num_players": 2}, {"the lap chip"}),
    ],
)
def test_a_verflixxt_label_gives_every_change_of_every_score(options, sources):
    met = set()
    for label, before, after in tried_moves("verflixxt", 3, **options):
        promised = dict.fromkeys(before.possible_agents, 0)
        for points, rival in re.findall(r"([+-]\d+) to (?:the|(\w+)'s) score", label):
            promised[rival or before.agent_selection] = int(points)
            met.add("a rival" if rival else "the mover")
        gains = np.subtract(after.results()["scores"], before.results()["scores"])
        assert list(promised.values()) == gains.tolist(), label
        met.update(re.findall(r"for (the [a-z ]+)", label))
    assert met >= sources | {"a rival", "the mover"}


def test_the_cap_that_comes_home_is_in_the_label():
    position = {
        "phase": "move",
        "value": 1,
        "course": ["-10", "+8"],
        "guards": [],
        "seats": [{"pawns": [2, HOME, HOME], "hand": ["orange 2"]}, *[{"pawns": [HOME] * 3}] * 3],
        "happy_hat": {"seat": 1, "pawn": 0},
        "cursed_cap": {"seat": 0, "pawn": 0},
    }
    env = table_at("verflixxt", position)
    assert label_of(env, action(env, Move.PAWN)).endswith(
        "(+0 to the score: +8 for tiles, +2 for the disc, -10 for the cursed cap)"
    )


def test_an_attack_that_pushes_a_hat_home_says_what_its_owner_gets():
    env = hoch2((8, 0, 0), (8, 0, 0), hand=("orange 2", "yellow 2"), cap=(1, 0), guards=[])
    label = label_of(env, action(env, Move.ATTACK))
    assert label.endswith("(-10 to player_1's score for the cursed cap)")


def test_a_havic_label_says_when_the_fight_is_settled_and_what_it_costs():
    kinds = set()
    for label, before, after in tried_moves("havic", 3):
        old, new = before.position(), after.position()
        attack_goes_on = new["ending"] is None and new["phase"] in ("attack", "block", "order")
        in_attack = old["phase"] in ("attack", "block", "order") or label.startswith("attack")
        if new["ending"] == "truncated":
            continue
        assert ("settles the fight" in label) == (in_attack and not attack_goes_on), label
        assert "next attacker" not in label or new["phase"] == "block"
        if "settles the fight" in label:
            kinds.add(label.split()[0].rstrip(":"))
            outcome = label.partition("settles the fight")[2]
            promised = dict(re.findall(r"player_(\d) loses (\d+) sanity", outcome))
            for seat, (then, now) in enumerate(zip(old["seats"], new["seats"], strict=True)):
                assert int(promised.get(str(seat), 0)) == then["sanity"] - now["sanity"], label
            fallen = re.findall(r"'s (.+) #\d+ goes to", "\n".join(new_events(before, after)))
            named = {name for name in before.game_spec.cards.names if name in outcome}
            assert named == set(fallen), label
    assert kinds >= {"attack", "finish", "block"}


def test_leaving_an_attacker_unblocked_before_one_that_nobody_can_block_names_the_damage():
    attackers = [peon(name, attacking=True, whacked=True) for name in ("Ogre", "Sneak")]
    env = duel({"peons": ["Runt"]}, {"peons": attackers}, phase="block", attacker=0)
    assert label_of(env, action(env, HavicMove.PASS)) == (
        "finish blocking: Ogre #0 is not blocked (this settles the fight: player_0 loses 5 sanity)"
    )


def points_before_any_slip(before, after):
    """The slips at the end of a turn are chance, and no label's business."""
    story = "\n".join(new_events(before, after)).partition(" slips on ")[0]
    found = re.findall(r"(\w+) (scores|loses) (\d+) point", story)
    return {who: int(points) * (1 if verb == "scores" else -1) for who, verb, points in found}


def test_a_vudu_label_gives_the_points_that_the_move_brings():
    kinds = set()
    for label, before, after in tried_moves("vudu", 3):
        me = before.agent_selection
        if found := re.search(r"(\w+) gets (\d+) point", label):
            promised = {found[1]: int(found[2])}
        elif found := re.match(r"steal a point from (\w+)", label):
            promised = {found[1]: -1, me: 1}
        elif found := re.search(r"score (\d+) point", label):
            promised = {me: int(found[1])}
            while after.position()["phase"] in ("victim", "cancel") and not after.infos[me]:
                assert after.position()["phase"] == "victim" or "unless it is cancelled" in label
                after.step(legal_actions(after)[0])  # a victim, or its "accept"
        else:
            continue
        if not after.truncations[me]:
            kinds.add(label.split()[0])
            assert points_before_any_slip(before, after) == promised, label
    assert kinds >= {"cast", "accept", "let", "shout", "break"}


def test_no_hex_effects_label_promises_points():
    """The game has none. A label that begins to speak of them needs a check like those above."""
    labels = {label for label, _, _ in tried_moves("hex_effects", 1)}
    assert labels
    assert not [label for label in labels if re.search(r"\b(points?|score)\b", label)]


def test_verflixxts_text_view_builds_the_names_of_the_tiles_once(monkeypatch):
    calls, tile_names = [], verflixxt_text.tile_names
    monkeypatch.setattr(verflixxt_text, "tile_names", lambda c: calls.append(c) or tile_names(c))
    env = envs.make("verflixxt")
    env.reset(seed=0)
    env.text()
    assert len(calls) == 1
