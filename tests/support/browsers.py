"""A headless Chromium that reaches nothing outside the machine."""

import os
import shutil
from contextlib import contextmanager

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


def find_chromium():
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return os.environ.get("CHROMIUM") or next(filter(None, found), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, driver.chromium.launch(executable_path=find_chromium(), args=_FLAGS) as browser:
        yield browser


class Reviewer:
    """A person at the review page, who has only a keyboard."""

    def __init__(self, context, path):
        self.page, self.path = context.new_page(), path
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
    def place(self):
        """Of the row that has the focus."""
        return self.page.text_content("article:focus-within .place").rpartition("/")[2]

    def download(self):
        with self.page.expect_download() as started:
            self.press("d")
        started.value.save_as(glossary := self.path.with_name(started.value.suggested_filename))
        return glossary
