"""Keys, proxies, and servers that are slow, loading or gone."""

import pytest
from driver import PHONE
from playwright.sync_api import expect


def test_a_key_is_asked_for_and_kept_nowhere(visit, locked):
    playground = visit(locked.url, failures=["401"])
    expect(playground["#key"]).to_be_focused()
    expect(playground["#key-note"]).to_be_empty()
    playground.give_key("wrong ключ")
    expect(playground["#key-note"]).to_have_text("The server refused that key.")

    playground.page.keyboard.type(f" {locked.key} \n")
    expect(playground["#tokens"]).to_be_visible()
    expect(playground["#key-form"]).to_be_hidden()
    expect(playground["#model"]).to_be_focused()
    assert playground.page.url == locked.url
    assert playground.page.context.storage_state() == {"cookies": [], "origins": []}


@pytest.mark.parametrize("field", ["#text", "#max-length"])
def test_a_key_that_stops_working_is_asked_for_while_the_typing_goes_on(visit, locked, field):
    playground = visit(locked.url, failures=["401"], **PHONE)
    keyboard = playground.page.keyboard
    playground.give_key(locked.key)
    playground.select("Model", "unigram")
    playground.enter("my text")
    before = playground[field].input_value()
    playground.page.route("**", lambda route: route.fulfill(status=401))
    playground[field].focus()
    for key in "123":
        keyboard.press(key)
        playground.settle()
    assert playground[field].input_value() == before + "123"
    assert playground["#key"].input_value() == ""
    expect(playground["#problem"]).to_be_in_viewport(ratio=1)

    playground.page.unroute("**")
    playground.click("Enter key")
    keyboard.type(f"{locked.key}\n")
    expect(playground[field]).to_be_focused()
    playground.settle()
    expect(playground["#problem"]).to_be_hidden()
    assert playground.ids() == locked.ids(model="unigram", text=playground["#text"].input_value())


def test_a_late_refusal_does_not_select_a_key_that_is_half_typed(visit, locked):
    playground = visit(locked.url, failures=["401"])
    playground.settle()
    held = []
    playground.page.route("**/models", lambda route: held.append(route), times=1)
    with playground.page.expect_request("**/models"):
        playground.page.keyboard.type("wrong\n")
    playground["#key"].fill("s3c")
    held[0].fallback()
    playground.settle()
    playground.page.keyboard.type("ret")
    assert playground["#key"].input_value() == "s3cret"


@pytest.mark.parametrize("route", ["models", "tokenize"])
def test_a_server_that_hangs_is_reported_until_it_answers(visit, served, route):
    held = []

    def hang(page):
        page.route(f"**/{route}", lambda route: held.append(route), times=1)

    playground = visit(served.url, before=hang)
    expect(playground["#problem"]).to_contain_text("The server is not answering")
    expect(playground["#problem"]).to_be_in_viewport(ratio=1)
    held[0].fallback()
    expect(playground["#tokens"]).to_be_visible()
    expect(playground["#problem"]).to_be_hidden()


def test_typing_does_not_put_off_the_report_of_a_hang(playground):
    playground.page.clock.install()
    playground.page.evaluate(
        "() => { window.answering = fetch; fetch = () => new Promise(() => {}); }"
    )
    for key in "abcdef":
        playground["#text"].press(key)
        playground.page.clock.run_for(1000)
    assert playground["#problem"].is_visible()
    playground.page.evaluate("() => { fetch = answering; }")
    playground.click("Try again")
    assert "abcdef" in playground.text_in_place()


@pytest.mark.parametrize(
    ("notice", "fail"),
    [
        ("#problem", lambda route: route.abort()),
        ("#waiting", lambda route: route.fulfill(status=503)),
    ],
    ids=["stopped", "not ready"],
)
def test_a_phone_that_is_scrolled_down_shows_a_failure(visit, served, notice, fail):
    playground = visit(served.url, failures=["net::ERR_FAILED", "503"], **PHONE)
    playground.settle()
    playground.page.route("**", fail)
    playground["#max-length"].focus()
    playground.page.keyboard.type("5")
    expect(playground[notice]).not_to_be_empty()
    expect(playground["#max-length"]).to_be_focused()
    expect(playground["header"]).not_to_be_in_viewport()
    expect(playground[notice]).to_be_in_viewport(ratio=1)


def test_a_loading_server_is_waited_for(visit, served):
    loading = {"error": {"message": "the models are still loading"}}

    def refuse(page):
        page.route("**/models", lambda route: route.fulfill(status=503, json=loading))

    playground = visit(served.url, failures=["503"], before=refuse)
    expect(playground["#waiting"]).to_contain_text("the models are still loading")
    playground.page.unroute("**/models")
    expect(playground["#tokens"]).to_be_visible()
    expect(playground["#waiting"]).to_be_empty()


def test_a_failure_is_shown_in_place_of_old_tokens_and_can_be_retried(visit, served):
    playground = visit(served.url, failures=["net::ERR_FAILED", "502", "404"])
    gone = {"error": {"message": "no model <i>x</i>"}}
    failures = {
        "The server cannot be reached.": lambda route: route.abort(),
        "(HTTP 502)": lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"),
        "(HTTP 200)": lambda route: route.fulfill(body="<h1>Please sign in</h1>"),
        "no model <i>x</i>": lambda route: route.fulfill(status=404, json=gone),
    }
    playground.settle()
    for message, fail in failures.items():
        playground.page.route("**/tokenize", fail, times=1)
        playground.enter(message)
        expect(playground["#problem"]).to_contain_text(message)
        expect(playground["#tokens"]).to_be_hidden()
        playground.click("Try again")
        expect(playground["#problem"]).to_be_hidden()
        assert playground.text_in_place() == message


def test_a_late_answer_does_not_overwrite_a_newer_one(playground):
    # This answer has left the network already, so aborting its request cannot stop it.
    playground.page.evaluate("""() => {
        const json = Response.prototype.json;
        window.held = new Promise((hold) => {
            Response.prototype.json = async function () {
                Response.prototype.json = json;
                const answer = await json.call(this);
                await new Promise((release) => hold(release));
                return answer;
            };
        });
    }""")
    playground["#text"].fill("the older text")
    playground.page.evaluate("async () => { await held; }")
    playground.enter("newer")
    playground.page.evaluate("async () => { (await held)(); await new Promise(setTimeout); }")
    assert playground.text_in_place() == "newer"


def test_the_page_works_behind_a_path_prefix(visit, served):
    url = f"{served.url}team's/tokens/"

    def strip_prefix(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(url, served.url)))

    playground = visit(url, before=lambda page: page.route("**", strip_prefix))
    playground.enter("behind a proxy")
    assert playground.text_in_place() == "behind a proxy"
    expect(playground["#snippet"]).to_contain_text(f"'{served.url}team'\\''s/tokens/tokenize'")
    assert playground["a"].evaluate("link => link.href") == f"{url}openapi.json"
