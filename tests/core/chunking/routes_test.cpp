#include <catch2/catch.hpp>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "server/service/load_models.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

using Json = nlohmann::json;

struct ServedRoute {
  explicit ServedRoute(std::string route, const config::Settings& settings = test::test_settings())
      : path(std::move(route)), server(settings) {}

  void gives(const std::string& body, const std::string& expected) {
    INFO(body);
    CHECK(Json::parse(client.post(path, body).body) == Json::parse(expected));
  }

  void refuses(const std::string& body, const Json& param, const std::string& words) {
    INFO(body);
    const test::Answer answer = client.post(path, body);
    REQUIRE(answer.status == 400);
    const Json error = Json::parse(answer.body)["error"];
    CHECK(error["param"] == param);
    CHECK_THAT(error["message"].get<std::string>(), Catch::Contains(words));
  }

  std::string path;
  test::TestServer server;
  test::Client client{server.port()};
};

TEST_CASE("/count takes every shape of text that /tokenize does", "[count]") {
  ServedRoute count("/count");
  count.gives(R"({"text": "a bs"})", R"({"count": 5, "total": 5})");
  count.gives(R"({"text": "", "add_special_tokens": false})", R"({"count": 0, "total": 0})");
  count.gives(R"({"text": "a", "text_pair": "b c"})", R"({"count": 6, "total": 6})");
  count.gives(R"({"text": ["a", ["a", "b"], ""]})", R"({"count": [3, 5, 2], "total": 10})");
  count.gives(R"({"text": []})", R"({"count": [], "total": 0})");
  count.gives(R"({"text": ["a", "b"], "is_split_into_words": true})",
              R"({"count": 4, "total": 4})");
  count.gives(R"({"text": "[SEP]", "split_special_tokens": true, "padding": null})",
              R"({"count": 5, "total": 5})");
}

TEST_CASE("/count refuses the fields that cut, pad or return rows", "[count]") {
  ServedRoute count("/count");
  count.refuses(R"({"text": "a", "truncation": true})", "truncation", "not for /count");
  count.refuses(R"({"text": "a", "max_length": 3})", "max_length", "not for /count");
  count.refuses(R"({"text": "a", "return_tokens": true})", "return_tokens", "not for /count");
  count.refuses(R"({"text": "a", "return_tensors": "np"})", "return_tensors", "not for /count");
  count.refuses(R"({"txet": "a"})", "txet", R"(did you mean "text")");
  count.refuses(R"({"text": ["a", 1]})", "text[1]", "must be a string");
}

TEST_CASE("the operator's truncation and padding change no count and no chunk", "[count]") {
  config::Settings settings = test::test_settings();
  settings.models[0].source = TOKSERVE_TEST_DATA "/tokenizers/wordpiece";
  settings.models[0].request_defaults =
      R"({"truncation":true,"padding":"max_length","max_length":4})";
  service::Server server(settings);
  server.service().models.publish(service::load_models(settings));
  test::Client client(server.port());
  const std::string texts = R"({"text":["a","a a a a"]})";

  CHECK(Json::parse(client.post("/tokenize", texts).body)["input_ids"][1].size() == 4);
  CHECK(client.post("/count", texts).body == R"({"count":[3,6],"total":9})");
  CHECK(client.post("/chunk", texts).body ==
        R"({"chunks":[[{"text":"a","start":0,"end":1,"count":3}],)"
        R"([{"text":"a a a a","start":0,"end":7,"count":6}]]})");
}

TEST_CASE("/count takes a conversation, or a whole OpenAI chat request", "[count]") {
  service::Server server(test::test_settings());
  std::vector<std::unique_ptr<Model>> models;
  models.push_back(test::make_tiny_model(
      {}, R"({"chat_template": "[CLS]{% for m in messages %}{{ m.content }}[SEP]{% endfor %})"
          R"({% if tools %}c c {% endif %}{% if add_generation_prompt %}d{% endif %}"})"));
  server.service().models.publish(std::move(models));
  test::Client client(server.port());
  const auto total_for = [&](const std::string& fields) {
    return Json::parse(client.post("/count", '{' + fields + '}').body)["total"];
  };
  const std::string messages = R"([{"role": "user", "content": "a b"}])";

  CHECK(total_for(R"("conversation": )" + messages) == 4);
  CHECK(total_for(R"("add_generation_prompt": true, "conversation": )" + messages) == 5);
  CHECK(total_for(R"("temperature": 0.5, "max_tokens": 1, "messages": )" + messages) == 5);
  CHECK(total_for(R"("tools": [{"type": "function", "function": {"name": "f"}}], "messages": )" +
                  messages) == 7);
  CHECK(total_for(R"("text": "a")") == 3);
  CHECK(client.post("/count", R"({"text": "a", "messages": )" + messages + '}').status == 400);
}

TEST_CASE("/count is not bound by the limit on tokens in an answer", "[count]") {
  config::Settings settings = test::test_settings();
  settings.limits.max_output_tokens = 10;
  ServedRoute("/count", settings)
      .gives(test::long_body(500'000), R"({"count": 500002, "total": 500002})");
}

TEST_CASE("/chunk answers with each chunk's text, place and count", "[chunk]") {
  ServedRoute chunk("/chunk");
  chunk.gives(R"({"text": "😀 é! \"a\" b!\nc! d"})", R"({"chunks": [
      {"text": "😀 é! ", "start": 0, "end": 5, "count": 5},
      {"text": "\"a\" b!\n", "start": 5, "end": 12, "count": 7},
      {"text": "c! d", "start": 12, "end": 16, "count": 5}]})");
  chunk.gives(R"({"text": "😀! é! a!", "max_tokens": 5, "overlap_tokens": 2, "prefix": "d ",
      "add_special_tokens": false, "offset_unit": "utf16", "return_input_ids": true})",
              R"({"chunks": [
      {"text": "😀! é! ", "start": 0, "end": 7, "count": 5, "input_ids": [7, 11, 1, 9, 1]},
      {"text": "é! a!", "start": 4, "end": 9, "count": 5, "input_ids": [7, 9, 1, 4, 1]}]})");
  chunk.gives(R"({"text": " ", "add_special_tokens": false, "return_input_ids": true})",
              R"({"chunks": [{"text": " ", "start": 0, "end": 1, "count": 0, "input_ids": []}]})");
  chunk.gives(R"({"text": ""})", R"({"chunks": []})");
  chunk.gives(R"({"text": "a", "max_tokens": 18446744073709551615})",
              R"({"chunks": [{"text": "a", "start": 0, "end": 1, "count": 3}]})");
}

TEST_CASE("/chunk gives a list for each text of a batch", "[chunk]") {
  ServedRoute chunk("/chunk");
  chunk.gives(R"({"text": []})", R"({"chunks": []})");
  chunk.gives(R"({"text": [""]})", R"({"chunks": [[]]})");
  chunk.gives(R"({"text": ["a! b! c!", "", "é"], "max_tokens": 4, "max_chunks": 2,
      "offset_unit": "byte"})",
              R"({"chunks": [
      [{"text": "a! ", "start": 0, "end": 3, "count": 4},
       {"text": "b! ", "start": 3, "end": 6, "count": 4}],
      [],
      [{"text": "é", "start": 0, "end": 2, "count": 3}]]})");
}

TEST_CASE("/chunk gives headings for Markdown, and for no other format", "[chunk]") {
  ServedRoute chunk("/chunk");
  chunk.gives(R"({"text": ["# \"a\"\n## b\nc", "d"], "format": "markdown", "max_tokens": 20})",
              R"({"chunks": [
      [{"text": "# \"a\"\n## b\nc", "start": 0, "end": 12, "count": 10, "headings": ["\"a\"", "b"]}],
      [{"text": "d", "start": 0, "end": 1, "count": 3, "headings": []}]]})");
  chunk.gives(R"({"text": "# a", "format": "code"})",
              R"({"chunks": [{"text": "# a", "start": 0, "end": 3, "count": 4}]})");
  chunk.gives(R"({"text": "", "format": "markdown"})", R"({"chunks": []})");
  chunk.refuses(R"({"text": "a", "format": "md"})", "format", R"("text", "markdown" or "code")");
}

TEST_CASE("/chunk says why a request has no answer", "[chunk]") {
  ServedRoute chunk("/chunk");
  chunk.refuses("{}", "text", "required");
  chunk.refuses(R"({"text": 1})", "text", "a string or a list");
  chunk.refuses(R"({"text": ["a", ["b", "c"]]})", "text[1]", "must be a string");
  chunk.refuses(R"({"text": "a", "max_token": 5})", "max_token", R"(did you mean "max_tokens")");
  chunk.refuses(R"({"text": "a", "truncation": true})", "truncation", "unknown field");
  chunk.refuses(R"({"text": "a", "max_tokens": -1})", "max_tokens", "whole number");
  chunk.refuses(R"({"text": "a", "max_tokens": 0})", "max_tokens", "no room");
  chunk.refuses(R"({"text": "a", "max_tokens": 4, "prefix": "b c "})", "max_tokens", "take 4");
  chunk.refuses(R"({"text": "a", "overlap_tokens": 6})", "overlap_tokens", "less than the 6");
  chunk.refuses(R"({"text": "a", "max_chunks": 0})", "max_chunks", "1 or more");
  chunk.refuses(R"({"text": "a", "prefix": 1})", "prefix", "a string");
  chunk.refuses(R"({"text": "a", "add_prefix_space": true})", "add_prefix_space", "ByteLevel");
  CHECK(chunk.client.post("/chunk", R"({"text": "a", "model": "other"})").status == 404);
  CHECK(chunk.client.post("/chunk", R"({"text": "a", "overlap_tokens": 5})").status == 200);
}

TEST_CASE("a long answer of /chunk comes in parts, be it one chunk or many", "[chunk]") {
  const test::TestServer server;
  const auto answer_for = [&](std::size_t words, const std::string& fields) {
    test::Answer answer =
        server.post("/chunk", '{' + fields + ',' + test::long_body(words).substr(1));
    CHECK(answer.headers["Transfer-Encoding"] == "chunked");
    return answer.body;
  };
  const bool is_one_right =
      answer_for(800'000, R"("max_tokens":1000000000,"return_input_ids":true)") ==
      R"({"chunks":[{"text":")" + test::repeated("b ", 800'000) +
          R"(","start":0,"end":1600000,"count":800002,"input_ids":[2,)" +
          test::repeated("5,", 800'000) + "3]}]}";
  CHECK(is_one_right);

  std::string many = R"({"chunks":[)";
  for (std::size_t at = 0; at < 120'000; at += 2) {
    many += R"({"text":"b ","start":)" + std::to_string(at) + R"(,"end":)" +
            std::to_string(at + 2) + R"(,"count":3},)";
  }
  many.back() = ']';
  const bool are_many_right = answer_for(60'000, R"("max_tokens":3)") == many + '}';
  CHECK(are_many_right);
}

TEST_CASE("the chunks of a request count against the memory budget", "[chunk]") {
  config::Settings settings = test::test_settings();
  settings.limits.max_inflight_bytes = 2 * kMiB;
  test::TestServer server(settings);
  const std::string rest = test::long_body(120'000).substr(1);
  CHECK(server.post("/chunk", R"({"max_tokens":500,)" + rest).status == 200);
  CHECK(server.post("/chunk", R"({"max_tokens":3,)" + rest).status == 413);
  CHECK(test::eventually([&] { return server.service().budget.used() == 0; }));
}

}  // namespace
}  // namespace tokserve::core
