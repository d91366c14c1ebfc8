"""Driving the page in a real headless browser."""

import contextlib
import os
import shutil
import threading

import pytest

from vexzoo.web import Sitting
from vexzoo.web.server import open_server

IS_FIREFOX = os.environ.get("VEXZOO_TEST_BROWSER") == "firefox"
_PROGRAMS = (
    ["firefox-esr", "firefox"] if IS_FIREFOX else ["chromium", "chromium-browser", "google-chrome"]
)
PROGRAM = next(filter(None, map(shutil.which, _PROGRAMS)), None)

NEEDS_BROWSER = [
    pytest.mark.xdist_group("browser"),
    # CI installs the browser, so there its absence is a failure.
    pytest.mark.skipif(
        PROGRAM is None and "CI" not in os.environ,
        reason=f"browser tests need {_PROGRAMS[0]} on PATH",
    ),
]

# Safari 16 lacks these, so every page of the tests does without them.
_AS_IN_SAFARI_16 = """
for (const [owner, names] of [
  [Map, "groupBy"], [Object, "groupBy"], [Promise, "withResolvers"], [Array, "fromAsync"],
  [Element.prototype, "checkVisibility"], [Set.prototype, "union intersection difference"],
  [HTMLElement.prototype, "showPopover"], [URL, "canParse"], [window, "requestIdleCallback"],
]) for (const name of names.split(" ")) delete owner[name];
"""


@contextlib.contextmanager
def page_at(browser, address, complaints=(), width=1200):
    """A table's page, which must log no other errors, and ask no other host."""
    errors, asked = [], []
    page = browser.new_page(viewport={"width": width, "height": 640})
    page.add_init_script(_AS_IN_SAFARI_16)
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
    assert [error for error in errors if not any(each in error for each in complaints)] == []
    assert all(url.startswith((address, "data:")) for url in asked)


@contextlib.contextmanager
def opened(browser, viewing, complaints=(), width=1200):
    server = open_server(viewing, 0)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    try:
        with page_at(browser, f"http://127.0.0.1:{server.port}/", complaints, width) as page:
            page.server = server
            yield page
    finally:
        server.shutdown()


@contextlib.contextmanager
def unanswered(page, path="/api/"):
    """Inside the block, the server holds back its answers at this path."""
    app, may_answer = page.server.app, threading.Event()

    def slow(environ, start_response):
        if environ["PATH_INFO"].startswith(path):
            may_answer.wait()
        return app(environ, start_response)

    page.server.app = slow
    try:
        yield
    finally:
        page.server.app = app
        may_answer.set()


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def click(page, target):
    (page.locator(target) if isinstance(target, str) else target).click()
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def spot(page, start, place=0):
    """The part of the picture whose tip starts so."""
    return page.locator(f'.spot[aria-label^="{start}"]').nth(place)


def listed(page, words):
    return page.locator("#moves button", has_text=words)


def picked_spots(page):
    tips = page.locator(".spot.picked").evaluate_all("all => all.map(each => each.ariaLabel)")
    return [tip.splitlines()[0] for tip in tips]


def picked_steps(page):
    return page.locator("#picked span").all_text_contents()


def confirm(page, sitting):
    """Make the move, before which the game must not have changed. Return what it reported."""
    assert sitting.steps == 0
    click(page, "#confirm")
    return sitting.replay().story("player_0")


def sit(game_spec, opponent="heuristic", advisers=("heuristic",)):
    return Sitting(game_spec, 0, [opponent], advisers, seed=2)


def play_first_move(page):
    while page.get_attribute("#confirm", "aria-disabled") == "true":
        page.locator("#moves button").first.dispatch_event("click")
        settle(page)
    click(page, "#confirm")
