"""The page in a real headless browser. Opening a page takes seconds, so most tests are slow."""

import random
import threading
from dataclasses import replace

import numpy as np
import pytest

from tests.app.positions import (
    CROWDED_TILE,
    FIVE_DICE,
    FOUR_PEONS,
    KNUCKLEBONES,
    THREE_HEXES,
    TWO_ATTACKERS,
    sit_at,
)
from tests.app.web.browsing import (
    IS_FIREFOX,
    NEEDS_BROWSER,
    click,
    confirm,
    listed,
    opened,
    picked_spots,
    picked_steps,
    press,
    settle,
    sit,
    spot,
    unanswered,
)
from tests.envs.scenes import played, renamed
from vexzoo import agents, envs
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, Viewing
from vexzoo.web.server import make_app

pytestmark = NEEDS_BROWSER

# At a full table the person has the fewest turns.
SHORT_GAMES = {
    "verflixxt": {"edition": "base", "num_players": 6},
    "hex_effects": {"num_players": 8, "deals": False},
    "havic": {"decks": ["lounge", "kegger"]},
    "vudu": {"num_players": 8, "clumsiness": 3},
}


def build_some_move(page, chance):
    """Begin on the picture more often than not. Return whether it did."""
    spots = page.locator("button.spot")
    on_picture = spots.count() > 0 and chance.random() < 0.6
    if on_picture:
        spots.nth(chance.randrange(spots.count())).dispatch_event("click")
        settle(page)
    while page.get_attribute("#confirm", "aria-disabled") == "true":
        page.locator("#moves button").first.dispatch_event("click")
        settle(page)
    return on_picture


@pytest.mark.slow
@pytest.mark.parametrize("game", envs.GAMES)
def test_a_game_is_played_to_its_end_by_clicking(browser, game, downloads):
    sitting = sit(make_game_spec(game, **SHORT_GAMES[game]))
    chance, on_picture = random.Random(0), set()
    with opened(browser, sitting) as page:
        while not sitting.is_over:
            before = sitting.steps
            on_picture.add(build_some_move(page, chance))
            assert sitting.steps == before
            page.dispatch_event("#confirm", "click")
            settle(page)
            assert sitting.steps > before
        results = sitting.env.results()
        assert results["ending"] not in (None, "truncated") and on_picture == {True, False}
        scores = page.locator("#scores td:nth-child(2)").all_inner_texts()
        assert [float(score) for score in scores] == results["scores"]
        names = page.locator("#scores td:first-child").all_inner_texts()
        assert names[:2] == ["player_0 (you)", "player_1 (heuristic)"]
        story = sitting.replay().story("player_0")
        assert page.locator("#log li").all_text_contents() == story
        with page.expect_download() as saving:
            page.click("#save")
        saving.value.path()  # waits for it
        if not IS_FIREFOX:  # which saves it there by itself
            saving.value.save_as(downloads / saving.value.suggested_filename)
        assert envs.load_replay(downloads / f"{game}-replay.json").results == results
        click(page, "#deal")
        assert not sitting.is_over and page.locator("#moves > *").count()
        assert page.is_hidden("#message") and page.is_hidden("#chances")


def test_a_game_with_only_derived_words_is_played_by_its_list(browser):
    sitting = Sitting(make_game_spec("examples.no_thanks:GAME"), seed=0)
    with opened(browser, sitting) as page:
        click(page, listed(page, "take"))
        steps = sitting.steps
        click(page, "#confirm")
        assert sitting.steps > steps
        assert page.get_attribute("#picture", "alt") == sitting.env.text("player_0")
        page.click("#open-rules")
        assert "No Thanks" in page.inner_text("#rules[open]")


@pytest.mark.slow
def test_vudu_rolls_the_die_that_was_picked_and_a_click_on_a_curse_costs_nothing(browser):
    sitting = sit_at(KNUCKLEBONES)
    with opened(browser, sitting) as page:
        click(page, spot(page, "Mammoth Stomp"))
        assert picked_steps(page) == ["break Mammoth Stomp on purpose: player_2 gets 3 points"]
        click(page, spot(page, "Knucklebones"))
        assert picked_steps(page) == ["play Knucklebones: roll any dice again"]
        for die in ("star", "bat", "star"):
            click(page, spot(page, die))
        assert (picked_spots(page), picked_steps(page)[1]) == (["bat"], "roll bat again; keep star")
        assert confirm(page, sitting)[:2] == ["player_0 plays Knucklebones", "player_0 keeps star"]


@pytest.mark.slow
def test_vudu_dice_narrow_the_list_and_like_dice_stand_for_each_other(browser):
    sitting = sit_at(FIVE_DICE)
    with opened(browser, sitting) as page:
        click(page, spot(page, "star", 1))
        click(page, spot(page, "ghost"))
        assert page.locator("#moves button").all_text_contents() == [
            "roll 1 die in place of star, ghost; keep skull, star, bat",
            "pay star, ghost for a curse",
            "pay star, ghost for an artifact",
        ]
        click(page, spot(page, "Artifacts"))
        assert picked_spots(page) == ["star", "ghost", "Artifacts"]
        assert confirm(page, sitting)[0] == "player_0 pays star, ghost"


@pytest.mark.slow
def test_verflixxt_builds_card_and_pawn_and_a_piece_passes_a_click_to_its_tile(browser):
    sitting = sit_at(CROWDED_TILE)
    with opened(browser, sitting) as page:
        click(page, spot(page, "2»"))
        click(page, spot(page, "Pawn 0a"))
        assert picked_spots(page) == ["Pawn 0a of player_0, with the cursed cap", "2"]
        click(page, spot(page, "Guard 1"))
        assert picked_steps(page) == [
            "play the yellow 2",
            "move guard 1 from tile 3 (+5) to tile 5 (risk 4)",
        ]
        click(page, page.locator(".spot.picked").last)  # the card goes back, and the guard with it
        assert picked_steps(page) == []
        click(page, spot(page, "Pawn 2a"))
        assert picked_spots(page) == ["Tile 3: +5"]
        assert "player_0 attacks with pawn 0b" in confirm(page, sitting)


@pytest.mark.slow
def test_hex_effects_builds_and_changes_an_offer_and_an_alchemy(browser):
    sitting = sit_at(THREE_HEXES)
    with opened(browser, sitting) as page:
        click(page, spot(page, "Disaster"))
        click(page, listed(page, "offer Disaster"))
        click(page, spot(page, "player_2"))
        click(page, spot(page, "0/5 Salt Circle"))
        assert picked_spots(page) == ["player_2", "0/5 Salt Circle", "Disaster"]
        press(page, "Backspace", "Backspace")
        click(page, spot(page, "player_3"))
        assert picked_steps(page)[1:] == ["make the offer to player_3"]
        press(page, "Escape", "Escape")

        click(page, listed(page, "three different Hexes"))
        for card in ("Hanahaki", "Whisper Worms", "Hanahaki", "Sentient Slime", "Evil Alter Ego"):
            click(page, page.locator(f'button.spot[aria-label^="{card}"]'))
        assert set(picked_spots(page)) == {"Whisper Worms", "Sentient Slime", "Evil Alter Ego"}
        assert confirm(page, sitting)[:4] == [
            "player_0 begins a Hex alchemy",
            "player_0 discards Whisper Worms",
            "player_0 discards Sentient Slime",
            "player_0 discards Evil Alter Ego",
        ]


def test_havic_builds_and_changes_an_attack(browser):
    sitting = sit_at(FOUR_PEONS)
    with opened(browser, sitting) as page:
        for peon in ("#0 Eager", "#1 Eager", "#3 Rugby", "#0 Eager"):
            click(page, spot(page, peon))
        assert picked_spots(page) == ["#0 Eager Freshman", "#3 Rugby Prop"]  # the two are alike
        click(page, listed(page, "finish: attack with 2 peons"))
        assert [line for line in confirm(page, sitting) if "attacks" in line][:2] == [
            "player_0 attacks with Eager Freshman #0",
            "player_0 attacks with Rugby Prop #3",
        ]


@pytest.mark.slow
def test_havic_builds_and_changes_a_block(browser):
    sitting = sit_at(TWO_ATTACKERS)
    with opened(browser, sitting) as page:
        click(page, spot(page, "#0 Eager"))
        click(page, "#undo")
        click(page, listed(page, "next attacker: Beer Pong Champ #0 is not blocked"))
        click(page, spot(page, "#2 Rugby"))
        click(page, listed(page, "finish blocking: Rugby Prop #1 is blocked by 1 peon"))
        assert confirm(page, sitting)[0] == "player_0 blocks attacker #1 with Rugby Prop #2"


@pytest.mark.slow
def test_flixxy_is_moved_by_a_click_on_it(browser):
    position = {"course": ["+3", "-4"], "value": 2, "flixxy": 1, "flixxy_die": "may"}
    position["seats"] = [{"pawns": [0, 0]}] * 8
    game_spec = make_game_spec("verflixxt", edition="base", num_players=8, nochmal=True)
    sitting = Sitting(game_spec, 0, ["random"], seed=0, position=position)
    with opened(browser, sitting) as page:
        click(page, spot(page, "Flixxy"))
        assert confirm(page, sitting)[:3] == [
            "player_0 moves Flixxy to the finish, and it goes back to the start",
            "player_0 takes the tile +3",
            "player_0 takes the lap chip +4",
        ]


@pytest.mark.slow
def test_a_double_click_or_a_held_key_makes_one_move_and_a_reload_keeps_the_game(browser):
    position = {
        "course": [f"-{points}" for points in range(1, 11)],
        "value": 1,
        "seats": [{"pawns": [0, "finish", "finish"]}] * 2,
    }
    game_spec = make_game_spec("verflixxt", edition="base", num_players=2)
    sitting = Sitting(game_spec, 0, ["heuristic"], seed=2, position=position)
    with opened(browser, sitting) as page:
        # The one legal move is always picked, and the second click comes once the next one is.
        page.hover("#confirm")
        for count in (1, 2):
            if IS_FIREFOX:  # whose driver makes every click a first one
                page.focus("#confirm")
                page.dispatch_event("#confirm", "click", {"detail": count})
            else:
                page.mouse.down(click_count=count)
                page.mouse.up(click_count=count)
            settle(page)
        assert sitting.steps == 2  # the person's move and the agent's
        for _ in range(3):
            page.keyboard.down("Enter")
            settle(page)
        page.keyboard.up("Enter")
        assert sitting.steps == 4
        picture = page.get_attribute("#picture", "src")
        page.reload()
        settle(page)
        assert page.get_attribute("#picture", "src") == picture


@pytest.mark.slow
def test_the_keyboard_plays_and_reads_and_a_small_screen_has_words_and_a_zoom(browser):
    def focused():
        return page.evaluate("document.activeElement.closest('[id]').id")

    sitting = sit_at(CROWDED_TILE)
    with opened(browser, sitting, width=390) as page:
        page.reload()
        settle(page)
        press(page, "Tab")
        assert focused() == "moves"
        press(page, "Enter", "Enter", "Enter")  # a card, a pawn, and what it does about the hats
        assert (focused(), len(picked_steps(page)), sitting.steps) == ("confirm", 3, 0)
        press(page, "Enter")
        assert sitting.steps >= 3 and focused() in ("moves", "confirm")
        page.focus("#in-words")
        press(page, "Tab", "Tab")
        assert page.inner_text("#tip").startswith(page.get_attribute(":focus", "aria-label")[:5])

        assert page.inner_text("#words").endswith(sitting.env.text("player_0"))
        page.click("#zoom")
        assert page.locator("#picture").bounding_box()["width"] == 1280
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_hints_rules_stale_moves_and_watching_the_others(browser):
    asked, may_answer = threading.Event(), threading.Event()

    class Slow:
        def act(self, view):
            asked.set()
            may_answer.wait()
            return view.action_mask.argmax(axis=-1)

    game_spec = make_game_spec("verflixxt", edition="base", num_players=3)
    sitting = sit(game_spec, advisers=[Slow(), "heuristic"])
    with opened(browser, sitting, complaints=["409"]) as page:
        page.click("#hint")
        page.select_option("#adviser", "1")
        may_answer.set()
        settle(page)
        assert asked.is_set() and "the move of Slow." in page.inner_text("#help")
        click(page, "#hint")
        favourite = agents.load("heuristic", sitting.env).act(sitting.env)
        assert page.get_attribute(".favourite", "data-action") == str(favourite)
        page.click("#open-rules")
        assert "Verflixxt" in page.inner_text("#rules h1")
        page.click("#rules button")

        click(page, ".favourite")
        with unanswered(page, "/api/turn"):  # before the page hears of it
            sitting.move(favourite)  # as from another tab
            steps = sitting.steps
            click(page, "#confirm")
        assert "moved on" in page.inner_text("#message") and sitting.steps == steps

        page.select_option("#pace", "400")
        click(page, page.locator("#moves button").first)
        with page.expect_request(lambda request: f"step={steps + 2}" in request.url):
            page.click("#confirm")
        page.wait_for_selector("#moves button")
        assert page.inner_text("#counter") == f"{steps + 3} / {steps + 3}"


@pytest.mark.slow
def test_a_stopped_game_is_resumed_and_a_tab_that_outlived_its_server_says_so(browser, tmp_path):
    game_spec = make_game_spec("verflixxt", edition="base", num_players=3)
    stopped = Sitting(game_spec, 1, ["heuristic"], ["random"], seed=2, out=tmp_path / "game.json")
    with opened(browser, stopped, complaints=["409"]) as page:
        for _ in range(2):
            click(page, page.locator("#moves button").first)
            click(page, "#confirm")
        picture, replay = page.get_attribute("#picture", "src"), envs.load_replay(stopped.saved_to)

        for control in ("#hint", "#back"):
            resumed = Sitting.resume(replay, advisers=["heuristic"])
            page.server.app = make_app(resumed)  # as a new command on the same port
            with unanswered(page, "/api/turn"):
                click(page, control)
            assert "new game has begun" in page.inner_text("#message")
            assert page.get_attribute("#picture", "src") == picture
        click(page, "#hint")
        assert "the move of heuristic." in page.inner_text("#help")
        click(page, ".favourite")
        click(page, "#confirm")
        assert resumed.replay().actions[:-3] == replay.actions


class Judge:
    def act(self, view):
        return view.action_mask.argmax(axis=-1)

    def evaluate(self, view):
        mask = view.action_mask
        return agents.Evaluation(mask / mask.sum(axis=1, keepdims=True), np.full(len(mask), 0.25))


@pytest.mark.slow
def test_a_replay_steps_once_for_each_key_wherever_the_focus_is(browser):
    replay = played(envs.make("verflixxt"), steps=30).replay()
    replay = replace(replay, agents=["random", "human", "search:9", "heuristic"])

    def assert_shows(agent, step):
        settle(page)
        assert page.get_attribute("#picture", "alt") == replay.env_at(step).text(agent)
        assert page.locator("#log li").all_text_contents() == replay.story(agent, step)

    with opened(browser, Viewing(replay, judge=Judge())) as page:
        assert_shows(None, 0)
        # No picture comes until all ten keys are in: five quick presses, and five held.
        with unanswered(page):
            for _ in range(5):
                page.keyboard.press("ArrowRight")
            for _ in range(5):
                page.keyboard.down("ArrowRight")
            page.keyboard.up("ArrowRight")
        assert_shows(None, 10)

        page.focus("#seat")
        page.select_option("#seat", "2")
        page.keyboard.press("ArrowRight")
        assert_shows("player_2", 11)
        page.click("#log")
        press(page, "End", "ArrowLeft")
        assert_shows("player_2", 29)
        page.reload()
        assert_shows("player_2", 29)
        assert page.locator("button.spot, button.move").count() == 0
        names = ["player_0 (random)", "player_1 (you)", "player_2 (search:9)"]
        assert page.locator("#seat option").all_text_contents()[1:4] == names

        page.locator("#chances svg").first.click()  # in its middle
        assert_shows("player_2", 15)
        page.select_option("#seat", "all")
        assert_shows(None, 15)
        page.wait_for_selector("#chances svg >> nth=3")
        assert page.locator("#chances p span").all_text_contents()[:3] == names
        assert page.locator("#chances p b").all_text_contents() == ["25%"] * 4


@pytest.mark.filterwarnings("ignore:no font has")
def test_names_and_labels_stay_text(browser):
    markup = "<img src=x onerror=alert({})> 呪"
    sitting = sit(renamed("hex_effects", markup), f"heuristic,label={markup.replace('=', ' ')}")
    with opened(browser, sitting) as page:
        page.locator("div.spot").first.hover()
        page.dispatch_event("#open-rules", "click")
        page.wait_for_selector("#rules[open]")
        for place in ("#tip", "#log", "#moves", "#seat", "#words", "#rules"):
            assert "<img src" in page.text_content(place)
        assert page.locator("img").count() == 1
