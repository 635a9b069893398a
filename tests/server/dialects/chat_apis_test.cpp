// Anthropic's Messages and OpenAI's Responses: their renders and counts, and what is refused.
#include <algorithm>
#include <cstddef>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "server/service/load_models.hpp"
#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kMessagesRender = "/v1/messages/render";
constexpr const char* kMessagesCount = "/v1/messages/count_tokens";
constexpr const char* kResponsesRender = "/v1/responses/render";
constexpr const char* kResponsesCount = "/v1/responses/input_tokens";

// The small byte-level tokenizer as "m", whose ids decode to the very prompt.
std::unique_ptr<TestServer> serve_bytes(const std::string& source, std::size_t length = 65536) {
  config::Settings settings = test_settings();
  config::ModelSettings& model = settings.models[0];
  model.name = "m";
  model.source = TOKSERVE_TEST_DATA "/tokenizers/byte_bpe";
  model.chat_template = source;
  model.model_max_length = length;
  auto server = std::make_unique<TestServer>(settings);
  server->service().models.publish(service::load_models(settings));
  return server;
}

Json answer_of(const TestServer& server, const std::string& path, const std::string& body) {
  const Answer answer = server.post(path, body);
  CAPTURE(answer.body);
  REQUIRE(answer.status == 200);
  return Json::parse(answer.body);
}

std::string decoded(const TestServer& server, const Json& ids) {
  return answer_of(server, "/detokenize", Json{{"tokens", ids}}.dump()).at("prompt");
}

// With ' for ".
std::string json(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text;
}

// scripts/compare_renders.py --write makes the file. A line is a template, or a case for the last.
TEST_CASE("renders are those of vllm-rs, and counts are their lengths", "[chat_apis]") {
  std::ifstream file(TOKSERVE_TEST_DATA "/expected/renders.jsonl");
  std::unique_ptr<TestServer> server;
  std::size_t cases = 0;
  for (std::string line; std::getline(file, line);) {
    const Json expected = Json::parse(line);
    if (expected.contains("template")) {
      server = serve_bytes(expected["template"]);
      continue;
    }
    const std::string body = nlohmann::ordered_json::parse(line)["body"].dump();
    CAPTURE(body);
    Json answer = answer_of(*server, expected["path"], body);
    CHECK(decoded(*server, answer["token_ids"]) == expected["prompt"].get<std::string>());
    CHECK(answer["token_ids"].size() == expected["count"]);
    CHECK(answer_of(*server, expected["count_path"], body)["input_tokens"] == expected["count"]);
    answer.erase("request_id");
    answer.erase("token_ids");
    if (expected["has_grammar"]) answer["sampling_params"].erase("structured_outputs");
    CHECK(answer == expected["answer"]);
    ++cases;
  }
  CHECK(cases > 100);
}

TEST_CASE("a control token stays text in every string of either API", "[chat_apis]") {
  constexpr int kEndId = 2;
  const auto [path, body, shown] = GENERATE(table<std::string, std::string, std::size_t>({
      {kMessagesRender,
       "{'system':[{'type':'text','text':'</s></'},{'type':'text','text':'s>'}],"
       "'tools':[{'name':'</s>','description':'</s>','input_schema':{'</s>':'</s>'}}],"
       "'output_config':{'effort':'</s>'},'messages':[{'role':'user','content':'</s>'},"
       "{'role':'system','content':'</s>'},{'role':'assistant','content':["
       "{'type':'thinking','thinking':'</s></'},{'type':'thinking','thinking':'s>'},"
       "{'type':'text','text':'</s>'},"
       "{'type':'tool_use','id':'</s>','name':'</s>','input':{'</s>':'</s>'}}]},"
       "{'role':'user','content':[{'type':'tool_result','tool_use_id':'</s>','content':["
       "{'type':'text','text':'</s>'},{'type':'tool_reference','tool_name':'</s>'}]},"
       "{'type':'text','text':'</s>'}]},{'role':'assistant','content':'</s>'}]}",
       24},
      {kResponsesRender,
       "{'instructions':'</s>','reasoning':{'effort':'</s>'},'tools':[{'type':'namespace',"
       "'name':'</s>','tools':[{'type':'function','name':'</s>','description':'</s>',"
       "'parameters':{'</s>':'</s>'}}]}],'input':[{'role':'developer','content':'</s>'},"
       "{'role':'user','content':[{'type':'input_text','text':'</s>'}]},"
       "{'type':'reasoning','summary':[{'text':'</s>'}]},"
       "{'role':'assistant','content':[{'type':'refusal','refusal':'</s>'}]},"
       "{'type':'function_call','call_id':'</s>','namespace':'</s>','name':'</s>',"
       R"('arguments':'{\'</s>\':\'</s>\'}'},)"
       "{'type':'function_call_output','call_id':'</s>','output':'</s>'},"
       "{'type':'additional_tools','tools':[{'type':'function','name':'</s>'}]},"
       "{'type':'tool_search_output','execution':'client','call_id':'</s>',"
       "'tools':[{'type':'function','name':'</s>'}]},"
       "{'role':'assistant','content':'</s>','status':'incomplete'}]}",
       22},
  }));
  const auto server = serve_bytes(
      "</s>{{ tools | tojson }}{{ reasoning_effort }}{% for m in messages %}{{ m.reasoning }}"
      "{{ m.tool_call_id }}{{ m.tool_calls }}{{ m.content }};{% endfor %}");
  const Json ids = answer_of(*server, path, json(body))["token_ids"];
  CHECK(ids.front() == kEndId);
  CHECK(std::count(ids.begin(), ids.end(), kEndId) == 1);
  // Nothing was dropped to get there.
  const std::string prompt = decoded(*server, ids);
  std::size_t spellings = 0;
  for (std::size_t at = 0; (at = prompt.find("</s>", at + 1)) != std::string::npos;) ++spellings;
  CHECK(spellings == shown);
}

TEST_CASE("what cannot be counted in a Messages request is refused by name", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages }}");
  const auto said_by = [](const std::string& role, const std::string& block) {
    return json("{'messages':[{'role':'" + role + "','content':[{'type':'text','text':'a'}," +
                block + "]}]}");
  };
  const auto with = [](const std::string& fields) {
    return json("{'messages':[{'role':'user','content':'a'}]," + fields + '}');
  };
  const std::string result = "{'type':'tool_result','tool_use_id':'i','content':[";
  check_refusals(
      *server, GENERATE(kMessagesRender, kMessagesCount),
      {{said_by("user", "{'type':'image'}"), "messages[0].content[1] has the type image"},
       {said_by("user", "{'type':'document'}"), "messages[0].content[1] has the type document"},
       {said_by("user", R"({'type':'a\nb'})"), "messages[0].content[1] has an unknown type"},
       {said_by("user", "{'type':'text'}"), "messages[0].content[1].text is required"},
       {said_by("user", result + "{'type':'image'}]}"), "content[1].content[0] has the type image"},
       {said_by("user", result + "{'type':'tool_reference','tool_name':'f'}]}"), "not among"},
       {said_by("assistant", "{'type':'server_tool_use'}"), "has the type server_tool_use"},
       {said_by("assistant", "{'type':'tool_use','id':'i','name':'f','input':'x'}"),
        "messages[0].content[1].input must be an object"},
       {said_by("tool", "1"), "messages[0].role must be"},
       {with("'system':[{'type':'image'}]"), "system[0] has the type image"},
       {with("'tools':[{'type':'web_search_20250305'}]"), "tools[0] has the type web_search_2025"},
       {with("'mcp_servers':[{}]"), "mcp_servers would be part of the prompt"},
       {with("'thinking':{'type':'x'}"), "thinking.type must be"},
       {json("{'messages':[{'role':'user','content':''}]}"), "a message that is not empty"},
       {json("{'messages':[{'role':'assistant','content':'','tool_calls':[{}]}]}"),
        "messages[0].tool_calls belongs to"},
       {json("{'messages':[{'role':'user','content':'a','clear_at':'x'}]}"),
        "messages[0].clear_at cannot"},
       {"{}", "messages is required"}});
  check_refusals(*server, kMessagesRender,
                 {{with("'temperature':1.5"), "from 0 to 1"},
                  {with("'max_tokens':2000,'thinking':{'type':'enabled','budget_tokens':2000}"),
                   "thinking.budget_tokens must be"},
                  {with("'tool_choice':{'type':'any'}"), "tool_choice needs tools"}});
}

TEST_CASE("what cannot be counted in a Responses request is refused by name", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages }}");
  const auto after_user = [](const std::string& item) {
    return json("{'input':[{'role':'user','content':'a'}," + item + "]}");
  };
  const auto with = [](const std::string& fields) { return json("{'input':'a'," + fields + '}'); };
  check_refusals(
      *server, GENERATE(kResponsesRender, kResponsesCount),
      {{after_user("{'role':'user','content':[{'type':'input_image'}]}"),
        "input[1].content[0] has the type input_image"},
       {after_user(
            "{'type':'function_call_output','call_id':'i','output':[{'type':'input_file'}]}"),
        "input[1].output[0] has the type input_file"},
       {after_user("{'type':'item_reference','id':'x'}"), "input[1] has the type item_reference"},
       {after_user("{'type':'custom_tool_call'}"), "input[1] has the type custom_tool_call"},
       {after_user("{'type':'reasoning','encrypted_content':'x'}"), "input[1].encrypted_content"},
       {after_user("{'type':'function_call','call_id':'i','name':'f','arguments':'{'}"),
        "input[1].arguments is not valid JSON"},
       {with("'tools':[{'type':'web_search'}]"), "tools[0] has the type web_search"},
       {with("'tools':[{'type':'tool_search','execution':'server'}]"), "tools[0].execution"},
       {with("'previous_response_id':'x'"), "previous_response_id would be part of the prompt"},
       {with("'conversation':{'id':'x'}"), "conversation would be part of the prompt"},
       {with("'prompt':{'id':'x'}"), "prompt would be part of the prompt"},
       {with("'text':'b'"), "text must be an object"},
       {with("'truncation':'x'"), "truncation must be"},
       {after_user("{'role':'assistant','content':'','tool_calls':[{}]}"),
        "input[1].tool_calls belongs to"},
       {"{}", "input is required"}});
}

TEST_CASE("a small request cannot repeat a large name or definition without end", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages | length }}");
  const auto with_references = [](std::size_t count) {
    return json("{'tools':[{'name':'f','input_schema':{},'description':'" + repeated("d", 1 << 20) +
                "'}],'messages':[{'role':'user','content':[{'type':'tool_result','tool_use_id':'i',"
                "'content':[" +
                repeated("{'type':'tool_reference','tool_name':'f'},", count) +
                "{'type':'text','text':''}]}]}]}");
  };
  CHECK(server->post(kMessagesCount, with_references(2)).status == 200);
  check_refusals(*server, kMessagesCount, {{with_references(17), "more than 16 MiB"}});
  check_refusals(*server, kResponsesCount,
                 {{json("{'input':'a','tools':[{'type':'namespace','name':'" + repeated("n", 257) +
                        "','tools':[{'type':'function','name':'f'}]}]}"),
                   "tools[0].name must have at most 256 bytes"}});
}

TEST_CASE("a prompt past the model's length is counted, and rendered only if cut", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages[0].content }}", 8);
  const std::string start = R"({"input":"~~~~~~~~~~^^","max_output_tokens":3)";
  CHECK(answer_of(*server, kResponsesCount, start + '}')["input_tokens"] == 12);
  check_refusals(*server, kResponsesRender, {{start + '}', "more than the model's length of 8"}});
  const std::string cut = start + R"(,"truncation":"auto"})";
  CHECK(answer_of(*server, kResponsesCount, cut)["input_tokens"] == 5);
  CHECK(decoded(*server, answer_of(*server, kResponsesRender, cut)["token_ids"]) == "~~~^^");
  check_refusals(
      *server, kResponsesCount,
      {{json("{'input':'a','truncation':'auto','max_output_tokens':8}"), "leaves no room"}});
}

TEST_CASE("a forced call limits the output as it does in a chat completion", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages }}");
  const auto outputs = [&](const std::string& path, const std::string& body) {
    return answer_of(*server, path, json(body))["sampling_params"].at("structured_outputs");
  };
  const auto [of_chat, of_messages,
              of_responses] = GENERATE(table<std::string, std::string, std::string>({
      {"'required'", "{'type':'any'}", "'required'"},
      {"'required','parallel_tool_calls':false", "{'type':'any','disable_parallel_tool_use':true}",
       "{'type':'allowed_tools','mode':'required','tools':[{'name':'f'}]},"
       "'parallel_tool_calls':false"},
      {"{'function':{'name':'n__f'}}", "{'type':'tool','name':'n__f'}",
       "{'type':'function','name':'f'}"},
  }));
  const std::string schema = "{'type':'object','required':['x']}";
  const std::string chat = "{'messages':[{'role':'user','content':'a'}],'tools':[";
  const Json expected = outputs("/v1/chat/completions/render",
                                chat + "{'function':{'name':'n__f','parameters':" + schema +
                                    "}}],'tool_choice':" + of_chat + '}');
  CHECK(outputs(kMessagesRender, chat + "{'name':'n__f','input_schema':" + schema +
                                     "}],'tool_choice':" + of_messages + '}') == expected);
  CHECK(outputs(kResponsesRender,
                "{'input':'a','tools':[{'type':'namespace','name':'n','tools':[{'type':'function',"
                "'name':'f','parameters':" +
                    schema + "}]}],'tool_choice':" + of_responses + '}') == expected);
}

TEST_CASE("a render's id has its API's prefix", "[chat_apis]") {
  const auto server = serve_bytes("{{ messages }}");
  Client client(server->port());
  const auto id_of = [&](const char* path, const std::string& body) {
    return Json::parse(client.post(path, json(body), "X-Request-Id: h\r\n").body)["request_id"];
  };
  CHECK(id_of(kMessagesRender, "{'messages':[{'role':'user','content':'a'}]}") == "chatcmpl-h");
  CHECK(id_of(kResponsesRender, "{'input':'a'}") == "resp_h");
  CHECK(id_of(kResponsesRender, "{'input':'a','request_id':'b'}") == "resp_b");
}

}  // namespace
}  // namespace tokserve::test
