"""Chromium, and the playground in it as a user meets it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

# Another name for loopback. A page that comes from it is not a secure context.
OTHER_HOST = "playground.test"
BROWSER = "chromium-headless-shell"  # It opens a page sooner than the whole browser does.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE_MS = 30_000
PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}


@contextmanager
def chromium():
    program = os.environ.get("CHROMIUM") or shutil.which(BROWSER)
    if not program:
        raise SystemExit(f"there is no {BROWSER} on PATH; name a browser in CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS) as browser,
    ):
        yield browser


class Playground:
    """Each action returns once the page has its answer."""

    def __init__(self, page):
        self.page = page
        self.tooltip = page.locator("#tooltip")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        self.page.wait_for_selector("#output[aria-busy=false]", state="attached")

    def open(self, url):
        self.page.goto(url)
        self.settle()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.settle()

    def enter(self, text):
        self.fill("Text to tokenize", text)

    def paste(self, text, field="#text"):
        """Over the whole text. Playwright's own way of filling is slow for a long one."""
        self.page.context.grant_permissions(["clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self[field].press("ControlOrMeta+a")
        self[field].press("ControlOrMeta+v")
        self.settle()

    def select(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(option)
        self.settle()

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()
        self.settle()

    def box(self, label):
        return self.page.get_by_role("checkbox", name=label, exact=True)

    def tick(self, label, checked=True):
        self.box(label).set_checked(checked)
        self.settle()

    def messages(self):
        return self["#messages textarea"].evaluate_all("all => all.map((it) => it.value)")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def give_key(self, key):
        self["#key"].fill(key)
        self.click("Use key")

    def cells(self, kind=""):
        return self[f"#tokens > .cell{kind}"].all_text_contents()

    def text_in_place(self):
        return "".join(self.cells(":not(.chip)"))

    def tooltip_ids(self):
        return [int(text) for text in self.tooltip.locator("b").all_text_contents()]

    def ids(self, kind=""):
        self.choose("Ids")
        ids = [int(text) for text in self.cells(kind)]
        self.choose("In place")
        return ids

    def copy(self, language):
        """What Copy puts on the clipboard."""
        self.choose(language)
        self.click("Copy")
        expect(self["#copied"]).to_have_text("Copied")
        return self.clipboard()

    def copy_tokens(self):
        """What a user gets who selects all the tokens and copies them."""
        self["#tokens"].select_text()
        self.page.keyboard.press("ControlOrMeta+c")
        return self.clipboard()

    def clipboard(self):
        self.page.evaluate("""() => {
            window.pasted = new Promise((resolve) => addEventListener("paste", (event) => {
                event.preventDefault();
                resolve(event.clipboardData.getData("text/plain"));
            }, {once: true}));
        }""")
        self["textarea:visible"].first.press("ControlOrMeta+v")
        return self.page.evaluate("window.pasted")
