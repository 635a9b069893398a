#include <catch2/catch.hpp>
#include <string>

#include "base/errors.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::chat {
namespace {

using Catch::Contains;

constexpr const char* kTurnsTemplate =
    "{% for m in messages %}{{ cls_token }}{{ m.content }} {% endfor %}"
    "{{ 'd' if add_generation_prompt }}";

config::Settings settings_with_template(const std::string& source) {
  config::Settings settings = test::test_settings();
  settings.models.front().chat_template = source;
  return settings;
}

// A body with one message, and these further members.
std::string chat_body(const std::string& more = "", const std::string& content = "a") {
  return R"({"return_token_type_ids": false, "return_attention_mask": false,
             "conversation": [{"role": "user", "content": ")" +
         content + R"("}])" + (more.empty() ? "" : ", ") + more + "}";
}

TEST_CASE("a conversation is encoded without further special tokens", "[conversation]") {
  const test::TestServer server(settings_with_template(kTurnsTemplate));
  test::Client client(server.port());
  const auto answer = [&](const std::string& more) {
    return client.post("/tokenize", chat_body(more)).body;
  };
  CHECK(answer(R"("add_generation_prompt": true, "return_text": true)") ==
        R"({"input_ids":[2,4,7],"text":"[CLS]a d"})");
  CHECK(client.post("/tokenize", test::kSmallBody).body == test::kSmallAnswer);
  CHECK(answer(R"("tools": null)") == R"({"input_ids":[2,4]})");
  CHECK(answer(R"("add_special_tokens": true)") == R"({"input_ids":[2,2,4,3]})");
  CHECK(answer(R"("max_length": 1, "return_offsets_mapping": true)") ==
        R"({"input_ids":[2],"offset_mapping":[[0,5]]})");
  CHECK(answer(R"("continue_final_message": "content", "return_text": true)") ==
        R"({"input_ids":[2,4],"text":"[CLS]a"})");
}

TEST_CASE("an answer has the assistant's mask and the labels", "[conversation][labels]") {
  const test::TestServer server(settings_with_template(
      "{% for m in messages %}{{ 'c' if m.role == 'user' else 'd' }} {{ m.content }}[SEP]"
      "{% endfor %}{{ 'd' if add_generation_prompt }}"));
  const auto answer = [&](const std::string& more, const std::string& text = "b") {
    return server
        .post("/tokenize", R"({"return_token_type_ids": false, "return_attention_mask": false,
          "return_assistant_tokens_mask": true, "return_labels": true, "conversation": [
          {"role": "user", "content": "a"}, {"role": "assistant", "content": ")" +
                               text + "\"}]" + more + "}")
        .body;
  };
  CHECK(answer(R"(, "add_generation_prompt": true)") ==
        R"({"input_ids":[6,4,3,7,5,3,7],"assistant_masks":[0,0,0,0,1,1,0],)"
        R"("labels":[-100,-100,-100,-100,5,3,-100]})");
  CHECK(answer(R"(, "add_special_tokens": true, "max_length": 5, "truncation_side": "left",
                    "return_offsets_mapping": true)") ==
        R"({"input_ids":[2,7,5,3,3],"assistant_masks":[0,0,1,1,0],"labels":[-100,-100,5,3,-100],)"
        R"("offset_mapping":[[0,0],[8,9],[10,11],[11,16],[0,0]]})");
  CHECK(answer(R"(, "max_length": 4, "truncation": true, "padding": "max_length",
                    "return_overflowing_tokens": true)") ==
        R"({"input_ids":[[6,4,3,7],[5,3,0,0]],"assistant_masks":[[0,0,0,0],[1,1,0,0]],)"
        R"("labels":[[-100,-100,-100,-100],[5,3,-100,-100]],"overflow_to_sample_mapping":[0,0]})");

  // It is long enough for the history cache, and for an answer that is written in steps.
  const std::string text = test::repeated("b ", 40'000);
  const std::string first = answer("", text);
  CHECK(first.ends_with("-100," + test::repeated("5,", 40'000) + "3]}"));
  CHECK(bool(answer("", text) == first));

  for (const std::string name : {"return_assistant_tokens_mask", "return_labels"}) {
    const test::Answer refusal =
        server.post("/tokenize", R"({"text": "a", ")" + name + "\": true}");
    CHECK(refusal.status == 400);
    CHECK_THAT(refusal.body, Contains(name + " needs a conversation"));
  }
}

TEST_CASE("a request's values reach the template as Python would read them", "[conversation]") {
  const test::TestServer server(
      settings_with_template("{{ v }} {{ tools }} {{ documents }} {{ pad_token }}"));
  const std::string key = test::repeated("k", 600);
  CHECK_THAT(
      server
          .post("/tokenize", chat_body(R"("return_text": true, "tools": [], "documents": [{}],
      "chat_template_kwargs": {"v": {"z": 0, ")" +
                                       key + R"(": null, "z": [-1, 1.0, 18446744073709551615]}})"))
          .body,
      Contains("{'z': [-1, 1.0, 18446744073709551615], '" + key + "': None} [] [{}] [PAD]"));
}

TEST_CASE("a long prompt is returned whole, however its answer is cut up", "[conversation]") {
  const test::TestServer server(settings_with_template("{{ messages[0].content * 1200000 }}"));
  const test::Answer answer = server.post("/tokenize", chat_body(R"("return_text": true)", "é "));
  const std::string expected = R"({"input_ids":[)" + test::repeated("9,", 1'199'999) +
                               R"(9],"text":")" + test::repeated("é ", 1'200'000) + "\"}";
  CHECK((answer.body == expected));
}

TEST_CASE("a bad conversation is refused, with the field at fault", "[conversation]") {
  const test::TestServer server(settings_with_template(kTurnsTemplate));
  const auto refuses = [&](const std::string& body, const std::string& param) {
    INFO(body);
    const test::Answer answer = server.post("/tokenize", body);
    CHECK(answer.status == 400);
    CHECK_THAT(answer.body, Contains(R"("param":")" + param + '"'));
  };
  refuses(R"({"conversation": []})", "conversation");
  refuses(R"({"conversation": "a"})", "conversation");
  refuses(R"({"conversation": [{}, []]})", "conversation[1]");
  refuses(R"({"text": "a", "tools": []})", "tools");
  refuses(chat_body(R"("text_pair": "a")"), "text_pair");
  refuses(chat_body(R"("is_split_into_words": true)"), "is_split_into_words");
  refuses(chat_body(R"("documents": [1])"), "documents[0]");
  refuses(chat_body(R"("add_generation_prompt": 1)"), "add_generation_prompt");
  refuses(chat_body(R"("continue_final_message": 1)"), "continue_final_message");
  refuses(chat_body(R"("chat_template_kwargs": [])"), "chat_template_kwargs");
  refuses(chat_body(R"("chat_template_kwargs": {"messages": []})"), "chat_template_kwargs");
  refuses(chat_body(R"("chat_template_kwargs": {"max_length": 1})"), "chat_template_kwargs");
  refuses(chat_body(R"("chat_template": "{{ 1 }}")"), "chat_template");
}

TEST_CASE("a template that fails is a 400, and plain text still works", "[conversation]") {
  const auto [source, words, is_usable] = GENERATE(table<std::string, std::string, bool>({
      {"", "the model has no chat template", false},
      {"\n{% endif %}", "line 2: the tag 'endif'", false},
      {"{{ raise_exception('No ' ~ messages[0].role) }}", "line 1: No user", true},
  }));
  const test::TestServer server(settings_with_template(source));
  const test::Answer answer = server.post("/tokenize", chat_body());
  CHECK(answer.status == 400);
  CHECK_THAT(answer.body, Contains(words));
  CHECK(server.post("/tokenize", test::kSmallBody).body == test::kSmallAnswer);
  CHECK_THAT(
      server.get("/models/tiny").body,
      Contains(std::string(R"("chat_templates":{"default":)") + (is_usable ? "true" : "false")));
}

TEST_CASE("a render's memory is charged to its request", "[conversation]") {
  config::Settings settings = settings_with_template("{% set l = [0] * n %}a");
  settings.limits.max_inflight_bytes = 8 * kMiB;
  const test::TestServer server(settings);
  CHECK(server.post("/tokenize", chat_body(R"("chat_template_kwargs": {"n": 1000000})")).status ==
        413);
  CHECK(server.post("/tokenize", chat_body(R"("chat_template_kwargs": {"n": 1000})")).status ==
        200);
}

TEST_CASE("the chat_template setting may name a file, which must be there", "[conversation]") {
  test::TempFolder folder;
  config::ModelSettings settings;
  settings.chat_template = folder.write("own.jinja", "{{ 1 +");
  CHECK_THAT(test::make_tiny_model(settings)->warnings().back(),
             Contains("own.jinja") && Contains("line 1"));
  settings.chat_template = folder.path();
  CHECK_THROWS_AS(test::make_tiny_model(settings), LoadError);
}

TEST_CASE("a template may name the tokens that are a model's own", "[conversation]") {
  const auto model =
      test::make_tiny_model({}, R"({"add_bos_token": true, "image_token": {"content": "a"},
      "extra_special_tokens": {"audio_token": "b"}, "chat_template": "x"})");
  std::string all;
  for (const auto& [role, content] : model->chat().tokens())
    all.append(role).append("=" + content + " ");
  CHECK(all == "pad_token=[PAD] audio_token=b image_token=a ");
}

}  // namespace
}  // namespace tokserve::chat
