// What the render routes hand to an engine besides the ids, and the prompts that they refuse.
#include <string>

#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

constexpr const char* kChatRender = "/v1/chat/completions/render";
constexpr const char* kCompletionsRender = "/v1/completions/render";

config::Settings settings_for_rendering() {
  config::Settings settings = test_settings();
  settings.models[0].chat_template = "{{ messages[0].content }}";
  return settings;
}

std::string chat_to_render(const std::string& fields, const std::string& content = "a") {
  return R"({"messages":[{"role":"user","content":")" + content + R"("}],)" + fields + '}';
}

std::string sampling_member(const std::string& members) {
  return R"("sampling_params":{)" + members + R"("ignore_eos":false},)";
}

TEST_CASE("a rendered chat has the sampling fields that were set", "[sampling]") {
  const TestServer server(settings_for_rendering());
  const auto [fields, members] = GENERATE(table<std::string, std::string>({
      {R"("temperature":null,"stop":[],"user":"u","response_format":{"type":"text"})", ""},
      {R"("max_tokens":5.0)", R"("max_tokens":5,)"},
      {R"("max_tokens":5,"temperature":0.5,"top_p":1,"seed":-7)",
       R"("max_tokens":5,"temperature":0.5,"top_p":1.0,"seed":-7,)"},
      {R"("max_tokens":5,"max_completion_tokens":7,"top_k":-1)", R"("max_tokens":7,"top_k":0,)"},
      {R"("stop":"\"","stop_token_ids":[3],"logit_bias":{"5":-1.5},"skip_special_tokens":false)",
       R"("skip_special_tokens":false,"stop":["\""],"stop_token_ids":[3],"logit_bias":{"5":-1.5},)"},
      {R"("logprobs":true)", R"("logprobs":0,)"},
      {R"("logprobs":true,"top_logprobs":3,"echo":true)", R"("logprobs":3,"prompt_logprobs":3,)"},
      {R"("logprobs":true,"logprob_token_ids":[1])", R"("logprob_token_ids":[1],)"},
      {R"("response_format":{"type":"json_object"})",
       R"("structured_outputs":{"json_object":true},)"},
      {R"("response_format":{"type":"json_schema","json_schema":{"name":"a","schema":)"
       R"({"maximum":18446744073709552000,"default":null}}})",
       R"("structured_outputs":{"json":{"maximum":18446744073709552000,"default":null}},)"},
      {R"("response_format":{"type":"structural_tag"})",
       R"("structured_outputs":{"structural_tag":"{\"type\":\"structural_tag\"}"},)"},
      {R"("structured_outputs":{"regex":"a+"})", R"("structured_outputs":{"regex":"a+"},)"},
  }));
  CHECK_THAT(server.post(kChatRender, chat_to_render(fields)).body,
             Contains(sampling_member(members)));
}

TEST_CASE("a rendered completion has its own defaults", "[sampling]") {
  const TestServer server;
  const auto [fields, members] = GENERATE(table<std::string, std::string>({
      {R"("temperature":0)", R"("max_tokens":16,"temperature":0.0,)"},
      {R"("echo":true,"max_tokens":0,"logprobs":1)",
       R"("max_tokens":1,"logprobs":1,"prompt_logprobs":1,)"},
  }));
  CHECK_THAT(server.post(kCompletionsRender, R"({"prompt":"a",)" + fields + '}').body,
             Contains(sampling_member(members)));
}

TEST_CASE("a forced call of a tool becomes a schema for the output", "[sampling]") {
  const TestServer server(settings_for_rendering());
  const std::string tools = R"("tools":[{"function":{"name":"f","parameters":{"$defs":{"A":{}}}}},)"
                            R"({"function":{"name":"g"}}],"tool_choice":)";
  CHECK_THAT(server.post(kChatRender, chat_to_render(tools + R"({"function":{"name":"g"}})")).body,
             Contains(R"("structured_outputs":{"json":{"type":"object","properties":{}}},)"));
  CHECK_THAT(
      server.post(kChatRender, chat_to_render(tools + R"("required","parallel_tool_calls":false)"))
          .body,
      Contains(R"({"json":{"type":"array","minItems":1,"items":{"type":"object","anyOf":[)"
               R"({"properties":{"name":{"type":"string","enum":["f"]},"parameters":)"
               R"({"$defs":{"A":{}}}},"required":["name","parameters"]},{"properties":)") &&
          Contains(R"("maxItems":1,"$defs":{"A":{}}}},)"));
  check_refusals(server, kChatRender,
                 {{chat_to_render(tools + R"("required","functions":)"
                                          R"([{"name":"h","parameters":{"$defs":{"A":true}}}])"),
                   "$defs different schemas"}});
}

TEST_CASE("a sampling field that no engine would take is refused", "[sampling]") {
  const TestServer server(settings_for_rendering());
  const auto [fields, words] = GENERATE(table<std::string, std::string>({
      {R"("temperature":3)", "temperature must be a number from 0 to 2, not 3"},
      {R"("repetition_penalty":NaN)", "repetition_penalty must be a number above 0, not NaN"},
      {R"("top_p":0)", "top_p must be"},
      {R"("max_tokens":0)", "max_tokens must be an integer of 1 or more"},
      {R"("seed":1.5)", "seed must be"},
      {R"("stop":["a",""])", "stop must hold"},
      {R"("stop_token_ids":[-1])", "stop_token_ids[0] must be a token id"},
      {R"("logit_bias":{"1":-Infinity})", "logit_bias must hold only finite numbers"},
      {R"("top_logprobs":2)", "top_logprobs needs logprobs"},
      {R"("prompt_logprobs":1,"stream":true)", "prompt_logprobs cannot go with stream"},
      {R"("use_beam_search":true)", "use_beam_search"},
      {R"("response_format":{"type":"json_schema"})", "response_format must have"},
      {R"("response_format":{"type":"json_object"},"structured_outputs":{})", "cannot go with"},
  }));
  check_refusals(server, kChatRender, {{chat_to_render(fields), words}});
}

TEST_CASE("a rendered request keeps its id and its transfer parameters", "[sampling]") {
  const TestServer server(settings_for_rendering());
  const std::string echoed = R"("return_token_ids":true,"kv_transfer_params":{"a":[1]})";
  CHECK_THAT(
      server.post(kChatRender, chat_to_render(R"("request_id":"r\"",)" + echoed)).body,
      Catch::StartsWith(R"({"request_id":"chatcmpl-r\"",)") && Catch::EndsWith(echoed + '}'));
}

TEST_CASE("a prompt is refused if it is empty or overlong once it is cut", "[sampling]") {
  const TestServer server(settings_for_rendering());
  const std::string nine = repeated("a ", 9);
  check_refusals(
      server, kChatRender,
      {{chat_to_render(R"("n":1)", ""), "messages must give at least one token"},
       {chat_to_render(R"("n":1)", nine), "gives 9 tokens, more than the model's length of 8"}});
  CHECK(server.post(kChatRender, chat_to_render(R"("truncate_prompt_tokens":8)", nine)).status ==
        200);
  check_refusals(server, kCompletionsRender,
                 {{R"({"prompt":[]})", "prompt must give at least one token"},
                  {R"({"prompt":[[1],[]]})", "prompt[1] must give"},
                  {R"({"prompt":"a","truncate_prompt_tokens":0})", "prompt must give"},
                  {R"({"prompt":["a",[1,1,1,1,1,1,1,1,1]]})", "prompt[1] gives 9 tokens"}});
}

TEST_CASE("what is repeated for each prompt is held to the limit on output", "[sampling]") {
  config::Settings settings = test_settings();
  settings.limits.max_output_tokens = 1000;
  const TestServer server(settings);
  const std::string stop = R"({"stop":")" + repeated("s", 10'000) + "\",";
  CHECK(server.post(kCompletionsRender, stop + R"("prompt":["a","a"]})").status == 200);
  check_refusals(server, kCompletionsRender,
                 {{stop + R"("prompt":["a","a","a"]})", "repeated for each prompt"}});
}

}  // namespace
}  // namespace tokserve::test
