"""Tokens lie on the right text, whatever that is."""

import itertools
import random

from playwright.sync_api import expect

FAMILY = "👨‍👩‍👧‍👦"
# Each is one grapheme, and stays one beside any other.
GRAPHEMES = [
    *"ab Z9.<&\n\t世界한שلم\u200b\u202e\x07\xa0𠮷🦜",
    *[FAMILY, "🇧🇷", "👋🏽", "7️⃣", "e\u0301", "o\u0302\u0323", "\u1112\u1161\u11ab", "कि"],
]
# The tokens that the tooltip names for each cell in turn.
HOVER_ALL = """(cells) => cells.map((cell) => {
    cell.dispatchEvent(new PointerEvent("pointermove", {bubbles: true}));
    return [...document.querySelectorAll("#tooltip b")].map((id) => Number(id.textContent));
})"""


def test_each_grapheme_is_whole_and_has_the_tokens_that_overlap_it(playground, served):
    graphemes = random.Random(1).sample(GRAPHEMES * 3, 3 * len(GRAPHEMES))
    text = "".join(graphemes)
    boundaries = list(itertools.accumulate(map(len, graphemes), initial=0))
    playground.enter(text)

    for model in ["bytes", "wordpiece", "unigram", "unlimited"]:
        playground.select("Model", model)
        # In code points, where the page works in UTF-16.
        answer = served.tokenize(model=model, text=text, return_offsets_mapping=True)
        tokens = list(zip(answer["input_ids"], answer["offset_mapping"], strict=True))
        cells = playground.cells(":not(.chip)")
        edges = list(itertools.accumulate(map(len, cells), initial=0))
        assert "".join(cells) == text
        assert set(edges) <= set(boundaries)

        shown = playground["#tokens > .cell:not(.chip)"].evaluate_all(HOVER_ALL)
        for (start, end), ids in zip(itertools.pairwise(edges), shown, strict=True):
            assert ids == [id for id, (a, b) in tokens if a < end and b > start][:12], model
        assert playground.ids() == answer["input_ids"]
        expect(playground["#count"]).to_have_text(f"{len(tokens)} tokens")


def test_an_emoji_of_many_tokens_is_one_picture_that_says_how_many(playground, served):
    count = len(served.ids(text=FAMILY, add_special_tokens=False))
    playground.enter(FAMILY)
    cell = playground["#tokens > .shared"]
    assert playground.cells(".shared") == [FAMILY]
    expect(cell).to_have_attribute("data-count", str(count))
    cell.hover()
    expect(playground.tooltip).to_contain_text(f"{count} tokens share this text")
    expect(playground["#density"]).to_contain_text("7 characters")


def test_added_tokens_and_text_without_tokens_are_told_apart(playground):
    playground.select("Model", "wordpiece")
    playground.enter("  a \n a [SEP]")
    assert playground.cells() == ["[CLS]", "  ", "a", " \n ", "a", " ", "[SEP]", "[SEP]"]
    assert playground.cells(".gap") == ["  ", " \n ", " "]
    assert playground.cells(".added") == ["[CLS]", "[SEP]"]
    assert playground.cells(".special:not(.added)") == ["[SEP]"]
    expect(playground["#legend li:visible"]).to_have_text(
        ["Control token", "Added by the model", "In no token’s span"]
    )

    playground.enter("")
    assert playground.cells() == ["[CLS]", "[SEP]"]
    playground.page.get_by_label("Add special tokens").uncheck()
    expect(playground["#count"]).to_have_text("0 tokens")
    playground["#tokens"].press("End")
    assert playground.cells() == []


def test_text_that_the_vocabulary_lacks_is_flagged(playground):
    playground.select("Model", "wordpiece")
    playground.enter("a 🦜 [UNK]")
    assert playground.cells(".unknown") == ["🦜"]
    # Unigram spells its unknown token as the text that it stands for.
    playground.select("Model", "unigram")
    playground.enter("a 🦜 <unk>")
    assert playground.cells(".unknown") == ["🦜"]


def test_what_has_no_shape_gets_a_mark(playground):
    playground.enter(f"a\u200bb\tc\n\u200d {FAMILY}7️⃣\xa0")
    marks = playground["#tokens [data-mark]"].evaluate_all("it => it.map(e => e.dataset.mark)")
    assert marks == ["U+200B", "→", "↵", "U+200D", "U+00A0"]


def test_arabic_runs_from_the_right_and_stays_joined(playground):
    word = "مستشفيات"
    playground.enter(f"abc\n{word}")
    width = """(cells) => {
        const boxes = cells.map((cell) => cell.getBoundingClientRect());
        return [boxes.map((box) => box.left), boxes[0].right - boxes.at(-1).left];
    }"""
    # In a fixed-width font, joined and parted letters would be equally wide.
    playground["#tokens"].evaluate("view => view.style.font = '40px DejaVu Sans'")
    lefts, in_cells = playground["#tokens > :has([data-mark]) ~ :not(.chip)"].evaluate_all(width)
    assert playground.cells(".shared")
    assert lefts == sorted(lefts, reverse=True)
    assert lefts[-1] > playground["#tokens"].bounding_box()["x"] + 100
    in_one_piece = playground.page.evaluate(
        """(word) => {
            const canvas = document.createElement("canvas").getContext("2d");
            canvas.font = "40px DejaVu Sans";
            return canvas.measureText(word).width;
        }""",
        word,
    )
    assert abs(in_cells - in_one_piece) < 4


def test_the_digits_of_a_number_keep_their_order_in_arabic(playground):
    number = "\u0661\u0662\u066b\u0663"
    playground.enter(f"عام {number}")
    assert playground.cells(".shared")[-4:] == list(number)
    lefts = playground["#tokens > .shared"].evaluate_all(
        "cells => cells.slice(-4).map((cell) => cell.getBoundingClientRect().left)"
    )
    assert lefts == sorted(lefts)


def test_markup_stays_text(playground):
    markup = '<img src=x onerror="alert(1)"></textarea><script>alert(2)</script>&amp;'
    name = '<b>it\'s</b> "$odd"'
    playground.enter(markup)
    playground.select("Model", name)
    assert playground.text_in_place() == markup
    expect(playground["#snippet"]).to_contain_text("<script>alert(2)</script>&amp;")
    playground.choose("Chat")
    expect(playground["#no-result"]).to_contain_text(name)
    expect(playground["main :is(img, script, b)"]).to_have_count(0)


def test_half_a_surrogate_pair_is_replaced(playground):
    playground["#text"].evaluate("""(field) => {
        field.value = "a\\ud83db";
        field.dispatchEvent(new Event("input", {bubbles: true}));
    }""")
    playground.settle()
    assert playground.text_in_place() == "a\ufffdb"


def test_an_example_never_replaces_the_users_text(playground):
    playground.click("Emoji")
    assert FAMILY in playground.cells(".shared")
    playground.enter("mine")
    expect(playground["#examples"]).to_be_hidden()
