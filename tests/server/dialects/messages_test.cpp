// OpenAI's messages: how they are rewritten, and the routes that take them.
#include <algorithm>
#include <string>
#include <utility>

#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

constexpr const char* kShowsMessages = "{{ messages | tojson(separators=(',', ':')) }}";
constexpr const char* kLoopsOverParts =
    "{% for m in messages %}{% for part in m.content %}{% endfor %}{% endfor %}";
constexpr const char* kSmallChat =
    "[CLS]{% for m in messages %}{{ m.content }} d {% endfor %}"
    "{% if add_generation_prompt %}c {% endif %}";

config::Settings with_chat_template(std::string source) {
  config::Settings settings = test_settings();
  settings.models[0].chat_template = std::move(source);
  return settings;
}

// What a template sees of these messages, with ' for ". A last one keeps them from being a prefill.
std::string seen_by_template(const std::string& source, std::string messages) {
  std::ranges::replace(messages, '\'', '"');
  const TestServer server(with_chat_template(source + kShowsMessages));
  std::string seen =
      server.post("/apply-template", R"({"messages":[)" + messages + R"(,{"role":"end"}]})").body;
  std::erase(seen, '\\');
  std::ranges::replace(seen, '"', '\'');
  const std::size_t begin = seen.find('[') + 1;
  return seen.substr(begin, seen.find(",{'role':'end'") - begin);
}

TEST_CASE("messages are rewritten for a template that takes strings", "[messages]") {
  const auto [given, seen] = GENERATE(table<std::string, std::string>({
      {"{'x':1,'name':'n','role':'user','task':7,'tool_call_id':'i'}",
       "{'role':'user','content':'','name':'n'}"},
      {"{'role':'user','content':['A','',{'type':'input_text','text':'B'},"
       "{'type':'refusal','refusal':'C'},{'type':'thinking','thinking':'D'}]}",
       "{'role':'user','content':'AnBnCnD'}"},  // The line feeds have lost their backslashes.
      {"{'role':'assistant','content':null,'tool_calls':[],'reasoning_content':'r'}",
       "{'role':'assistant','content':'','reasoning':'r','reasoning_content':'r'}"},
      {R"({'role':'assistant','tool_calls':[{'id':'i','function':{'arguments':'{\'z\':1,\'a\':2}'}},)"
       "{'function':{'arguments':{'k':null}}},{'function':{'arguments':''}},"
       "{'function':{'arguments':null}},{'type':'function','function':{'name':'f'}}]}",
       "{'role':'assistant','content':'','tool_calls':[{'id':'i','function':{'arguments':"
       "{'z':1,'a':2}}},{'function':{'arguments':{'k':null}}},{'function':{'arguments':{}}},"
       "{'function':{'arguments':{}}},{'type':'function','function':{'name':'f','arguments':{}}}]"
       "}"},
      {"{'role':'user','content':'U'},{'role':'system','content':'S'}",
       "{'role':'user','content':'U'},{'role':'system','content':'S'}"},
      {"{'role':'developer','content':'D','tools':[]}", "{'role':'system','content':'D'}"},
      {"{'role':'system','content':'S'},{'role':'user'},{'role':'developer','content':'D'}",
       "{'role':'system','content':'SnnD'},{'role':'user','content':''}"},
  }));
  CHECK(seen_by_template("", given) == seen);
}

TEST_CASE("a template that loops over content gets parts, but not from a tool", "[messages]") {
  const auto [given, seen] = GENERATE(table<std::string, std::string>({
      {"{'role':'user'}", "{'role':'user','content':[]}"},
      {"{'role':'user','content':'A'}", "{'role':'user','content':[{'type':'text','text':'A'}]}"},
      {"{'role':'user','content':[{'lang':'de','type':'refusal','refusal':'A'}]}",
       "{'role':'user','content':[{'type':'text','text':'A','lang':'de'}]}"},
      {"{'role':'tool','content':['A','B'],'tool_call_id':'i'}",
       "{'role':'tool','content':'AnB','tool_call_id':'i'}"},
  }));
  CHECK(seen_by_template(kLoopsOverParts, given) == seen);
}

TEST_CASE("a template that knows the developer role gets it", "[messages]") {
  const std::string message = "{'role':'developer','content':'D','tools':[1]}";
  CHECK(seen_by_template("{% set role = 'developer' %}", message) == message);
}

TEST_CASE("tools are rebuilt in a fixed order", "[messages]") {
  const TestServer server(with_chat_template("{{ tools }}"));
  check_answers(
      server, "/apply-template",
      {{R"({"messages":[{"role":"user"}],"tool_choice":"none","tools":[{"x":1,"function":)"
        R"({"strict":true,"parameters":{"z":1,"a":2},"y":2,"name":"f"}}]})",
        R"({"prompt":"[{'type': 'function', 'function': {'name': 'f', 'description': None, )"
        R"('parameters': {'z': 1, 'a': 2}, 'strict': True}}]"})"}});
}

TEST_CASE("messages that cannot be rendered get an error that names the place", "[messages]") {
  const TestServer server(with_chat_template(
      "{% if messages[0].role == 'x' %}{{ raise_exception('no x') }}{% endif %}"));
  const std::string path = GENERATE("/tokenize", "/v1/chat/completions/render", "/apply-template");
  check_refusals(
      server, path,
      {{R"({"messages":[]})", "at least one message"},
       {R"({"messages":"a"})", "messages must be a list"},
       {R"({"messages":[{"role":"x"}]})", "no x"},
       {R"({"messages":[{"content":"a"}]})", "messages[0].role is required"},
       {R"({"messages":[{"role":"user","content":1}]})", "messages[0].content must be"},
       {R"({"messages":[{"role":"user","content":["a",{"type":"image_url"}]}]})",
        "messages[0].content[1] must be text"},
       {R"({"messages":[{"role":"assistant","tool_calls":[{"type":"custom","function":{}}]}]})",
        "messages[0].tool_calls[0] must be"},
       {R"({"messages":[],"tools":[{"function":{}}]})", "tools[0].function.name"},
       {R"({"messages":[],"chat_template":"a"})", "its own chat_template"},
       {R"({"messages":[],"chat_template_kwargs":{"chat_template":"a"}})",
        "its own chat_template"}});
  check_refusals(TestServer(), path, {{R"({"messages":[{"role":"user"}]})", "no chat template"}});
}

TEST_CASE("messages are tokenized with a generation prompt and no more special tokens",
          "[messages]") {
  const TestServer server(with_chat_template(kSmallChat));
  const auto tokens_with = [&](const std::string& fields) {
    return server.post("/tokenize", R"({"messages":[{"role":"user","content":"a"}])" + fields + '}')
        .body;
  };
  CHECK_THAT(tokens_with(""), Contains("[2,4,7,6]"));
  CHECK_THAT(tokens_with(R"(,"add_generation_prompt":false)"), Contains("[2,4,7]"));
  CHECK_THAT(tokens_with(R"(,"add_special_tokens":true)"), Contains("[2,2,4,7,6,3]"));
  CHECK_THAT(tokens_with(R"(,"continue_final_message":true)"), Contains("[2,4]"));
  CHECK_THAT(tokens_with(R"(,"continue_final_message":true,"add_generation_prompt":true)"),
             Contains("cannot both be set"));
}

TEST_CASE("a rendered chat has its documents and its effort as variables", "[messages]") {
  const TestServer server(with_chat_template(
      "{{ documents[0].text if documents }} {{ reasoning_effort if reasoning_effort != 'none' }} "
      "{{ {true: 'c', false: 'd'}.get(enable_thinking, '') if enable_thinking is defined }}"));
  const auto [fields, expected] = GENERATE(table<std::string, std::string>({
      {R"("documents":[{"text":"a"}],"return_token_offsets":true)",
       R"([4],"token_offsets":[[0,1]])"},
      {R"("reasoning_effort":"b")", "[5,6]"},
      {R"("reasoning_effort":"none")", "[7]"},
      {R"("reasoning_effort":"b","chat_template_kwargs":{"enable_thinking":false,"reasoning_effort":"a"})",
       "[5,7]"},
      {R"("reasoning_effort":"b","truncate_prompt_tokens":1)", "[6]"},
  }));
  const std::string body = R"({"messages":[{"role":"user"}],)" + fields + '}';
  CHECK_THAT(
      server.post("/v1/chat/completions/render", body).body,
      Catch::StartsWith(R"({"request_id":"chatcmpl-)") && Contains(R"("token_ids":)" + expected));
}

TEST_CASE("the documents of a whole chat request must be a list", "[messages]") {
  const TestServer server(with_chat_template(kSmallChat));
  check_refusals(server, GENERATE("/v1/chat/completions/render", "/count"),
                 {{R"({"messages":[{"role":"user"}],"documents":"a"})",
                   "documents must be a list, not a string"}});
}

TEST_CASE("an applied template leaves out what tokenizing adds, and ends in a prefill",
          "[messages]") {
  const TestServer server(with_chat_template(std::string(kSmallChat) +
                                             "{% if not add_generation_prompt %}[SEP]{% endif %}"));
  const std::string user = R"({"messages":[{"role":"user","content":"a"})";
  const std::string assistant = R"(,{"role":"assistant","content":"b\""})";
  check_answers(
      server, "/apply-template",
      {{user + "]}", R"({"prompt":"a d c "})"},
       {user + R"(],"add_generation_prompt":false})", R"({"prompt":"a d "})"},
       {user + assistant + "]}", R"({"prompt":"a d c b\""})"},
       {user + R"(,{"role":"assistant","content":["a","b"]}]})", R"({"prompt":"a d c a\n\nb"})"}});
  check_refusals(server, "/apply-template",
                 {{user + assistant + assistant + "]}", "two messages of the assistant"},
                  {R"({"messages":[{"role":"assistant"}]})", "needs a message before it"},
                  {"{}", "messages is required"}});
}

TEST_CASE("the parsing of a call's arguments is charged to the memory budget", "[messages]") {
  config::Settings settings = with_chat_template(kSmallChat);
  settings.limits.max_inflight_bytes = 24 * kMiB;
  const TestServer server(settings);
  const auto status_with = [&](const std::string& item) {
    return server
        .post("/tokenize", R"({"messages":[{"role":"assistant","tool_calls":[{"function":)"
                           R"({"arguments":"{\"a\":[)" +
                               repeated(item, 800'000) + R"(0]}"}}]}]})")
        .status;
  };
  CHECK(status_with("  ") == 200);
  CHECK(status_with("0,") == 413);
}

}  // namespace
}  // namespace tokserve::test
