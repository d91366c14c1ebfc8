import pytest

from tests.app.web.browsing import IS_FIREFOX, PROGRAM


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(downloads):
    from playwright.sync_api import sync_playwright

    # The browser itself may look up no other host either.
    with sync_playwright() as playwright:
        if IS_FIREFOX:  # this channel drives a stock build, over WebDriver BiDi
            preferences = {"network.dns.disabled": True, "network.proxy.type": 0}
            preferences |= {
                "browser.download.folderList": 2,
                "browser.download.dir": str(downloads),
            }
            launched = playwright.firefox.launch(
                channel="moz-firefox", executable_path=PROGRAM, firefox_user_prefs=preferences
            )
        else:
            flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
            flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
            launched = playwright.chromium.launch(executable_path=PROGRAM, args=flags)
        with launched:
            yield launched
