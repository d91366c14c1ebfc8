"""Building a move, what its picks say, and hints for it."""

import random
import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.agents.test_memories import new_agent
from tests.app.positions import (
    CROWDED_TILE,
    FIVE_DICE,
    FOUR_PEONS,
    KNUCKLEBONES,
    THREE_HEXES,
    WINNING_MOVE,
    labels,
    sit_at,
)
from tests.envs.scenes import played
from tests.envs.tables import table_at
from vexzoo import agents, envs
from vexzoo.envs.core.rendering.scene import bare_scene
from vexzoo.web import Sitting
from vexzoo.web.drafts import Draft
from vexzoo.web.pages import scene_data
from vexzoo.web.server import make_app


def seen(state_batch, seat):
    observations, masks = state_batch.observe(state_batch.rows, np.array([seat]))
    return observations.tobytes(), masks.tobytes(), bare_scene(state_batch, 0, seat).text


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_step_of_a_draft_shows_what_the_true_game_would(game):
    """The draft is a redeal, so a step that told anything new would show something false."""
    env, chance, steps = played(envs.make(game), steps=0), random.Random(0), 0
    for _ in range(300):
        if not env.state_batch.running[0]:
            env.reset()
        seat = env.state_batch.players.item(0)
        action = chance.choice(bare_scene(env.state_batch, 0, seat).legal)
        draft = Draft(env, [action])
        env.step(action)
        if draft.steps:
            steps += 1
            assert seen(draft.state_batch, seat) == seen(env.state_batch, seat)
    assert steps >= 10


def test_a_game_that_is_wrong_about_its_moves_still_shows_no_secret(monkeypatch):
    sitting = sit_at(FIVE_DICE)
    reroll = labels(sitting)["roll 4 dice in place of skull, star, star, bat, ghost"]
    monkeypatch.setitem(vars(sitting.env.game_spec.game), "move_goes_on", lambda *_: True)
    envs_alike = [sitting.env.redeal("player_0", seed) for seed in range(3)]
    shown = {seen(Draft(env, [reroll]).state_batch, 0) for env in envs_alike}
    for env in envs_alike:
        env.step(reroll)
    assert len(shown) == 1 < len({seen(env.state_batch, 0) for env in envs_alike})


def test_a_jinx_that_leads_to_a_look_at_a_hand_ends_the_move():
    worms = {"Whisper Worms": None}
    seats = [{"shadow": worms, "hand": ["Disaster", "Early Bird", "Spare Halo"]}]
    seats.append({"shadow": worms, "hand": ["Jinx"]})
    env = table_at("hex_effects", {"seats": seats}, num_players=2)

    def named(start):
        legal = bare_scene(env.state_batch, 0, None).legal
        return next(each for each in legal if env.action_name(each).startswith(start))

    env.step(named("play a Disaster"))
    jinx = named("play a Jinx")
    assert Draft(env, [jinx]).last == jinx
    env.step(jinx)
    assert env.text().endswith("player_1 is to take 1 more card from player_0.")


def test_building_changes_nothing_and_a_bad_move_plays_no_part_of_itself():
    sitting = sit_at(CROWDED_TILE)
    client, before = make_app(sitting).test_client(), sitting.env.position()
    card = labels(sitting)["play the yellow 2"]
    guard = labels(sitting, ["play the yellow 2"])[
        "move guard 1 from tile 3 (+5) to tile 5 (risk 4)"
    ]
    view = client.get(f"/api/view?turn={sitting.turn}&draft={card},{guard}").json
    assert view["draft"] == {
        "steps": [{"action": card, "label": "play the yellow 2"}],
        "last": guard,
    }
    assert view["log"] == client.get("/api/view").json["log"]
    for query in (f"draft={guard}", "draft=1,,2", "draft=x", f"draft={card}&without=1"):
        assert client.get(f"/api/view?turn={sitting.turn}&{query}").status_code == 400
    assert client.get(f"/api/view?turn=earlier&draft={card}").json["draft"]["steps"] == []
    for steps, last in ([card], card), ([card, guard], guard), ("1", guard), ([None], guard):
        posted = {"turn": sitting.turn, "draft": steps, "action": last}
        assert client.post("/api/move", json=posted).status_code == 400
    assert sitting.env.position() == before
    posted = {"turn": sitting.turn, "draft": [card], "action": guard}
    assert client.post("/api/move", json=posted).json == {"step": 2}
    assert sitting.replay().actions[:2] == [card, guard]


def test_taking_back_the_only_attacker_does_not_leave_the_end_of_the_turn_picked():
    sitting = sit_at(FOUR_PEONS)
    attack = labels(sitting)["attack with Rugby Prop #3 (5/4), and play no more cards"]
    finish = labels(sitting, ["attack with Rugby"])["finish: attack with 1 peon"]
    assert labels(sitting)["end the turn"] == finish
    assert sitting.draft([attack, finish]).without(0).actions == []


def test_each_set_of_dice_stands_for_the_reroll_of_just_those():
    sitting = sit_at(FIVE_DICE)
    knucklebones = labels(sitting)["play Knucklebones: roll any dice again"]
    data = scene_data(sitting.scene(0), draft=sitting.draft([knucklebones]))
    names = {move["action"]: move["name"] for move in data["moves"]}
    faces = FIVE_DICE[1]["dice"]
    assert len(data["combinations"]) == 31
    for each in data["combinations"]:
        (action,) = each["actions"]
        assert names[action].startswith(f"roll {', '.join(faces[n] for n in each['pieces'])} again")


def test_moves_say_what_they_cost():
    assert "use Air Horn (free; damage 1: opponent)" in labels(sit_at(FOUR_PEONS))
    assert "offer Disaster in a deal (all see it; one deal a turn)" in labels(sit_at(THREE_HEXES))
    assert list(labels(sit_at(KNUCKLEBONES, phase="stubborn", curse="Mammoth Stomp", dice=[]))) == [
        "let Mammoth Stomp break: player_2 gets 3 points",
        'shout "NO!" and keep Mammoth Stomp: player_2 gets 1 point',
    ]
    assert next(iter(labels(sit_at(WINNING_MOVE)))).endswith(
        "(+0 to the score: +8 for tiles, +2 for the disc, -10 for the cursed cap)"
    )


def test_verflixxts_panels_add_up_with_the_hats():
    sitting = sit_at(WINNING_MOVE)
    sitting.move(sitting.legal[0])
    tips = [spot["tip"].splitlines()[0] for spot in scene_data(sitting.scene(0))["spots"]]
    sums = [tip for tip in tips if tip.startswith("Tiles")]
    assert sums[:2] == ["Tiles +11, Discs +2, Hats -10", "Tiles -9, Discs +0, Hats +10"]
    assert sitting.env.results()["scores"][:2] == [3, 1]
    hats = "the happy hat +10 for player_1; the cursed cap -10 for player_0"
    assert sitting.scene(0).ending == f"All pawns are home; {hats}."


@pytest.mark.parametrize(
    ("other", "move", "why"),
    [
        (
            {"rest": "hospital", "sanity": 3},
            "end the turn",
            "player_1 had to draw from an empty deck",
        ),
        ({"sanity": 1}, "use Air Horn (free; damage 1: opponent)", "player_1 has no sanity left"),
    ],
)
def test_havic_says_why_it_ended(other, move, why):
    sitting = sit_at(FOUR_PEONS, seats=[FOUR_PEONS[1]["seats"][0], {"deck": "kegger", **other}])
    sitting.move(labels(sitting)[move])
    assert sitting.scene(0).status.startswith(f"Game over: player_0 wins. {why}")


def test_only_the_person_is_called_you():
    def headings(scene):
        tips = [spot["tip"].splitlines()[:2] for spot in scene_data(scene)["spots"]]
        return sorted(tip for tip in tips if tip[0].startswith("player_"))

    sitting = sit_at(FOUR_PEONS)
    assert headings(sitting.scene(1)) == [["player_0 (you)"], ["player_1", "heuristic"]]
    assert headings(replace(sitting.scene(1), labels=(), person=None)) == [
        ["player_0"],
        ["player_1"],
    ]


def test_the_search_tells_the_winning_move_from_the_losing_one():
    sitting = sit_at(WINNING_MOVE, ["search:20"])
    home, back = sitting.legal
    hint = sitting.consult(sitting.advisers[0])
    assert hint == ("search:20", 1.0, [(home, "wins 100%"), (back, "wins 0%")])


class Leaning:
    """It prefers the last legal action three to one."""

    def act(self, view):
        return self.evaluate(view).probabilities.argmax(axis=1)

    def evaluate(self, view):
        odds = np.zeros(view.action_mask.shape)
        odds[0, np.flatnonzero(view.action_mask)[[0, -1]]] = 0.25, 0.75
        return agents.Evaluation(odds, np.array([0.4]))


def test_the_hints_of_a_policy_with_a_memory_follow_the_game():
    """They are what the policy would think if it had been asked at each of the seat's decisions."""
    env, compared = envs.make("verflixxt"), 0
    sitting = Sitting(env, 0, ["heuristic"], [new_agent(env)], seed=1)
    while sitting.steps < 30 or not sitting.draft(sitting.legal[:1]).steps:
        sitting.move(sitting.legal[0])
    actions, player = sitting.replay().actions, new_agent(env)
    env.reset(seed=1)
    for action in actions:
        if env.agent_selection == "player_0":
            player.act(env)
        env.step(action)
    for picked in ([], [sitting.legal[0]]):
        for action in picked:
            player.act(env)
            env.step(action)
        probabilities = player.evaluate(env).probabilities[0]
        for action, figure in sitting.consult(sitting.advisers[0], picked).advice:
            compared += 1
            assert figure == f"plays it {probabilities[action]:.0%}"
    assert compared >= 4


class Uncopiable:
    def __init__(self):
        self.lock = threading.Lock()

    def act(self, view):
        return view.action_mask.argmax(axis=1)


def test_a_hint_is_for_the_move_so_far_and_names_its_agent():
    sitting = sit_at(CROWDED_TILE, [Uncopiable(), Leaning()])
    card, after = labels(sitting)["play the orange 2"], labels(sitting, ["play the orange 2"])
    first, *_, last = after.values()
    client, posted = make_app(sitting).test_client(), {"turn": sitting.turn, "draft": [card]}
    answer = client.post("/api/hint", json=posted | {"adviser": 1}).json
    assert (answer["adviser"], answer["chance"]) == ("Leaning", None) and len(after) > 2
    assert answer["advice"] == [
        {"action": last, "figure": "plays it 75%"},
        {"action": first, "figure": "plays it 25%"},
    ]
    answer = client.post("/api/hint", json=posted | {"adviser": 0}).json
    assert answer["advice"] == [{"action": first, "figure": ""}] and sitting.steps == 0
