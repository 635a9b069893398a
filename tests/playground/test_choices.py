"""What the user has set or typed stays so."""

from playwright.sync_api import expect

TEXT = "one two three four five six"


def test_an_option_follows_the_model_until_the_user_sets_it(playground, served):
    playground.enter(TEXT)
    playground.select("Model", "preset")
    expect(playground["#side"]).to_have_value("left")
    playground.select("Model", "bare")
    expect(playground["#side"]).to_have_value("right")
    expect(playground.box("Add special tokens")).not_to_be_checked()

    playground.fill("Max length", "4")
    for adds, side in [(True, "left"), (False, "right")]:
        playground.tick("Add special tokens", adds)
        playground.select("Cut from", side)
        kept = served.ids(
            model="wordpiece",
            text=TEXT,
            max_length=4,
            add_special_tokens=adds,
            truncation_side=side,
        )
        for model in ["wordpiece", "preset", "bare"]:
            playground.select("Model", model)
            assert playground.ids(":not(.cut)") == kept


def test_back_from_another_page_finds_everything_as_it_was(playground):
    page = playground.page
    playground.enter(TEXT)
    playground.tick("Add special tokens", False)
    playground.select("Model", "turns")
    playground.fill("Max length", "20")
    playground.select("Cut from", "left")
    playground.choose("Chat")
    playground.click("Remove message 1")
    for content in ["second", "third"]:
        playground.click("Add message")
        page.keyboard.type(content)
    playground.choose("Python")
    playground.choose("Ids")
    before = playground["main"].aria_snapshot()

    page.evaluate("window.isSamePage = true")
    page.get_by_role("link", name="OpenAPI").click()
    page.wait_for_url("**/openapi.json")
    page.go_back()
    playground.settle()
    assert page.evaluate("window.isSamePage") is None
    assert playground["#chat-pane"].is_visible()
    assert playground["main"].aria_snapshot() == before

    playground.choose("Text")
    playground.select("Model", "wordpiece")
    expect(playground["#text"]).to_have_value(TEXT)
    expect(playground["#examples"]).to_be_hidden()
    expect(playground.box("Add special tokens")).not_to_be_checked()


def test_a_reload_keeps_what_is_being_typed_but_not_the_key(visit, locked):
    playground = visit(locked.url, failures=["401"])
    playground.give_key(locked.key)
    playground.enter(TEXT)
    # The second time, the page has never come as far as to show the text.
    for _ in range(2):
        playground.page.reload()
        expect(playground["#key"]).to_be_focused()
    assert "s3cret" not in playground.page.evaluate("JSON.stringify(history.state)")
    playground.give_key(locked.key)
    assert playground.text_in_place() == TEXT
