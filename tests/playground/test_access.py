"""By keyboard, by touch, on a small screen, and in either colour scheme."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from driver import PHONE
from playwright.sync_api import expect

# The colours of each kind of text on the tints, which axe cannot see through a gradient.
INKS_AND_TINTS = """(cells) => cells.map((cell) => {
    const {color, backgroundImage} = getComputedStyle(cell);
    const tint = backgroundImage.match(/rgb\\(.*?\\)/g).at(-1);
    return [color, tint].map((it) => it.match(/\\d+/g).map(Number));
})"""


def luminance(colour):
    parts = (part / 255 for part in colour)
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(colours):
    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


def tab_to(playground, selector):
    """Every stop on the way must show that it has the focus."""
    outline = "it => getComputedStyle(it.closest('.switch label') ?? it).outlineStyle"
    for _ in range(20):
        playground.page.keyboard.press("Tab")
        assert playground[":focus"].evaluate(outline) == "solid"
        if playground[f"{selector}:focus"].count():
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_the_keyboard_alone_does_everything(playground, served):
    keyboard = playground.page.keyboard
    ids = served.ids(model="wordpiece", text="a b c")
    tab_to(playground, "#model")
    keyboard.press("ArrowDown")
    tab_to(playground, "#text")
    keyboard.press("ControlOrMeta+a")
    keyboard.type("a b c")
    playground.settle()

    tab_to(playground, "#tokens")
    assert playground.tooltip_ids() == [ids[0]]
    steps = [("ArrowLeft", 0), ("ArrowRight", 1), ("End", 4), ("ArrowLeft", 3), ("Home", 0)]
    for key, token in steps:
        keyboard.press(key)
        assert playground.tooltip_ids() == [ids[token]]
        assert playground.cells(".current") == [["[CLS]", "a", "b", "c", "[SEP]"][token]]
    keyboard.press("Escape")
    expect(playground.tooltip).to_be_empty()

    tab_to(playground, "#max-length")
    keyboard.type("4")
    playground.settle()
    assert playground.cells(".cut") == ["c"]
    tab_to(playground, "[name=language]")
    keyboard.press("ArrowRight")
    expect(playground["#snippet"]).to_contain_text("RemoteTokenizer")
    tab_to(playground, "#copy")
    keyboard.press("Enter")
    expect(playground["#copied"]).to_have_text("Copied")


def test_the_arrow_keys_reach_each_token_of_a_shared_character(playground, served):
    playground.enter("🦜")
    playground["#tokens"].press("Home")
    for id in served.ids(text="🦜"):
        assert playground.tooltip_ids() == [id]
        playground.page.keyboard.press("ArrowRight")


def test_a_phone_needs_no_sideways_scrolling_and_a_tap_gives_ids(visit, served):
    playground = visit(served.url, **PHONE)
    playground.enter("🦜" + "x" * 200)
    playground["#tokens > .shared"].tap()
    assert playground.tooltip_ids() == served.ids(text="🦜", add_special_tokens=False)
    expect(playground.tooltip).to_be_in_viewport(ratio=1)
    for mode in ["Text", "Chat"]:
        playground.choose(mode)
        assert playground.page.evaluate("document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast_and_labels_meet_wcag(visit, locked, scheme):
    playground = visit(locked.url, failures=["401"], color_scheme=scheme)

    def audit():
        found = Axe().run(playground.page)
        assert found.violations_count == 0, found.generate_report()

    playground.give_key("wrong")
    audit()
    playground.give_key(locked.key)
    playground.fill("Max length", "12")
    playground.enter("one two three four five six seven eight nine ten 🦜")
    audit()
    colours = playground["#tokens > .cell:not(.gap)"].evaluate_all(INKS_AND_TINTS)
    assert len({tuple(tint) for _, tint in colours}) >= 6
    assert min(map(contrast, colours)) >= 4.5
    assert all((luminance(ink) > 0.3) == (scheme == "dark") for ink, _ in colours)
    playground.choose("Chat")
    audit()
