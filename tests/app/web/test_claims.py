"""What the page says of chances and points is true, and tells a seat no secret."""

import re
from dataclasses import replace

import numpy as np
import pytest

from tests.app.positions import TWO_ATTACKERS, WINNING_MOVE, sit_at
from tests.app.web.browsing import NEEDS_BROWSER, click, listed, opened, press, settle
from tests.envs.scenes import played
from tests.tiny.game import GAME as TINY
from vexzoo import agents, envs
from vexzoo.web import Sitting, Viewing

pytestmark = [*NEEDS_BROWSER, pytest.mark.slow]


def test_no_chance_but_100_percent_is_shown_for_a_move_that_wins_at_once(browser):
    sitting = sit_at(WINNING_MOVE, advisers=["pretrained", "search:20"])
    with opened(browser, sitting) as page:
        click(page, "#hint")
        assert page.inner_text("#help") == "★ marks the move of pretrained."
        page.select_option("#adviser", "1")
        click(page, "#hint")
        assert page.inner_text("#help").endswith("It puts your chance at 100%.")
        click(page, ".favourite")
        click(page, "#confirm")
        assert page.inner_text("#status").startswith("Game over: player_0 wins")
        click(page, "#first")
        assert page.inner_text("#chances p b") == "100%"


def test_the_points_on_a_move_are_what_it_adds_to_the_score(browser):
    with opened(browser, sit_at(WINNING_MOVE)) as page:
        move = listed(page, "to the finish")
        promised = re.search(r"([+-]\d+) to the score", move.text_content())
        assert "-10 for the cursed cap" in move.text_content()
        click(page, move)
        click(page, "#confirm")
        score = page.locator("#scores td:nth-child(2)").first.inner_text()
        assert int(score) == 3 + int(promised[1]) == 3


def test_havic_says_which_pick_settles_the_fight_and_what_that_costs(browser):
    sitting = sit_at(TWO_ATTACKERS)
    with opened(browser, sitting) as page:
        click(page, listed(page, "next attacker"))
        last = listed(page, "finish blocking")
        assert "this settles the fight: player_0 loses 8 sanity" in last.text_content()
        before = sitting.env.position()["seats"][0]["sanity"]
        click(page, last)
        click(page, "#confirm")
    assert sitting.replay().env_at(2).position()["seats"][0]["sanity"] == before - 8


class Hopeful:
    """It gives 90% at each seat's first decision, and 80% at all later ones."""

    def __init__(self):
        self.asked = set()

    def act(self, view):
        return view.action_mask.argmax(axis=1)

    def evaluate(self, view):
        mask, seat = view.action_mask, view.seat.item()
        value = 0.8 if seat in self.asked else 0.9
        self.asked.add(seat)
        return agents.Evaluation(mask / mask.sum(axis=1, keepdims=True), np.array([value]))


def test_a_seat_sees_only_its_own_chances_so_far_and_the_result_is_no_fall(browser):
    replay = played(envs.make("verflixxt")).replay()
    loser = replay.results["shares"].index(0)
    own = [n for n, env in enumerate(replay.envs()) if env.agent_selection == f"player_{loser}"]
    viewing = Viewing(replay, loser, own[1], judge=(judge := Hopeful()))
    judge.asked.clear()
    with opened(browser, viewing) as page:
        outline = page.get_attribute("#chances polygon", "points")
        assert {int(point.split(",")[0]) for point in outline.split()} == set(own[:2])
        assert page.locator("#chances p span").all_text_contents() == [f"player_{loser}"]
        assert judge.asked == {loser}
        press(page, "End")
        assert page.inner_text("#chances p b") == "0%"
        assert page.inner_text("#chances button") == f"−10% at {own[0]}"
        page.select_option("#seat", "all")
        settle(page)
        page.wait_for_selector("#chances svg >> nth=3")


def test_where_there_is_no_chart_the_page_says_how_to_get_one(browser):
    with opened(browser, Viewing(played(envs.make(TINY)).replay())) as page:
        page.wait_for_selector("#chances:has-text('--judge search:50')")
        assert page.locator("#chances svg").count() == 0


def test_a_player_reads_an_agents_name_without_its_remarks(browser):
    replay = played(envs.make("verflixxt"), steps=0).replay()
    replay = replace(replay, agents=["human", *["pretrained (warm start: its first stage)"] * 3])
    sitting = Sitting.resume(replay, seat=1)
    with opened(browser, sitting) as page:
        assert "player_2 (pretrained)" in page.text_content("#seat")
        assert "warm start" not in page.text_content("body")
