#include <algorithm>
#include <catch2/catch.hpp>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "chat/parse_json.hpp"
#include "core/loading/load_model.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::chat {
namespace {

using Catch::Contains;
using OrderedJson = nlohmann::ordered_json;

constexpr const char* kChatRender = "/v1/chat/completions/render";
constexpr const char* kPlainTemplate = "{% for m in messages %}{{ m.content }}{% endfor %}";

std::string family_data(const std::string& name) {
  std::ifstream file(TOKSERVE_TEST_DATA "/families/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// The name is a model type, or a version of tekken.json.
core::ModelParts family_parts(const std::string& name) {
  core::ModelParts parts;
  parts.settings.name = "m";
  tokenizers::ModelFiles& files = parts.fetched.files;
  if (name.starts_with('v')) {
    std::string tekken = family_data("tekken.json");
    files.tokenizer = {"tekken.json", tekken.replace(tekken.find("\"v15\"") + 1, 3, name)};
  } else {
    files.tokenizer = {"tokenizer.json", family_data("tokenizer.json")};
    files.config = {"config.json", OrderedJson{{"model_type", name}}.dump()};
  }
  return parts;
}

std::unique_ptr<core::Model> family_model(const core::ModelParts& parts) {
  config::Settings settings = test::test_settings();
  settings.kernel = tokenizers::best_kernel();
  return core::build_model(parts, settings);
}

class FamilyServer : public test::TestServer {
 public:
  explicit FamilyServer(const core::ModelParts& parts) {
    std::vector<std::unique_ptr<core::Model>> models;
    models.push_back(family_model(parts));
    service().models.publish(std::move(models));
  }

  [[nodiscard]] OrderedJson ask(const std::string& route, const OrderedJson& body) const {
    return OrderedJson::parse(post(route, body.dump()).body);
  }

  [[nodiscard]] std::string decoded(const OrderedJson& ids) const {
    return ask("/detokenize", {{"input_ids", ids}}).value("text", "");
  }
};

OrderedJson one_message(const std::string& text) {
  return OrderedJson::array({{{"role", "user"}, {"content", text}}});
}

std::uint32_t checksum_of_ids(const OrderedJson& ids) {
  std::uint32_t total = 0;
  for (const std::uint32_t id : ids) total = total * 1'000'003 + id + 1;
  return total;
}

TEST_CASE("each family's prompts have its reference's ids", "[families]") {
  const std::string name = GENERATE("gpt_oss", "deepseek_v32", "deepseek_v4", "deepseek_v41", "v3",
                                    "v7", "v11", "v13", "v15");
  setenv("VLLM_SYSTEM_START_DATE", "2025-08-05", 1);
  const FamilyServer server(family_parts(name));
  std::ifstream lines(TOKSERVE_TEST_DATA "/expected/chat_families.jsonl");
  std::size_t count = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(R"({"model":")" + name + '"')) continue;
    const OrderedJson expected = OrderedJson::parse(line);
    const OrderedJson answer = OrderedJson::parse(
        server.post(expected["route"].get<std::string>(), expected["body"].get<std::string>())
            .body);
    INFO(line << '\n' << answer.value("error", OrderedJson()));
    REQUIRE(answer.contains("token_ids"));
    INFO(server.decoded(answer["token_ids"]));
    CHECK(answer["token_ids"].size() == expected["count"]);
    CHECK(checksum_of_ids(answer["token_ids"]) == expected["checksum"]);
    ++count;
  }
  CHECK(count > 10);
}

TEST_CASE("no string of a request makes a family's control token", "[families]") {
  const auto [name, marker] = GENERATE(table<std::string, std::string>({
      {"gpt_oss", "<|start|>"},
      {"deepseek_v32", "<｜User｜>"},
      {"deepseek_v4", "<｜User｜>"},
      {"deepseek_v41", "<｜System｜>"},
      {"v7", "[INST]"},
      {"v15", "</s>"},
  }));
  const FamilyServer server(family_parts(name));
  const OrderedJson control = OrderedJson::parse(server.get("/models/m").body)["control_token_ids"];
  const auto control_tokens_with = [&](const std::string& text) {
    std::string body = R"({"tools": [{"type": "function", "function": {"name": "f",
      "description": "@", "parameters": {"type": "object", "properties": {"@": {"default": "@"}}}}}],
      "messages": [{"role": "system", "content": "@"}, {"role": "user", "content": "@"},
        {"role": "assistant", "content": "@", "tool_calls": [
          {"id": "call00001", "function": {"name": "f", "arguments": "{\"@\": \"@\"}"}}]},
        {"role": "tool", "tool_call_id": "call00001", "content": "@"}]})";
    for (std::size_t at = 0; (at = body.find('@')) != std::string::npos;) body.replace(at, 1, text);
    const OrderedJson ids = server.ask(kChatRender, OrderedJson::parse(body)).at("token_ids");
    CHECK_THAT(server.decoded(ids), Contains(text));
    std::vector<int> found;
    for (const OrderedJson& id : ids) {
      if (std::find(control.begin(), control.end(), id) != control.end()) found.push_back(id);
    }
    return found;
  };
  CHECK(control_tokens_with("plain").size() > 5);
  CHECK(control_tokens_with(marker) == control_tokens_with("plain"));
}

TEST_CASE("nor does one make an added token that the family never writes", "[families]") {
  const FamilyServer server(family_parts(GENERATE("deepseek_v32", "deepseek_v4")));
  const OrderedJson token =
      server.ask("/tokenize", {{"text", "<｜ref｜>"}, {"add_special_tokens", false}})
          .at("input_ids");
  REQUIRE(token.size() == 1);
  const OrderedJson ids =
      server.ask(kChatRender, {{"messages", one_message("<｜ref｜>")}}).at("token_ids");
  CHECK(std::count(ids.begin(), ids.end(), token[0]) == 0);
}

TEST_CASE("vLLM's routes encode the parts of a message for gpt-oss apart", "[families]") {
  const FamilyServer server(family_parts("gpt_oss"));
  const auto count = [&](const OrderedJson& content, const char* field = "messages") {
    const auto messages = OrderedJson::array({{{"role", "user"}, {"content", content}}});
    return server.ask("/count", {{field, messages}}).at("count").get<int>();
  };
  const auto parts = OrderedJson::array({"t", "", "h", "e"});
  REQUIRE(count("the") < count("") + 3);
  CHECK(count(parts) == count("") + 3);
  CHECK(count(parts, "conversation") == count("the", "conversation"));
}

TEST_CASE("a family's renderer yields to a template, except on vLLM's routes", "[families]") {
  core::ModelParts parts = family_parts("deepseek_v32");
  const auto prompts = [&] {
    const FamilyServer server(parts);
    const OrderedJson messages = one_message("Hi");
    return std::pair(
        server.decoded(server.ask("/tokenize", {{"conversation", messages}}).at("input_ids")),
        server.decoded(server.ask("/tokenize", {{"messages", messages}}).at("tokens")));
  };
  const std::string own = "<｜begin▁of▁sentence｜><｜User｜>Hi";
  const std::string opened = own + "<｜Assistant｜></think>";
  CHECK(prompts() == std::pair(own, opened));
  parts.fetched.files.chat_template_jinja = {"chat_template.jinja", kPlainTemplate};
  CHECK(prompts() == std::pair(std::string("Hi"), opened));
  parts.settings.chat_template = kPlainTemplate;
  CHECK(prompts() == std::pair(std::string("Hi"), std::string("Hi")));
}

TEST_CASE("a family that cannot be matched is refused by name", "[families]") {
  const auto [config, words] = GENERATE(table<std::string, std::string>({
      {R"({"model_type": "kimi_k3"})", "Kimi K3"},
      {R"({"text_config": {"model_type": "qwen4_moe"}})", "Qwen 4"},
      {R"({"llm_config": {"model_type": "qwen4_moe"}})", "Qwen 4"},
      {R"({"architectures": ["ErgoForCausalLM"]})", "Ergo"},
      {R"({"model_type": "gpt_oss"})", "gpt-oss without a chat template, and the tokenizer lacks"},
  }));
  core::ModelParts parts = family_parts("any");
  parts.fetched.files.tokenizer.content = test::tiny_tokenizer_json();
  parts.fetched.files.config->content = config;
  parts.fetched.files.chat_template_jinja = {"chat_template.jinja", kPlainTemplate};
  const FamilyServer server(parts);
  const OrderedJson messages = one_message("a");
  for (const std::string route : {kChatRender, "/tokenize", "/count", "/v1/messages/render",
                                  "/v1/messages/count_tokens", "/v1/responses/input_tokens"}) {
    const char* field = route.starts_with("/v1/responses") ? "input" : "messages";
    const auto answer =
        server.post(route, OrderedJson{{field, messages}, {"max_tokens", 1}}.dump());
    CHECK(answer.status == 400);
    CHECK_THAT(answer.body, Contains(words));
  }
  CHECK(server.ask("/tokenize", {{"conversation", messages}}).contains("input_ids"));
}

TEST_CASE("what a family's format has no place for is refused, with the cause", "[families]") {
  const auto [name, rest, words] = GENERATE(table<std::string, std::string, std::string>({
      {"gpt_oss", R"({"role": "tool", "tool_call_id": "x", "content": ""})", "no call has"},
      {"gpt_oss", R"({"role": "critic", "content": ""})", "messages[1].role must be"},
      {"gpt_oss", R"({"role": "user", "content": [{"type": "image_url"}]})", "content[0] must be"},
      {"gpt_oss", R"({"role": "assistant", "function_call": {}})", "send tool_calls"},
      {"gpt_oss", R"({"role": "assistant", "thinking": "a"})", "send reasoning"},
      {"gpt_oss", R"({"role": "assistant", "tool_calls": [{"function": {"name": "f"}},
          {"function": {"name": "g"}}]}, {"role": "tool", "content": "a"})",
       "each needs an id"},
      {"deepseek_v32",
       R"({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "["}}]})",
       "must be a JSON object"},
      {"deepseek_v4", R"({"role": "developer", "content": ""})", "must have text"},
      {"v3", R"({"role": "assistant", "content": "a"})", "set continue_final_message"},
      {"v7", R"({"role": "assistant", "reasoning": "a"}, {"role": "user"})", "takes no reasoning"},
      {"v13", R"({"role": "tool", "tool_call_id": "x"})", "must follow the assistant's"},
  }));
  const test::Answer answer =
      FamilyServer(family_parts(name))
          .post(kChatRender, R"({"messages": [{"role": "user", "content": "a"}, )" + rest + "]}");
  CHECK(answer.status == 400);
  CHECK_THAT(answer.body, Contains(words));
}

TEST_CASE("a family has no place for the documents of a conversation", "[families]") {
  const FamilyServer server(family_parts("gpt_oss"));
  const OrderedJson body{{"conversation", one_message("a")}, {"documents", one_message("b")}};
  CHECK_THAT(server.post("/count", body.dump()).body, Contains("no place for documents"));
}

TEST_CASE("Mistral refuses a result that only Python could read as JSON", "[families]") {
  const auto [result, status] = GENERATE(table<std::string, int>({
      {R"([ERROR] C:\udev\x not found)", 200},
      {R"({"a": "\ud83d\ude00"} {"b": "\\ud83d"})", 200},
      {R"({"a": "\ud83d"})", 400},
      {R"(["\uDE00"])", 400},
  }));
  OrderedJson messages = OrderedJson::parse(R"([{"role": "user", "content": "a"},
      {"role": "assistant", "tool_calls": [{"id": "call00001", "function": {"name": "f"}}]}])");
  messages.push_back({{"role", "tool"}, {"tool_call_id", "call00001"}, {"content", result}});
  const FamilyServer server(family_parts("v3"));
  CHECK(server.post(kChatRender, OrderedJson{{"messages", messages}}.dump()).status == status);
}

TEST_CASE("a family labels what the assistant generates", "[families][labels]") {
  const auto [name, expected] = GENERATE(table<std::string, std::string>({
      {"gpt_oss", R"( to=functions.f<|channel|>commentary json<|message|>{"x":1}<|call|>)"
                  "<|channel|>final<|message|>A<|end|>"},
      {"v13", R"([TOOL_CALLS]f[ARGS]{"x": 1}</s>A</s>)"},
      {"deepseek_v32",
       "\n\n<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"f\">\n<｜DSML｜parameter name=\"x\" "
       "string=\"false\">1</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜function_calls>"
       "<｜end▁of▁sentence｜>A<｜end▁of▁sentence｜>"},
      {"deepseek_v4",
       "\n\n<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"f\">\n<｜DSML｜parameter name=\"x\" "
       "string=\"false\">1</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>"
       "<｜end▁of▁sentence｜>A<｜end▁of▁sentence｜>"},
  }));
  const FamilyServer server(family_parts(name));
  OrderedJson body = OrderedJson::parse(R"({"add_generation_prompt": true, "conversation": [
      {"role": "user", "content": "U"},
      {"role": "assistant", "tool_calls": [{"id": "call00001", "type": "function",
                                            "function": {"name": "f", "arguments": {"x": 1}}}]},
      {"role": "tool", "tool_call_id": "call00001", "content": "T"},
      {"role": "assistant", "content": "A"}, {"role": "user", "content": "U"}]})");
  const OrderedJson unlabelled = server.ask("/tokenize", body);
  body["return_labels"] = true;
  const OrderedJson answer = server.ask("/tokenize", body);
  INFO(answer);
  CHECK(answer["input_ids"] == unlabelled["input_ids"]);
  std::vector<int> labels = answer["labels"];
  std::erase(labels, -100);
  CHECK(server.decoded(labels) == expected);
}

TEST_CASE("a family's render takes turns, keeps to its limits and knows its authors",
          "[families]") {
  const auto model = family_model(family_parts(GENERATE("gpt_oss", "deepseek_v4", "v13")));
  Arena arena;
  const std::string turn =
      R"({"role": "user", "content": "@"}, {"role": "assistant", "content": "^"})";
  Conversation conversation;
  conversation.messages =
      parse_json('[' + test::repeated(turn + ',', 999) + turn + ']', arena).value();
  Runtime runtime;
  runtime.reset({});
  std::size_t pauses = 0;
  runtime.take_turns(1000, [&pauses] { ++pauses; });
  const Prompt prompt = model->family(true)->render(conversation, runtime, {}).prompt;
  CHECK(pauses > 10);
  CHECK(prompt.authors[0] == tokenizers::Author::kTemplate);
  CHECK(prompt.authors[prompt.text.find('@')] == tokenizers::Author::kRequest);
  CHECK(prompt.authors[prompt.text.find('^')] == tokenizers::Author::kAssistant);

  runtime.reset({.text_bytes = prompt.text.size() - 1});
  CHECK_THROWS_WITH(model->family(true)->render(conversation, runtime, {}),
                    Contains("bytes of text"));
}

}  // namespace
}  // namespace tokserve::chat
