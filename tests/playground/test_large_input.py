"""However large the input, the page draws a bounded part of it."""

import re

from playwright.sync_api import expect

MOST_ELEMENTS = 5000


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
    assert len(playground["#text"].input_value()) == 5000

    playground["#tokens"].press("End")
    assert playground.tooltip_ids() == ids[-1:]
    assert text.endswith(playground.text_in_place())


def test_the_part_of_a_paste_that_is_held_back_stays_part_of_the_text(playground):
    text = "words 🦜\n" * 6000
    keyboard = playground.page.keyboard

    def expect_characters(count):
        expect(playground["#density"]).to_contain_text(re.compile(f"^{count:,} characters"))

    playground.paste(text.replace("\n", "\r\n"))
    expect(playground[".held"]).to_contain_text("43,555 more characters follow")
    keyboard.press("ControlOrMeta+Home")
    keyboard.type("A")
    expect_characters(len(text) + 1)
    playground.click("Show them")
    assert playground["#text"].input_value() == "A" + text

    playground.paste(text)
    playground.click("Drop them")
    expect_characters(len(text) - 43_555)

    playground.paste(text)
    keyboard.press("ControlOrMeta+a")
    keyboard.type("new")
    expect_characters(3)
    expect(playground[".held"]).to_have_count(0)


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
