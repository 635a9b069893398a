#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using Json = nlohmann::json;

config::Settings with_second_model(const std::string& name) {
  config::Settings settings = test_settings();
  config::ModelSettings& second = settings.models.emplace_back();
  second.name = name;
  second.model_max_length = 3;
  second.pool_size = 5;
  return settings;
}

TEST_CASE("ids decode to a text, and a batch to a list", "[detokenize]") {
  const TestServer server;
  const auto decode = [&](const std::string& body) {
    return server.post("/detokenize", body).body;
  };
  CHECK(decode(R"({"input_ids": [2, 5, 8, 10, 3]})") == R"({"text":"[CLS] bs \" [SEP]"})");
  CHECK(decode(R"({"input_ids": [2, 9, 3], "skip_special_tokens": true})") == R"({"text":"é"})");
  CHECK(decode(R"({"input_ids": []})") == R"({"text":""})");
  CHECK(decode(R"({"input_ids": [[4], [], [5, 6]]})") == R"({"text":["a","","b c"]})");

  constexpr std::size_t kMany = 300'000;  // Enough for an answer in parts.
  CHECK(bool(decode(R"({"input_ids": [[4], [)" + repeated("0,0,", kMany) + "5]]}") ==
             R"({"text":["a",")" + repeated("[PAD] [PAD] ", kMany) + R"(b"]})"));
}

TEST_CASE("the token of every id comes with the text, if asked for", "[detokenize]") {
  const TestServer server;
  const auto decode = [&](const std::string& rest) {
    return server.post("/detokenize", R"({"return_tokens": true, "input_ids": )" + rest).body;
  };
  CHECK(decode(R"([2, 10], "skip_special_tokens": true})") ==
        R"({"tokens":["[CLS]","\""],"text":"\""})");
  CHECK(decode("[]}") == R"({"tokens":[],"text":""})");
  CHECK(decode("[[5, 8], [], [4]]}") ==
        R"({"tokens":[["b","##s"],[],["a"]],"text":["bs","","a"]})");

  constexpr std::size_t kMany = 400'000;  // Enough for an answer in parts.
  CHECK(bool(decode("[" + repeated("0,", kMany) + R"(5], "skip_special_tokens": true})") ==
             R"({"tokens":[)" + repeated(R"("[PAD]",)", kMany) + R"("b"],"text":"b"})"));
}

TEST_CASE("an id that cannot be decoded is refused by its place", "[detokenize]") {
  const TestServer server;
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"{}", "input_ids is required"},
      {R"({"input_ids": 4})", "input_ids must be a list"},
      {R"({"input_ids": [4, 12]})", "input_ids[1] must be an id of the model's vocabulary, not 12"},
      {R"({"input_ids": [4294967300]})", "not 4294967300"},
      {R"({"input_ids": [[4], [-1]]})", "input_ids[1][0] must be"},
      {R"({"input_ids": [[4], 5]})", "input_ids[1] must be a list"},
      {R"({"input_id": [4]})", "did you mean"},
  }));
  const Answer answer = server.post("/detokenize", body);
  CHECK(answer.status == 400);
  CHECK_THAT(answer.body, Contains(message));
}

TEST_CASE("a stream goes on from the state of its last answer", "[detokenize]") {
  const TestServer server;
  const auto step = [&](const Json& body) {
    return Json::parse(server.post("/detokenize/stream", body.dump()).body);
  };
  Json answer = step({{"prompt_ids", {2, 4}}, {"input_ids", Json::array({5})}});
  std::string text = answer["text"];
  CHECK(text == " b");
  for (int i = 0; i < 40; ++i) {
    answer = step({{"state", answer["state"]}, {"input_ids", {8, 9}}, {"flush", i == 39}});
    text += answer["text"].get<std::string>();
    CHECK(answer["state"]["ids"].size() < 16);
  }
  CHECK(text == " b" + repeated("s é", 40));
  CHECK(answer["state"] == Json::parse(R"({"ids": [], "given_bytes": 0})"));
  CHECK(step({{"input_ids", {2, 4, 3}}, {"skip_special_tokens", true}})["text"] == "a");
}

TEST_CASE("any strings decode as tokens would", "[detokenize]") {
  const TestServer server;
  CHECK(server.post("/detokenize/tokens", R"({"tokens": ["a", "##\"", "new"]})").body ==
        R"({"text":"a\" new"})");
  CHECK(server.post("/detokenize/tokens", R"({"tokens": []})").body == R"({"text":""})");
}

TEST_CASE("a bad step of a stream, or a bad token, is named", "[detokenize]") {
  const TestServer server;
  const auto [route, body, message] = GENERATE(table<std::string, std::string, std::string>({
      {"stream", R"({"input_ids": [[4]]})", "input_ids[0] must be an id"},
      {"stream", R"({"input_ids": [], "prompt_ids": [4, 99]})", "prompt_ids[1] must be an id"},
      {"stream", R"({"input_ids": [], "state": {"ids": [99]}})", "ids[0] must be an id"},
      {"stream", R"({"input_ids": [], "state": {"ids": [], "given_bytes": -1}})", "given_bytes"},
      {"stream", R"({"input_ids": [], "state": 1})", "state must be"},
      {"stream", R"({"flush": true})", "input_ids is required"},
      {"tokens", R"({"tokens": ["a", 4]})", "tokens[1] must be a string"},
      {"tokens", R"({"tokens": "a"})", "tokens must be a list"},
      {"tokens", "{}", "tokens is required"},
  }));
  const Answer answer = server.post("/detokenize/" + route, body);
  CHECK(answer.status == 400);
  CHECK_THAT(answer.body, Contains(message));
}

TEST_CASE("a request picks its model by name, and the first is the default", "[models]") {
  const TestServer server(with_second_model("org/short"));
  const std::string request = R"({"text": "a b", "truncation": true, "model": )";
  CHECK_THAT(server.post("/tokenize", request + "null}").body, Contains("[2,4,5,3]"));
  CHECK_THAT(server.post("/tokenize", request + R"("org/short"})").body, Contains("[2,4,3]"));

  const Answer unknown = server.post("/tokenize", request + R"("absent"})");
  CHECK(unknown.status == 404);
  CHECK_THAT(unknown.body, Contains("tiny, org/short") && Contains(R"("param":"model")"));
}

TEST_CASE("/models describes every model", "[models]") {
  const TestServer server(with_second_model("org/short"));
  Json models = Json::parse(server.get("/models").body)["models"];
  REQUIRE(models.size() == 2);
  CHECK(Json::parse(server.get("/models/org/short").body) == models[1]);
  CHECK(Json::parse(server.get("/models/org%2Fshort?x=1").body) == models[1]);
  CHECK(server.get("/models/org%2").status == 404);

  CHECK_THAT(models[1]["hash"].get<std::string>(), Catch::Matches("sha256:[0-9a-f]{64}"));
  CHECK(make_tiny_model()->hash() != make_tiny_model({}, "{}")->hash());
  CHECK(models[1]["named_tokens"]["cls_token"] == Json::parse(R"({"content":"[CLS]","id":2})"));
  models[1].erase("attributes");
  models[1].erase("hash");
  models[1].erase("named_tokens");
  CHECK(models[1] == Json::parse(R"({
    "name": "org/short", "aliases": [], "source": "memory", "revision": null, "family": "WordPiece",
    "vocabulary_size": 12, "model_max_length": 3, "pool_size": 5, "warnings": [],
    "chat_templates": {"default": false, "tool_use": false}, "control_token_ids": [0, 1, 2, 3],
    "defaults": {"add_special_tokens": true, "split_special_tokens": false, "pad_token": "[PAD]",
                 "truncation_side": "right", "padding_side": "right",
                 "return_attention_mask": true, "return_token_type_ids": true},
    "special_tokens": [{"content": "[PAD]", "id": 0}, {"content": "[UNK]", "id": 1},
                       {"content": "[CLS]", "id": 2}, {"content": "[SEP]", "id": 3}]})"));
}

TEST_CASE("/models gives the tokens that only the class lists", "[models]") {
  const auto model = make_tiny_model({}, R"({"tokenizer_class": "XLNetTokenizer"})");
  CHECK(model->tokenizer().config().extra_special_tokens ==
        std::vector<std::string>{"<eop>", "<eod>"});

  const TestServer server;
  const Json attributes = Json::parse(server.get("/models/tiny").body)["attributes"];
  CHECK(attributes["vocab_size"] == 12);
  CHECK(attributes["special_tokens_map"]["cls_token"] == Json{{"content", "[CLS]"}, {"id", 2}});
}

TEST_CASE("/vocabulary gives the id of every token", "[models]") {
  const TestServer server(with_second_model("org/short"));
  const Answer answer = server.get("/vocabulary?model=org%2Fshort");
  const Json vocabulary = Json::parse(answer.body);
  CHECK(vocabulary["tokens"] == Json::parse(tiny_tokenizer_json())["model"]["vocab"]);
  CHECK(vocabulary["added_tokens"] == Json{{"[PAD]", 0}, {"[UNK]", 1}, {"[CLS]", 2}, {"[SEP]", 3}});
  CHECK(server.get("/vocabulary").body == answer.body);
  CHECK(server.get("/vocabulary?model=absent").status == 404);
}

TEST_CASE("a count, chunks and the vocabulary name the model's hash", "[models]") {
  const TestServer server;
  const std::string hash = Json::parse(server.get("/models/tiny").body)["hash"];
  CHECK(server.get("/vocabulary").headers["X-Model-Hash"] == hash);
  CHECK(server.post("/count", R"({"text": "a"})").headers["X-Model-Hash"] == hash);
  CHECK(server.post("/chunk", R"({"text": "a", "max_tokens": 8})").headers["X-Model-Hash"] == hash);
}

TEST_CASE("an unknown route or method is refused, and the connection goes on", "[routes]") {
  const TestServer server;
  Client client(server.port());
  CHECK(client.post("/absent", long_body(50'000)).status == 404);
  Answer wrong_method = client.get("/tokenize");
  CHECK(wrong_method.status == 405);
  CHECK(wrong_method.headers["Allow"] == "POST");
  CHECK(client.post("/health", "{}").headers["Allow"] == "GET, HEAD");
  CHECK(client.get("http://test/health?verbose").status == 200);
}

TEST_CASE("the API key guards all but the probes", "[routes]") {
  config::Settings settings = test_settings();
  settings.api_key = "secret";
  const TestServer server(settings);
  Client client(server.port());
  CHECK(client.get("/health").status == 200);
  CHECK(client.get("/ready").status == 200);
  CHECK(client.get("/metrics").status == 401);
  CHECK(client.get("/models").headers["WWW-Authenticate"] == "Bearer");

  const auto status_with = [&](const std::string& value) {
    return client.post("/tokenize", kSmallBody, "authorization: " + value + "\r\n").status;
  };
  for (const char* wrong : {"", "Bearer", "secret", "Basic secret", "Bearer secre", "Bearer secreT",
                            "Bearer secrets"}) {
    CHECK(status_with(wrong) == 401);
  }
  CHECK(status_with("Bearer secret") == 200);
  CHECK(status_with("bearer  secret") == 200);

  for (const std::string wrong : {"", "secre", "Bearer secret"}) {
    CHECK(client.get("/models", "x-api-key: " + wrong + "\r\n").status == 401);
  }
  CHECK(client.get("/models", "X-Api-Key: secret\r\n").status == 200);
  CHECK(status_with("Bearer other\r\nx-api-key: secret") == 200);
  CHECK(status_with("Bearer secret\r\nx-api-key: other") == 200);
}

TEST_CASE("a request id is echoed if it is safe, and made if not", "[routes]") {
  const TestServer server;
  Client client(server.port());
  const auto id_for = [&](const std::string& given) {
    return client.get("/health", "x-request-id: " + given + "\r\n").headers["X-Request-Id"];
  };
  CHECK(id_for("trace-17") == "trace-17");
  for (const std::string& unsafe : {std::string("a b"), std::string("é"), repeated("x", 129)}) {
    CHECK_THAT(id_for(unsafe), Catch::Matches("[0-9a-f]+"));
  }
  CHECK(id_for("") != id_for(""));
}

TEST_CASE("/metrics counts requests and tokens under labels that clients cannot pick",
          "[metrics]") {
  const TestServer server(with_second_model("a\"b"));
  Client client(server.port());
  client.post("/tokenize", R"({"text": ["a a a", "a"], "max_length": 4})");
  client.post("/tokenize", long_body(100'000));
  client.post("/tokenize", R"({"text": "a", "model": "chosen-by-client"})");
  client.get("/chosen-by-client");

  CHECK(server.metric(R"(tokserve_requests_total{route="/tokenize",status="200"})") == 2);
  CHECK(server.metric(R"(tokserve_requests_total{route="/tokenize",status="404"})") == 1);
  CHECK(server.metric(R"(tokserve_requests_total{route="other",status="404"})") == 1);
  CHECK(server.metric(R"(tokserve_request_duration_seconds_bucket{route="/tokenize",le="+Inf"})") ==
        3);
  CHECK(server.metric("tokserve_queue_wait_seconds_count") >= 1);
  CHECK(server.metric(R"(tokserve_tokens_total{model="tiny"})") == 4 + 3 + 100'002);
  CHECK(server.metric(R"(tokserve_text_bytes_total{model="tiny"})") == 5 + 1 + 200'000);
  CHECK(server.metric(R"(tokserve_truncated_texts_total{model="tiny"})") == 1);
  CHECK(server.metric(R"(tokserve_pool_size{model="a\"b"})") == 5);
  CHECK(server.metric("tokserve_cache_hits_total") > 0);
  CHECK(server.metric("tokserve_resident_memory_bytes") > 0);
  CHECK_THAT(server.get("/metrics").body, !Contains("chosen-by-client"));
}

}  // namespace
}  // namespace tokserve::test
