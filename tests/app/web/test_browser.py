"""The page in a real headless Chromium."""

import contextlib
import os
import random
import shutil
import threading

import pytest

from tests.envs.scenes import played, renamed
from vexzoo import agents, envs
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, Viewing
from vexzoo.web.server import open_server

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)

pytestmark = [
    pytest.mark.xdist_group("browser"),
    # CI installs the browser, so there its absence is a failure.
    pytest.mark.skipif(
        CHROMIUM is None and "CI" not in os.environ, reason="browser tests need chromium on PATH"
    ),
]

# At a full table the person has the fewest turns.
SHORT_GAMES = {
    "verflixxt": {"edition": "base", "num_players": 6},
    "hex_effects": {"num_players": 8, "deals": False},
    "havic": {"decks": ["lounge", "kegger"]},
    "vudu": {"num_players": 8, "clumsiness": 3},
}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        # The browser itself may look up no other host either.
        flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as chromium:
            yield chromium


@contextlib.contextmanager
def opened(browser, viewing, complaints=()):
    """The page of a table, which must log no other errors, and ask no other host."""
    server = open_server(viewing, 0)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    address, errors, asked = f"http://127.0.0.1:{server.port}/", [], []
    page = browser.new_page(viewport={"width": 1200, "height": 640})
    page.set_default_timeout(180_000)  # the first view of a game may have to compile
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: asked.append(request.url[:99]))
    try:
        page.goto(address)
        settle(page)
        page.select_option("#pace", "0")
        yield page
    finally:
        page.close()
        server.shutdown()
    assert [error for error in errors if not any(each in error for each in complaints)] == []
    assert all(url.startswith((address, "data:")) for url in asked)


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def click(page, target):
    (page.locator(target) if isinstance(target, str) else target).click()
    settle(page)


def sit(game_spec, opponent="heuristic"):
    return Sitting(game_spec, 0, [opponent], ["heuristic"], seed=2)


def click_some_move(page, chance):
    """On the picture more often than not. Return whether it was."""
    spots = page.locator("button.spot")
    if not spots.count() or chance.random() < 0.4:
        click(page, page.locator("#moves > *").first)
        if (unfolded := page.locator("details[open] button")).count():
            click(page, unfolded.first)
        return False
    spots.nth(chance.randrange(spots.count())).click(position={"x": 9, "y": 9})
    if page.locator("#menu").is_visible():
        page.locator("#menu button").last.click()
    settle(page)
    return True


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_game_is_played_to_its_end_by_clicking(browser, game, tmp_path):
    sitting, chance, on_picture = (
        sit(make_game_spec(game, **SHORT_GAMES[game])),
        random.Random(0),
        [],
    )
    with opened(browser, sitting) as page:
        while not page.locator("#scores").is_visible():
            before = sitting.steps
            on_picture.append(click_some_move(page, chance))
            assert sitting.steps > before
        results = sitting.env.results()
        assert results["ending"] not in (None, "truncated") and set(on_picture) == {True, False}
        scores = page.locator("#scores td:nth-child(2)").all_inner_texts()
        assert [float(score) for score in scores] == results["scores"]
        story = sitting.replay().story("player_0")
        assert page.locator("#log li").all_text_contents() == story
        with page.expect_download() as saving:
            page.click("#save")
        saving.value.save_as(tmp_path / "game.json")
        assert envs.load_replay(tmp_path / "game.json").results == results
        click(page, "#deal")
        assert not sitting.is_over and page.locator("#moves > *").count()


def test_a_double_click_makes_one_move_and_a_reload_keeps_the_game(browser):
    game_spec = make_game_spec("verflixxt", edition="base", num_players=2)
    sitting = sit(game_spec)
    with opened(browser, sitting) as page:
        before = sitting.steps
        # The second click comes only once the next move's buttons are under the pointer.
        page.locator("#moves button").first.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            settle(page)
        assert sitting.steps == before + 2  # the person's move and the agent's
        page.locator("#moves button").first.dblclick()
        settle(page)
        assert sitting.steps == before + 4
        picture = page.get_attribute("#picture", "src")
        page.reload()
        settle(page)
        assert page.get_attribute("#picture", "src") == picture


def test_hints_rules_stale_moves_and_watching_the_others(browser):
    sitting = sit(make_game_spec("verflixxt", edition="base", num_players=3))
    with opened(browser, sitting, complaints=["409"]) as page:
        click(page, "#hint")
        favourite = agents.load("heuristic", sitting.env).act(sitting.env)
        assert page.get_attribute(".favourite", "data-action") == str(favourite)
        page.click("#open-rules")
        assert "Verflixxt" in page.inner_text("#rules h1")
        page.click("#rules button")

        sitting.move(favourite)  # as from another tab
        steps = sitting.steps
        click(page, ".favourite")
        assert "moved on" in page.inner_text("#message") and sitting.steps == steps

        page.select_option("#pace", "400")
        with page.expect_request(lambda request: f"step={steps + 2}" in request.url):
            page.locator("#moves button").first.click()
        page.wait_for_selector("#moves button")
        assert page.inner_text("#counter") == f"{steps + 3} / {steps + 3}"


def test_a_replay_steps_both_ways_from_any_seats_view(browser):
    replay = played(envs.make("verflixxt"), steps=30).replay()

    def assert_shows(agent, step):
        assert page.get_attribute("#picture", "alt") == replay.env_at(step).text(agent)
        assert page.locator("#log li").all_text_contents() == replay.story(agent, step)

    with opened(browser, Viewing(replay)) as page:
        assert_shows(None, 0)
        click(page, "#forward")
        assert_shows(None, 1)
        click(page, "#last")
        page.keyboard.press("ArrowLeft")
        settle(page)
        page.select_option("#seat", "2")
        settle(page)
        assert_shows("player_2", 29)
        page.reload()
        settle(page)
        assert_shows("player_2", 29)
        assert page.locator("button.spot, button.move").count() == 0


def test_names_and_labels_stay_text(browser):
    markup = "<img src=x onerror=alert({})> 呪"
    sitting = sit(renamed("hex_effects", markup), f"heuristic,label={markup.replace('=', ' ')}")
    with opened(browser, sitting) as page:
        page.locator("div.spot").first.hover()
        for place in ("#tip", "#log", "#moves", "#players"):
            assert "<img src" in page.text_content(place)
        assert page.locator("img").count() == 1
