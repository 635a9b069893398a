"""However large the input, its field holds all of it, and the page draws a bounded part of it."""

import pytest
from playwright.sync_api import expect

MOST_ELEMENTS = 5000
LONG_TEXT = "".join(f"{'A long text. ' * 40}Line {number} 🦜\n" for number in range(400))


def test_pages_hold_all_the_text_once_and_part_no_grapheme(playground):
    text = "👨‍👩‍👧‍👦🇧🇷 word " * 110
    playground.enter(text)
    pages = [playground.text_in_place()]
    while playground["#next-page"].is_enabled():
        playground.click("Next")
        pages.append(playground.text_in_place())
        assert set(playground.cells(".shared")) <= {"👨‍👩‍👧‍👦", "🇧🇷"}
    assert len(pages) > 2
    assert "".join(pages) == text

    playground.enter("short")
    assert playground.text_in_place() == "short"
    expect(playground["#pager"]).to_be_hidden()


def test_a_megabyte_is_counted_whole_and_drawn_in_part(playground, served):
    text = "The quick brown fox jumps over the lazy dog. " * 10 + "\n"
    text *= 2**20 // len(text) + 1
    ids = served.ids(text=text)
    playground.paste(text)
    expect(playground["#count"]).to_have_text(f"{len(ids):,} tokens")
    expect(playground["#verdict"]).to_contain_text(f"cut {len(ids) - 512:,} tokens")
    expect(playground["#snippet-note"]).to_contain_text("only the start")
    assert playground["*"].count() < MOST_ELEMENTS
    assert playground["#text"].input_value() == text

    playground["#tokens"].press("End")
    assert playground.tooltip_ids() == ids[-1:]
    assert text.endswith(playground.text_in_place())


@pytest.mark.parametrize(
    ("mode", "field"), [("Text", "#text"), ("Chat", "#messages textarea >> nth=1")]
)
def test_a_long_paste_is_edited_like_any_text(playground, mode, field):
    playground.choose(mode)
    before = playground[field].input_value()

    def press(*keys):
        for key in keys:
            playground.page.keyboard.press(key)
        playground.settle()
        return playground[field].input_value()

    playground.paste(LONG_TEXT, field)
    assert press("ControlOrMeta+z") == before
    assert press("ControlOrMeta+Shift+z") == LONG_TEXT
    assert press("X") == LONG_TEXT + "X"
    assert press("ControlOrMeta+a", "ControlOrMeta+x") == ""
    assert press("ControlOrMeta+v") == LONG_TEXT + "X"
    playground["#tokens"].press("End")
    assert "399 🦜\nX" in playground.text_in_place()


def test_an_edit_keeps_the_page_and_another_text_starts_at_the_first(playground):
    playground.paste("one two three " * 900)
    playground["#tokens"].press("End")
    last_page = playground["#page-range"].text_content().split(" to ")[0]
    playground["#text"].press("x")
    playground.settle()
    expect(playground["#page-range"]).to_contain_text(f"{last_page} to ")

    for other in ["four five six " * 900, "four five six " * 1800]:
        playground["#tokens"].press("End")
        playground.paste(other)
        assert playground["#page-range"].text_content() == "Tokens 1 to 1,000"
        assert playground["#tokens"].evaluate("view => view.scrollTop") == 0


def test_endless_whitespace_and_endless_graphemes_are_shortened(playground):
    playground.paste("a" + "\u0301" * 5000)
    expect(playground["#tokens [data-mark]"]).to_have_attribute(
        "data-mark", "… 4,701 more characters"
    )
    playground.select("Model", "wordpiece")
    playground.paste("a" + "\t" * 20_000 + "a")
    expect(playground["#tokens [data-mark^='…']"]).to_have_attribute(
        "data-mark", "… 19,700 more characters"
    )
    assert playground["*"].count() < MOST_ELEMENTS
