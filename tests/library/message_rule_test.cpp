#include <catch2/catch.hpp>
#include <cstddef>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "library/include/tokserve/tokenizer.hpp"
#include "tests/cli/program.hpp"
#include "tests/serving_support/client.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using RuleJson = nlohmann::ordered_json;

constexpr const char* kSmallRanks = TOKSERVE_TEST_DATA "/ranks/small.tiktoken";
constexpr const char* kHello = R"([{"role": "user", "content": "the dog"}])";

// The small rank file as one of OpenAI's encodings. The server loads it from the compiled cache.
struct OpenAiEncoding {
  [[nodiscard]] std::size_t count(const std::string& route, const std::string& body) {
    const Answer answer = client.post(route, body);
    CAPTURE(answer.body);
    REQUIRE(answer.status == 200);
    return RuleJson::parse(answer.body)[route == "/count" ? "count" : "input_tokens"];
  }
  [[nodiscard]] std::size_t tokens(const std::string& text) const { return tokenizer.count(text); }

  TempFolder cache;
  std::string encoding = GENERATE("cl100k_base", "o200k_base");
  Tokenizer tokenizer =
      Tokenizer::from_source(kSmallRanks, {.cache_dir = cache.path(), .encoding = encoding});
  Program server{{"serve", "--port=0", "--model", kSmallRanks, "--rank-encoding", encoding,
                  "--cache-dir", cache.path()}};
  Client client{server.wait_until_ready()};
};

TEST_CASE_METHOD(OpenAiEncoding, "messages and tools are counted by OpenAI's rule", "[rule]") {
  CHECK_THAT(server.output(), Contains("from=compiled_cache"));
  std::ifstream lines(TOKSERVE_TEST_DATA "/expected/message_counts.jsonl");
  std::size_t cases = 0;
  for (std::string line; std::getline(lines, line);) {
    const RuleJson given = RuleJson::parse(line);
    if (given["encoding"] != encoding) continue;
    CAPTURE(line);
    ++cases;
    const RuleJson& messages = given["messages"];
    const RuleJson& tools = given["tools"];
    const std::size_t expected = given["count"];
    CHECK(count("/count", RuleJson{{"messages", messages}, {"tools", tools}}.dump()) == expected);
    CHECK(count("/count", RuleJson{{"conversation", messages}, {"tools", tools}}.dump()) ==
          expected);
    CHECK(tokenizer.count_chat({.messages_json = messages.dump(), .tools_json = tools.dump()}) ==
          expected);
  }
  CHECK(cases > 0);
}

TEST_CASE_METHOD(OpenAiEncoding, "the three chat APIs give one count for a tool call", "[rule]") {
  const std::size_t expected = 3 + (3 + tokens("user") + tokens("the dog")) +
                               (3 + tokens("assistant") + tokens("f") + tokens(R"({"a":[1,2]})")) +
                               (3 + tokens("tool") + tokens("c1") + tokens("done"));
  CHECK(count("/count", R"({"messages": [
      {"role": "user", "content": [{"type": "text", "text": "the dog"}]},
      {"role": "assistant", "content": null, "reasoning": "so", "tool_calls": [{"id": "c1",
        "type": "function", "function": {"name": "f", "arguments": "{\"a\":[1,2]}"}}]},
      {"role": "tool", "tool_call_id": "c1", "content": "done"}]})") == expected);
  CHECK(count("/v1/messages/count_tokens", R"({"messages": [
      {"role": "user", "content": "the dog"},
      {"role": "assistant", "content": [
        {"type": "tool_use", "id": "c1", "name": "f", "input": {"a": [1, 2]}}]},
      {"role": "user", "content": [
        {"type": "tool_result", "tool_use_id": "c1", "content": "done"}]}]})") == expected);
  CHECK(count("/v1/responses/input_tokens", R"({"input": [
      {"role": "user", "content": "the dog"},
      {"type": "function_call", "call_id": "c1", "name": "f", "arguments": "{\"a\":[1,2]}"},
      {"type": "function_call_output", "call_id": "c1", "output": "done"}]})") == expected);
}

TEST_CASE_METHOD(OpenAiEncoding, "messages are counted as they were sent", "[rule]") {
  const std::string rest = R"({"role": "user", "content": "a"}, {"role": "system", "content": "b"},
      {"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{ \"a\": "}}]}]})";
  const std::size_t expected = 3 + 4 * 3 + 2 * tokens("system") + tokens("user") +
                               tokens("assistant") + tokens("s") + tokens("a") + tokens("b") +
                               tokens("f") + tokens(R"({ "a": )");
  CHECK(count("/count", R"({"system": "s", "messages": [)" + rest) == expected);
  CHECK(count("/count", R"({"conversation": [{"role": "system", "content": "s"},)" + rest) ==
        expected);
}

TEST_CASE_METHOD(OpenAiEncoding, "what OpenAI's rule cannot give is refused", "[rule]") {
  const auto refusal = [this](const std::string& route, const std::string& fields) {
    const Answer answer = client.post(route, '{' + fields + '}');
    CHECK(answer.status == 400);
    return answer.body;
  };
  const std::string messages = std::string(R"("messages": )") + kHello;
  for (const char* route : {"/tokenize", "/v1/chat/completions/render", "/apply-template"}) {
    CHECK_THAT(refusal(route, messages), Contains("can only be counted"));
  }
  CHECK_THROWS_WITH(tokenizer.encode_chat({.messages_json = kHello}), Contains("only be counted"));
  CHECK_THAT(refusal("/count", messages + R"(, "documents": [{}])"), Contains("documents"));
  CHECK_THAT(refusal("/count", messages + R"(, "continue_final_message": true)"),
             Contains("to be continued"));
  CHECK_THAT(
      refusal("/count", R"("conversation": [{"role": "user", "content": [{"image": "a"}]}])"),
      Contains("only text"));
  CHECK_THAT(refusal("/count", R"("conversation": [{"role": "user",
      "content": [{"type": "image_url", "text": "a"}]}])"),
             Contains("only text"));
  CHECK_THAT(refusal("/count", R"("conversation": [{"content": "a"}])"), Contains("a role"));
}

TEST_CASE("the rule is not for another encoding, nor for a model with a template", "[rule]") {
  const std::string other = GENERATE("p50k_base", "llama3");
  CHECK_THROWS_WITH(
      Tokenizer::from_source(kSmallRanks, {.compiled_cache = false, .encoding = other})
          .count_chat({.messages_json = kHello}),
      Contains("no chat template"));
  const Tokenizer own =
      Tokenizer::from_source(kSmallRanks, {.compiled_cache = false,
                                           .chat_template = "{{ messages[0].content }}",
                                           .encoding = "o200k_base"});
  CHECK(own.count_chat({.messages_json = kHello}) == own.count("the dog"));
}

}  // namespace
}  // namespace tokserve::test
