"""No click is lost, no pick is dropped unasked, and the next step is always in view."""

import pytest

from tests.app.positions import CROWDED_TILE, FIVE_DICE, KNUCKLEBONES, THREE_HEXES, sit_at
from tests.app.web.browsing import (
    NEEDS_BROWSER,
    click,
    listed,
    opened,
    page_at,
    picked_spots,
    picked_steps,
    play_first_move,
    press,
    settle,
    spot,
    unanswered,
)
from tests.envs.scenes import played
from vexzoo import envs
from vexzoo.web import Viewing

pytestmark = [*NEEDS_BROWSER, pytest.mark.slow]


@pytest.mark.parametrize(
    ("position", "dice", "move"),
    [
        (KNUCKLEBONES, ["bat", "star"], "roll star, bat again"),
        (FIVE_DICE, ["bat", "ghost"], "roll bat, ghost again; keep skull, star, star"),
    ],
)
def test_clicks_wait_for_a_slow_answer(browser, position, dice, move):
    sitting = sit_at(position)
    with opened(browser, sitting) as page:
        with unanswered(page):
            for name in ("Knucklebones", *dice):
                spot(page, name).click()
        settle(page)
        assert picked_steps(page)[1].startswith(move) and sitting.steps == 0


def test_a_click_that_waited_is_never_taken_for_the_next_decision(browser):
    sitting = sit_at(FIVE_DICE)
    with opened(browser, sitting) as page:
        click(page, spot(page, "Knucklebones"))
        click(page, spot(page, "bat"))
        with unanswered(page):
            for target in (page.locator("#confirm"), spot(page, "star"), spot(page, "skull")) * 2:
                target.click()
        settle(page)
        assert sitting.steps == 2 and picked_spots(page) == []


def test_clicks_after_one_whose_target_is_gone_are_dropped_with_a_message(browser):
    sitting = sit_at(CROWDED_TILE)
    with opened(browser, sitting) as page:
        with unanswered(page):
            for words in ("play the yellow 2", "play the orange 2"):
                listed(page, words).first.click()
            spot(page, "Guard 1").click()
        settle(page)
        assert picked_steps(page) == ["play the yellow 2"]
        assert "no longer there" in page.inner_text("#message")


def test_the_slider_can_be_dragged_during_watch(browser):
    replay = played(envs.make("verflixxt"), steps=100).replay()
    with opened(browser, Viewing(replay, judge="search:20")) as page:
        page.select_option("#pace", "400")
        page.click("#run")
        page.wait_for_selector("#counter:not(:text-is('0 / 100'))")
        box = page.locator("#slider").bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.6, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + box["height"] / 2, steps=3)
        page.wait_for_timeout(500)  # in which Watch would move the slider back
        page.mouse.up()
        settle(page)
        step = int(page.input_value("#slider"))
        assert step == pytest.approx(80, abs=3) and page.inner_text("#run") == "Watch"
        assert page.get_attribute("#picture", "alt") == replay.env_at(step).text()


def test_a_second_tab_catches_up_by_itself(browser):
    sitting = sit_at(CROWDED_TILE)
    with opened(browser, sitting) as stale, page_at(browser, stale.url) as page:
        play_first_move(page)
        stale.wait_for_selector("#message:has-text('another tab')", timeout=30_000)
        assert stale.get_attribute("#picture", "src") == page.get_attribute("#picture", "src")
        assert stale.locator("#log li").all_text_contents() == sitting.replay().story("player_0")


def test_on_a_phone_a_pick_leaves_the_question_and_confirm_in_view_and_the_log_is_next(browser):
    sitting = sit_at(FIVE_DICE)
    with opened(browser, sitting, width=390) as page:
        for words in ("Knucklebones", "again"):  # each is the last of a long list
            page.locator("#moves details").evaluate_all("all => all.forEach(d => d.open = true)")
            assert page.locator("#moves button:visible").count() > 20
            click(page, listed(page, words).last)
            for part in ("#status", "#confirm"):
                box = page.locator(part).bounding_box()
                assert 0 <= box["y"] <= 640 - box["height"]
        log, confirm_button = (page.locator(each).bounding_box() for each in ("#log", "#confirm"))
        assert 0 < log["y"] - confirm_button["y"] < 160


def test_in_vudu_any_selection_of_dice_leaves_a_way_on(browser):
    with opened(browser, sit_at(FIVE_DICE)) as page:
        click(page, spot(page, "bat"))
        moves = page.locator("#moves button").all_text_contents()
        assert moves and all("bat" in move.partition("; keep")[0] for move in moves)
        click(page, spot(page, "Curses"))
        assert page.locator("#moves button").count() == 3  # with the skull, a star or the ghost
        click(page, spot(page, "ghost"))
        assert picked_steps(page) == ["pay bat, ghost for a curse"]
        click(page, spot(page, "skull"))
        assert picked_spots(page) == ["skull", "bat", "ghost"]
        assert picked_steps(page)[0].startswith("roll 2 dice in place of skull, bat, ghost")


def test_in_hex_effects_a_click_to_read_a_jinx_starts_no_deal(browser):
    seats = THREE_HEXES[1]["seats"]
    sitting = sit_at(THREE_HEXES, seats=[seats[0] | {"hand": ["Jinx", "Disaster"]}, *seats[1:]])
    with opened(browser, sitting) as page:
        click(page, spot(page, "Jinx"))
        assert picked_steps(page) == [] and page.inner_text("#tip").startswith("Jinx")
        click(page, page.locator("#moves button"))  # the one that is left
        assert picked_steps(page)[0].startswith("offer Jinx")


def test_a_hint_is_short_and_keeps_the_picks(browser):
    with opened(browser, sit_at(FIVE_DICE, advisers=["pretrained"])) as page:
        for die in ("bat", "ghost"):
            click(page, spot(page, die))
        click(page, "#hint")
        assert picked_spots(page) == ["bat", "ghost"] and page.is_visible(".favourite")
        assert page.locator("#moves button").count() <= 5 + 3
        assert " 0%" not in page.inner_text("#moves")
        click(page, ".favourite")
        assert page.text_content(".favourite").startswith(picked_steps(page)[-1])


def test_a_built_move_outlasts_a_look_back_and_a_single_escape(browser):
    sitting = sit_at(CROWDED_TILE)
    with opened(browser, sitting) as page:
        play_first_move(page)
        while page.get_attribute("#confirm", "aria-disabled") == "true":
            click(page, page.locator("#moves button").first)
        built = picked_steps(page), picked_spots(page)
        assert len(built[0]) > 1
        for keys in (["ArrowLeft", "ArrowRight"], ["Home", "Backspace", "End"], ["Escape"]):
            press(page, *keys)
            assert (picked_steps(page), picked_spots(page)) == built
        assert "Escape again" in page.inner_text("#message")
        press(page, "Escape")
        assert picked_steps(page) == []


def test_a_step_fetches_only_the_new_lines_of_the_log(browser):
    replay = played(envs.make("verflixxt"), steps=100).replay()
    with opened(browser, Viewing(replay, step=99, judge="search:20")) as page:
        with page.expect_request("**/api/view*") as asking:
            click(page, "#forward")
        sent = page.server.app.test_client().get("/api/" + asking.value.url.split("/api/")[1]).json
        story, earlier = replay.story(), replay.story(step=99)
        assert [line["text"] for line in sent["log"]] == story[len(earlier) :]
        assert page.locator("#log li").all_text_contents() == story
        assert page.locator("#log .new").all_text_contents() == story[len(earlier) :]
