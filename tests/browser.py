"""Headless Chromium on the review app, for tests and benchmarks."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from unbinder.records.documents import PageId

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 120_000


@contextmanager
def chromium():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert found, "the browser tests need Chromium on PATH; `scripts/setup --dev` installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=FLAGS)


class Person:
    """Someone at the app, in a browser profile of their own. `faults` gathers errors and requests to other sites."""

    def __init__(self, browser, server, name, **context):
        url, self.faults = server.url, []
        self.page = page = browser.new_context(viewport={"width": 1440, "height": 900}, **context).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(url) or self.faults.append(sent.url))
        page.goto(f"{url}/?token={server.token}")
        page.get_by_label("Your name").fill(name)
        self.press("Enter")

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def name(self, text):
        """Give a type, label or code that has no number key yet."""
        self.press("t")
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def leaving(self, action):
        """Do something that leads to another screen, and wait for that screen."""
        old = self.page.query_selector(".screen")
        action()
        old.wait_for_element_state("hidden")
        self.settle()

    def visit(self, place):
        script = "hash => { history.pushState(null, '', hash); dispatchEvent(new Event('hashchange')); }"
        self.leaving(lambda: self.page.evaluate(script, f"#/{place}"))

    def click(self, name):
        self.page.get_by_role("button", name=name).click()
        self.settle()

    def answer(self, action, choice):
        """Do something that asks a question, and answer it. Returns the question."""
        action()
        question = self.text("dialog.question")
        self.page.locator("dialog.question").get_by_role("button", name=choice).click()
        self.page.wait_for_selector("dialog.question", state="detached")
        self.settle()
        return question

    def text(self, selector="main"):
        return self.page.inner_text(selector)

    @property
    def page_view(self):
        """The page in the middle of the screen."""
        return self.page.locator(".page-view:not(.neighbour *, .redactions .panel *)")

    @property
    def showing(self):
        fileid, number = self.page_view.get_attribute("data-page").split("/")
        return PageId(fileid, int(number))

    def see_picture(self):
        self.page.wait_for_selector(".page-view.sharp:not(.neighbour .page-view)")
