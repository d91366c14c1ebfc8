"""Each artifact, and when it is illegal."""

import pytest

from tests.envs.vudu.circle import ALWAYS, NEVER, choices, circle, do, facts, on, points, suffering


def holding(artifact, **rest):
    return {"artifacts": [artifact], **rest}


def test_reroll_throws_any_unspent_dice_and_gives_up_none():
    env = do(circle(holding("Knucklebones"), dice="skull skull bat", phase="spend"), "play")
    assert set(choices(env)) == {
        "keep nothing and roll 3 dice",
        "keep skull and roll 2 dice",
        "keep bat and roll 2 dice",
        "keep skull, skull and roll 1 die",
        "keep skull, bat and roll 1 die",
    }
    dice, phase, discards = facts(
        do(env, "keep skull, skull"), "dice", "phase", "artifact_discards"
    )
    assert len(dice) == 3 and dice.count("skull") >= 2
    assert (phase, discards) == ("spend", ["Knucklebones"])


def test_turn_die_sets_one_die_to_another_face():
    env = do(circle(holding("Crooked Wand"), dice="skull skull bat"), "play")
    assert len(choices(env)) == 2 * 5 and not choices(env, "turn bat to bat")
    assert facts(do(env, "turn skull to ghost"), "dice") == (["skull", "bat", "ghost"],)


def cursed_by_player_0(victim, curse="Peckish"):
    env = circle({"curses": [curse]}, {}, victim, dice="skull skull raven bat bat", target=3)
    return do(env, "cast", f"put {curse} on player_2")


def test_cancel_spends_the_dice_discards_both_cards_and_leaves_points_and_target():
    env = cursed_by_player_0(holding("Salt Circle"))
    assert env.agent_selection == "player_2"
    do(env, "play Salt Circle")
    assert facts(env, "curse_discards", "artifact_discards") == (["Peckish"], ["Salt Circle"])
    assert facts(env, "dice", "target", "player", "buried") == (["bat", "bat"], 3, 0, [])
    assert points(env) == [0] * 4 and suffering(env) == [[]] * 4


def test_a_victim_may_keep_the_cancel_and_take_the_curse():
    env = do(cursed_by_player_0(holding("Salt Circle")), "accept Peckish")
    assert points(env) == [2, 0, 0, 0] and facts(env, "target", "player") == (2, 0)


def test_a_victim_with_any_artifact_is_asked_and_one_with_none_is_not():
    assert set(choices(cursed_by_player_0(holding("Painted Mask")))) == {"accept Peckish"}
    assert cursed_by_player_0({}).agent_selection == "player_0"


def test_steal_takes_a_point_from_an_opponent_who_has_one_even_at_a_milestone():
    env = do(circle(holding("Thieving Magpie"), {"points": 3}, {}, {"points": 1}), "play")
    assert set(choices(env)) == {"steal a point from player_1", "steal a point from player_3"}
    assert points(do(env, "steal a point from player_1")) == [1, 2, 0, 1]


def test_a_stolen_point_can_win():
    env = do(circle(holding("Thieving Magpie", points=10), {"points": 1}), "play")
    assert env.results()["shares"] == [1, 0, 0, 0]


@pytest.mark.parametrize("target", [None, 2])
def test_take_target_takes_it_from_the_middle_or_from_an_opponent(target):
    assert facts(do(circle(holding("Painted Mask"), target=target), "play"), "target") == (0,)


def test_lift_discards_a_plain_or_barbarian_curse_on_me_alone_and_pays_nothing():
    fog = on("Moor Fog", 3)
    curses = [on("Oak Roots", 1), on("War Cry", 1), on("Peckish", 1), on("Cold Feet"), fog]
    me, foggy = holding("Bitter Tonic", points=3, suffers=curses), {"suffers": [fog]}
    env = do(circle(me, foggy, foggy, target=0), "play")
    assert set(choices(env)) == {"lift Oak Roots", "lift War Cry"}
    assert points(do(env, "lift War Cry")) == [3, 0, 0, 0]
    assert facts(env, "curse_discards") == (["War Cry"],) and "War Cry" not in suffering(env)[0]


def test_test_makes_an_opponent_test_now_and_my_turn_goes_on():
    victim = {"suffers": [on("War Cry", 0), on("Oak Roots", 3)]}
    env = do(circle(holding("Sneezing Powder"), {}, victim, clumsiness=ALWAYS), "play")
    assert facts(env, "player", "turn") == (2, 0)
    assert points(do(env, "shout")) == [1, 0, 0, 2]
    assert facts(env, "player", "phase") == (0, "spend") and len(env.position()["dice"]) == 5


AT_THE_MILESTONE = {"points": 3, "suffers": [on("Cold Feet")]}


@pytest.mark.parametrize(
    ("artifact", "me", "opponent", "rest"),
    [
        ("Knucklebones", {}, {}, {"dice": ""}),
        ("Crooked Wand", {}, {}, {"dice": ""}),
        ("Salt Circle", {"suffers": [on("Oak Roots", 1)]}, {}, {}),
        ("Thieving Magpie", {"points": 2}, {}, {}),
        ("Painted Mask", {}, {}, {"target": 0}),
        ("Bitter Tonic", {"suffers": [on("Peckish", 1)]}, {}, {"target": 0}),
        ("Bitter Tonic", AT_THE_MILESTONE, {"suffers": [on("Oak Roots", 0)]}, {}),
        ("Sneezing Powder", {"suffers": [on("Oak Roots", 1)]}, {}, {}),
        ("Sneezing Powder", {}, AT_THE_MILESTONE, {}),
        ("Sneezing Powder", {}, {"suffers": [on("Oak Roots", 0)]}, {"clumsiness": NEVER}),
    ],
)
def test_an_artifact_that_could_change_nothing_is_illegal(artifact, me, opponent, rest):
    assert not choices(circle(holding(artifact, **me), opponent, **rest), "play")


def test_an_empty_artifact_deck_is_renewed_from_its_discards():
    last, *others = circle().position()["artifact_pile"]
    env = circle({}, {"artifacts": others}, artifact_discards=[last])
    position = do(env, "pay raven, bat for an artifact").position()
    assert position["seats"][0]["artifacts"] == [last] and position["artifact_discards"] == []
