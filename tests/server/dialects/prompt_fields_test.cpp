// Whatever a known API puts into the prompt is rendered or refused, on every route.
#include <algorithm>
#include <string>
#include <utility>

#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

constexpr const char* kShowsPrompt =
    "{% for m in messages %}{{ m.role }}={{ m.content }}"
    "{% for call in m.tool_calls %}{{ call.function.name }}{{ call.function.arguments }}"
    "{% endfor %};{% endfor %}{% for tool in tools or [] %}{{ tool.function.name }};{% endfor %}";

config::Settings settings_with_template(std::string source) {
  config::Settings settings = test_settings();
  settings.models[0].chat_template = std::move(source);
  settings.models[0].model_max_length = 100;
  return settings;
}

std::string with_double_quotes(std::string json) {
  std::ranges::replace(json, '\'', '"');
  return json;
}

// A body in which the user says "a". The fields have ' for ".
std::string chat_with_fields(const std::string& fields) {
  return with_double_quotes("{'messages':[{'role':'user','content':'a'}]," + fields + '}');
}

std::string chat_with_arguments(const std::string& arguments) {
  return R"({"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":)" + arguments +
         R"(}}]},{"role":"user"}]})";
}

TEST_CASE("the prompt fields of other APIs give the tokens of their OpenAI form", "[messages]") {
  const TestServer server(settings_with_template(
      "{% for m in messages %}{{ 'd' if m.role == 'system' }} {{ m.content }} {% endfor %}"
      "{% for tool in tools or [] %}{{ tool.function.description }} {% endfor %}"
      "{% for document in documents or [] %}{{ document.text }} {% endfor %}"));
  const auto [fields, ids] = GENERATE(table<std::string, std::string>({
      {"'system':'b c'", "[7,5,6,4]"},
      {"'system':[{'type':'text','text':'b','cache_control':{}},{'type':'text','text':'s'}]",
       "[7,5,8,4]"},
      {"'instructions':'c'", "[7,6,4]"},
      {"'instructions':'c','system':'b'", "[7,5,6,4]"},
      {"'functions':[{'name':'f','description':'b'}]", "[4,5]"},
      {"'functions':[{'name':'f','description':'b'}],"
       "'tools':[{'function':{'name':'g','description':'c'}}]",
       "[4,6,5]"},
      {"'documents':[{'text':'c'}]", "[4,6]"},
      {"'system':'','functions':[],'input':[],'suffix':'','input_ids':null", "[4]"},
  }));
  const std::string body = chat_with_fields(fields);
  CAPTURE(body);
  CHECK_THAT(server.post("/tokenize", body).body, Contains(ids));
  CHECK_THAT(server.post("/v1/chat/completions/render", body).body, Contains(ids));
  CHECK_THAT(server.post("/count", body).body,
             Contains(R"("total":)" + std::to_string(ids.size() / 2) + '}'));
}

TEST_CASE("the older and the foreign forms of a message reach the template", "[messages]") {
  const TestServer server(settings_with_template(kShowsPrompt));
  const auto [body, prompt] = GENERATE(table<std::string, std::string>({
      {"{'system':'S','messages':[{'role':'system','content':'T'},{'role':'user'}]}",
       R"(system=S\n\nT;user=;)"},
      {"{'messages':[{'role':'assistant','function_call':{'name':'f','arguments':'{}'}},"
       "{'role':'function','name':'f','content':'R'}]}",
       "assistant=f{};tool=R;"},
      {"{'messages':[{'role':'assistant','refusal':'No'},{'role':'user'}]}", "assistant=No;user=;"},
  }));
  CHECK(server.post("/apply-template", with_double_quotes(body)).body ==
        R"({"prompt":")" + prompt + "\"}");
}

TEST_CASE("a system prompt is a part for a template that loops over content", "[messages]") {
  const TestServer server(settings_with_template(
      "{% for m in messages %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endfor %}"));
  CHECK(server.post("/apply-template", chat_with_fields("'system':'S'")).body ==
        R"({"prompt":"Sa"})");
}

TEST_CASE("prompt text that a chat cannot render is refused by name", "[messages]") {
  const TestServer server(settings_with_template(kShowsPrompt));
  const std::string path =
      GENERATE("/tokenize", "/count", "/v1/chat/completions/render", "/apply-template");
  for (const std::string field :
       {"input", "prompt", "suffix", "previous_response_id", "mcp_servers", "prompt_embeds",
        "input_ids", "image_data", "system_prompt", "input_prefix", "inputs", "content"}) {
    check_refusals(server, path,
                   {{chat_with_fields('\'' + field + "':'b'"), R"("param":")" + field + '"'}});
  }
  check_refusals(
      server, path,
      {{chat_with_fields("'system':[{'type':'image'}]"), "system[0] must be text"},
       {chat_with_fields("'instructions':1"), "instructions must be a string"},
       {chat_with_fields("'functions':[{}]"), "functions[0].name must be a string"},
       {chat_with_fields("'tools':[{'name':'f','input_schema':{}}]"), "tools[0] must be like"},
       {R"({"system":"b","messages":[{"role":"system","tools":[{}]}]})", "messages[0].tools would"},
       {R"({"messages":[{"role":"developer","tools":[{}]}]})", "messages[0].tools would"},
       {R"({"messages":[{"role":"user","tool_calls":[{}]}]})", "messages[0].tool_calls is only"},
       {R"({"messages":[{"role":"assistant","audio":{"id":"a"}}]})", "messages[0].audio needs"}});
}

TEST_CASE("prompt text beside a plain text is refused by name", "[dialects]") {
  const auto [path, key] =
      GENERATE(table<std::string, std::string>({{"/tokenize", "prompt"},
                                                {"/tokenize", "content"},
                                                {"/tokenize", "inputs"},
                                                {"/v1/completions/render", "prompt"}}));
  const TestServer server;
  const std::string start = "{\"" + key + R"(":"a",)";
  check_refusals(server, path,
                 {{start + R"("system":"b"})", "system would be part of the prompt"},
                  {start + R"("tools":[{}]})", "tools would be"},
                  {start + R"("suffix":"b"})", "suffix would be"}});
  CHECK(server.post(path, start + R"("tools":[],"suffix":""})").status == 200);
}

TEST_CASE("a prefill is refused if more than its text would belong in the prompt", "[messages]") {
  const TestServer server(settings_with_template(kShowsPrompt));
  const std::string start = R"({"messages":[{"role":"user"},{"role":"assistant",)";
  check_refusals(
      server, "/apply-template",
      {{start + R"("reasoning_content":"r"}]})", "messages[1].reasoning_content cannot"},
       {start + R"("tool_calls":[{"function":{}}]}]})", "messages[1].tool_calls cannot"}});
}

TEST_CASE("an applied template thinks by default, and can leave a message open", "[messages]") {
  const TestServer server(
      settings_with_template("{{ enable_thinking }} {{ messages[0].content }} d"));
  check_answers(server, "/apply-template",
                {{chat_with_fields("'n':1"), R"({"prompt":"True a d"})"},
                 {chat_with_fields("'reasoning_effort':'none'"), R"({"prompt":"False a d"})"},
                 {chat_with_fields("'continue_final_message':true"), R"({"prompt":"True a"})"}});
}

TEST_CASE("a call's arguments are read as Python reads them, or refused", "[messages]") {
  const TestServer server(
      settings_with_template("{{ messages[0].tool_calls[0].function.arguments.values() | list | "
                             "tojson }}"));
  check_answers(
      server, "/apply-template",
      {{chat_with_arguments(R"("{\"a\": NaN, \"b\": 1e999, \"c\": -Infinity, \"d\": 1e-999}")"),
        R"({"prompt":"[NaN, Infinity, -Infinity, 0.0]"})"},
       {chat_with_arguments(R"("{\"a\": )" + repeated("9", 400) + "}\""),
        R"({"prompt":"[)" + repeated("9", 400) + "]\"}"},
       {chat_with_arguments(R"({"a":NaN})"), R"({"prompt":"[NaN]"})"},
       {chat_with_arguments(R"(" ")"), R"({"prompt":"[]"})"},
       {chat_with_arguments(R"("null")"), R"({"prompt":"[]"})"}});
  const std::string field = "messages[0].tool_calls[0].function.arguments";
  check_refusals(server, GENERATE("/tokenize", "/count"),
                 {{chat_with_arguments(R"("{\"a\": \"\\ud83d\"}")"), field + " is not valid JSON"},
                  {chat_with_arguments(R"("{\"a\": 1")"), field + " is not valid JSON"},
                  {chat_with_arguments(R"("{}\u0000a")"), field + " is not valid JSON"},
                  {chat_with_arguments(R"("[1]")"), field + " must be an object"},
                  {chat_with_arguments("7"), field + " must be an object"}});
}

TEST_CASE("the numbers of a tool's schema are rendered as Python would", "[messages]") {
  const TestServer server(settings_with_template("{{ tools[0].function.parameters | tojson }}"));
  const std::string tools = R"("tools":[{"function":{"name":"f","parameters":)"
                            R"([18446744073709552000,-9223372036854775809,1E400,NaN]}}]})";
  const std::string prompt = "[18446744073709552000, -9223372036854775809, Infinity, NaN]";
  CHECK_THAT(server.post("/apply-template", R"({"messages":[{"role":"user"}],)" + tools).body,
             Contains(prompt));
  CHECK_THAT(server.post("/tokenize", R"({"conversation":[{}],"return_text":true,)" + tools).body,
             Contains(prompt));
}

TEST_CASE("an empty list of tools is no tools", "[messages]") {
  const TestServer server(settings_with_template("{{ tools }}"));
  CHECK(server.post("/apply-template", chat_with_fields("'tools':[]")).body ==
        R"({"prompt":"None"})");
}

TEST_CASE("tool_choice picks the tools that are tokenized, as for SGLang", "[messages]") {
  const TestServer server(settings_with_template(
      "a {% for tool in tools or [] %}{{ tool.function.name }} {% endfor %}"));
  const auto with_choice = [](const std::string& choice) {
    return chat_with_fields("'tools':[{'function':{'name':'b'}},{'function':{'name':'c'}}]," +
                            choice);
  };
  const auto [choice, ids] = GENERATE(table<std::string, std::string>({
      {"'tool_choice':'auto'", "[4,5,6]"},
      {"'tool_choice':'required'", "[4,5,6]"},
      {"'tool_choice':'none'", "[4]"},
      {"'tool_choice':{'type':'function','function':{'name':'c'}}", "[4,6]"},
      {"'function_call':{'name':'b'}", "[4,5]"},
  }));
  CHECK_THAT(server.post("/tokenize", with_choice(choice)).body, Contains(ids));
  // vLLM renders all of them.
  CHECK_THAT(server.post("/v1/chat/completions/render", with_choice(choice)).body,
             Contains("[4,5,6]"));
  CHECK_THAT(server.post("/tokenize", with_choice("'tool_choice':{'type':'any'}")).body,
             Contains("[4,5,6]"));
  check_refusals(server, "/v1/chat/completions/render",
                 {{with_choice("'tool_choice':{'function':{'name':'d'}}"), "not among the tools"},
                  {with_choice("'tool_choice':'auto','function_call':'none'"), "not both"},
                  {with_choice("'tool_choice':'some'"), "tool_choice must be"},
                  {chat_with_fields("'tool_choice':'required'"), "tool_choice needs tools"}});
}

TEST_CASE("the effort of reasoning is tokenized, as for SGLang", "[messages]") {
  const TestServer server(settings_with_template(
      "{{ {'low': 'a', 'none': 'b'}[reasoning_effort] if reasoning_effort }} "
      "{% for flag in [enable_thinking, thinking] if flag is defined %}{{ 'c' if flag else 'd' }} "
      "{% endfor %}{{ 'é' if response_format }}"));
  const auto [fields, ids] = GENERATE(table<std::string, std::string>({
      {"'reasoning_effort':'low'", "[4,6,6]"},
      {"'reasoning_effort':'none'", "[5,7,7]"},
      {"'reasoning_effort':'off','chat_template_kwargs':{'thinking':true}", "[5,7,6]"},
      {"'reasoning':{'effort':'low'}", "[4,6,6]"},
      {"'reasoning':{'enabled':true}", "[6,6]"},
      {"'thinking':{'type':'disabled'}", "[7,7]"},
      {"'response_format':{'type':'json_object'}", "[9]"},
      {"'response_format':{'type':'text'}", "[]"},
      {"'response_format':'json'", "[]"},
      {"'thinking':false", "[7,7]"},
      {"'reasoning':'low'", "[4,6,6]"},
  }));
  CHECK_THAT(server.post("/tokenize", chat_with_fields(fields)).body,
             Contains(R"("tokens":)" + ids));
}

}  // namespace
}  // namespace tokserve::test
