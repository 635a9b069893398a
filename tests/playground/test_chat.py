"""Messages, and the prompt that a model's template makes of them."""

import pytest
from playwright.sync_api import expect


def test_the_prompt_and_its_tokens_follow_the_messages(playground, served):
    playground.choose("Chat")
    playground.click("Remove message 1")
    expect(playground.page.get_by_label("Content of message 1")).to_be_focused()
    expect(playground.page.get_by_label("Remove message 1")).to_be_disabled()
    playground.fill("Content of message 1", "Hi 🦜")
    playground.click("Add message")
    playground.page.keyboard.type("Yes?")
    playground.settle()

    prompt = "user: Hi 🦜</s>\r\nassistant: Yes?</s>\r\n"
    assert playground.text_in_place() == prompt + "assistant:"
    playground.page.get_by_label("Add generation prompt").uncheck()
    playground.settle()
    assert playground.text_in_place() == prompt
    assert playground.ids() == served.ids(text=prompt, add_special_tokens=False)


def test_a_model_without_a_template_says_so(playground):
    playground.choose("Chat")
    playground.select("Model", "wordpiece")
    expect(playground["#no-result"]).to_contain_text("wordpiece has no usable chat template")
    expect(playground["#tokens"]).to_be_hidden()
    playground.select("Model", "bytes")
    expect(playground["#tokens"]).to_contain_text("Why is the sky blue?")
    expect(playground["#no-result"]).to_be_empty()


def test_a_templates_refusal_is_shown_as_text(visit, served):
    playground = visit(served.url, failures=["400"])
    playground.choose("Chat")
    playground.select("Role of message 1", "tool")
    expect(playground["#no-result"]).to_contain_text("<img src=x> takes no tools")
    expect(playground["#tokens"]).to_be_hidden()


@pytest.mark.parametrize("removed", [1, 4])
def test_a_double_click_removes_one_message_and_hits_nothing_else(playground, removed):
    playground.choose("Chat")
    for content in ["third", "fourth"]:
        playground.click("Add message")
        playground.page.keyboard.type(content)
    messages = playground.messages()
    playground.page.get_by_label(f"Remove message {removed}").dblclick()
    del messages[removed - 1]
    assert playground.messages() == messages
    expect(playground["#messages textarea:focus"]).to_have_count(1)
    playground.click("Remove message 1")
    assert playground.messages() == messages[1:]
