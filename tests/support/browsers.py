"""A headless Chromium and a headless Firefox, which reach nothing outside the machine."""

import os
import shutil
import time
from contextlib import contextmanager

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}
_CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Playwright's own profile turns off updates, telemetry's uploads, studies and safe browsing.
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # no names are looked up over HTTPS either
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "toolkit.telemetry.unified": False,
    "dom.ipc.processPrelaunch.enabled": False,  # spare processes only take the tests' cores
}


def find(name):
    return os.environ.get(name.upper()) or next(filter(None, map(shutil.which, PROGRAMS[name])), None)


@contextmanager
def launched(name, downloads):
    from playwright.sync_api import sync_playwright

    options = {"args": _CHROMIUM_FLAGS}
    if name == "firefox":  # this channel drives a stock Firefox, by WebDriver BiDi
        environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores `services.settings.server`
        options = {"channel": "moz-firefox", "firefox_user_prefs": _FIREFOX_PREFERENCES, "env": environment}
    options |= {"executable_path": find(name), "downloads_path": downloads}
    with sync_playwright() as driver, getattr(driver, name).launch(**options) as browser:
        yield browser


class Reviewer:
    """A person at the review page, who has only a keyboard."""

    def __init__(self, context, path, downloads):
        self.page, self.path, self._downloads = context.new_page(), path, downloads
        self.page.set_default_timeout(10_000)
        self.page.goto(path.as_uri())

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    @property
    def progress(self):
        return self.page.text_content("#progress")

    @property
    def state(self):
        return self.page.text_content("#state")

    @property
    def answers(self):
        """Of each row: its buttons that are down."""
        script = (
            "rows => rows.map(row => [...row.querySelectorAll('[aria-pressed=true]')].map(each => each.textContent))"
        )
        return list(map(", ".join, self.page.eval_on_selector_all("article", script)))

    @property
    def place(self):
        """Of the row that has the focus."""
        return self.page.text_content("article:focus-within .place").rpartition("/")[2]

    def download(self):
        """It watches the folder, as Playwright is not told of a download in Firefox. Each file has a new name."""
        self.press("d")
        deadline = time.monotonic() + 10
        while [each.suffix in ("", ".tsv") and self._is_whole(each) for each in self._downloads.iterdir()] != [True]:
            assert time.monotonic() < deadline, "nothing was downloaded"
            self.page.wait_for_timeout(20)
        earlier = len(list(self.path.parent.glob("*.glossary.tsv")))
        return next(self._downloads.iterdir()).rename(self.path.with_name(f"{earlier}.glossary.tsv"))

    @staticmethod
    def _is_whole(path):
        return path.read_bytes().endswith(b"\n")
