"""What is shown as cut is what the server leaves out."""

from playwright.sync_api import expect

TEXT = "one two three 世界 four five six seven"


def test_the_tokens_that_stay_are_the_servers(playground, served):
    playground.enter(TEXT)
    playground.fill("Max length", "7")
    for model in ["bytes", "wordpiece", "unigram", "unlimited"]:
        playground.select("Model", model)
        cut = len(served.ids(model=model, text=TEXT)) - 7
        for side, end in [("left", "start"), ("right", "end")]:
            playground.select("Cut from", side)
            kept = served.ids(model=model, text=TEXT, max_length=7, truncation_side=side)
            assert playground.ids(":not(.cut)") == kept
            expect(playground["#verdict"]).to_have_text(
                f"Over the max length of 7: truncation would cut {cut} tokens from the {end}."
            )


def test_the_models_limit_holds_until_a_length_is_typed(playground):
    playground.select("Model", "wordpiece")
    expect(playground["#model-facts"]).to_contain_text("limit of 512 tokens")
    playground.enter("a " * 510)
    expect(playground["#verdict"]).to_have_text("Fits the model’s limit of 512, with 0 to spare.")
    playground.enter("a " * 510 + "b")
    assert playground.cells(".cut") == ["b"]

    playground.enter("a " * 1500)
    playground.fill("Max length", "1,400")
    playground.click("Show the cut")
    expect(playground.tooltip).to_contain_text("Token 1,400 of 1,502")
    expect(playground["#tokens > .cut"].first).to_be_in_viewport()

    playground.fill("Max length", "")
    playground.select("Model", "unlimited")
    expect(playground["#verdict"]).to_contain_text("This model has no limit")
    assert playground.cells(".cut") == []


def test_a_bad_length_is_explained_and_the_tokens_remain(visit, served):
    playground = visit(served.url, failures=["400"])
    playground.select("Model", "wordpiece")
    playground.enter(TEXT)
    refusal = served.tokenize(model="wordpiece", text=TEXT, max_length=1)["error"]["message"]
    bad = dict.fromkeys(["0", "-3", "2.5", "1,5", "many"], "must be a whole number")
    for typed, why in {**bad, "1": refusal}.items():
        playground.fill("Max length", typed)
        expect(playground["#verdict"]).to_contain_text(why)
        expect(playground["#max-length"]).to_have_attribute("aria-invalid", "true")
        assert playground.text_in_place() == TEXT
        assert playground.cells(".cut") == []


def test_the_operators_defaults_set_the_limit_but_hide_no_token(playground, served):
    playground.enter(TEXT)
    playground.select("Model", "preset")
    assert playground.text_in_place() == TEXT
    assert playground.ids() == served.ids(model="wordpiece", text=TEXT)
    assert playground.ids(":not(.cut)") == served.ids(model="preset", text=TEXT)[0]
