#include "core/conversation_reader.hpp"

#include <catch2/catch.hpp>
#include <string>

#include "base/output.hpp"
#include "chat/parse_json.hpp"
#include "core/json/value_writer.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

constexpr const char* kPrintsAnyCall = "{{ messages | tojson }}";
// Only a string can be added, and only a message with null content shows its calls.
constexpr const char* kAddsArguments =
    "{% for m in messages %}{% if m.content is none %}"
    "{{ '>' + m.tool_calls[0].function.arguments }}{% endif %}{% endfor %}";

// One part of the conversation that a record of JSON is read as, in JSON.
std::string part_read(const std::string& record,
                      chat::Value chat::Conversation::* part = &chat::Conversation::messages,
                      const std::string& chat_template = kPrintsAnyCall) {
  const auto model = test::make_tiny_model({}, R"({"chat_template": ")" + chat_template + "\"}");
  chat::Arena arena;
  const chat::Value fields = chat::parse_json(record, arena).value();
  const auto field = [&](std::string_view name) { return StoredField{name, fields.find(name)}; };
  chat::Conversation defaults;
  defaults.variables = chat::parse_json(R"({"x":1,"y":2})", arena).value();
  const chat::Conversation conversation = ConversationReader(*model).read(
      {field("m"), field("tools"), field("system"), field("kwargs")}, defaults, arena);
  Output out;
  append_json_value(out, "", conversation.*part);
  return std::string(view(out));
}

std::string call_message(const std::string& arguments) {
  return R"({"role":"assistant","content":"",)"
         R"("tool_calls":[{"type":"function","function":{"name":"f","arguments":)" +
         arguments + "}}]}";
}

TEST_CASE("a conversation reads the same however it is stored", "[conversation]") {
  const std::string record = GENERATE(
      R"({"m":[{"role":"system","content":"s"},{"role":"user","content":"u"}]})",
      R"({"m":[{"from":"system","value":"s"},{"from":"human","value":"u"}],"system":"other"})",
      R"({"m":[{"from":" Human ","value":"u","weight":null}],"system":"s"})",
      R"({"m":[{"role":"human","content":"u","tool_calls":[],"name":null}],"system":"s"})",
      R"({"m":[{"role":null,"content":null,"from":"user","value":"u"}],"system":"s"})",
      R"({"m":"[{\"role\":\"user\",\"content\":\"u\"}]","system":"s"})",
      R"({"m":["{\"role\":\"user\",\"content\":\"u\"}"],"system":"s"})");
  CHECK(part_read(record) == R"([{"role":"system","content":"s"},{"role":"user","content":"u"}])");
}

TEST_CASE("ShareGPT's calls, results and tools get the shapes of templates", "[conversation]") {
  const std::string record = R"({"tools":"[{\"name\":\"f\"}]","system":"","m":[
      {"from":"function_call","value":"{\"name\":\"f\",\"arguments\":{\"a\":null}}"},
      {"from":"observation","value":"7"},{"from":"gpt","value":"g"}]})";
  CHECK(part_read(record) == '[' + call_message(R"({"a":null})") +
                                 R"(,{"role":"tool","content":"7"},)"
                                 R"({"role":"assistant","content":"g"}])");
  CHECK(part_read(record, &chat::Conversation::tools) ==
        R"([{"type":"function","function":{"name":"f"}}])");
  CHECK(part_read(R"({"m":[{"role":"function_call","content":{"name":"f"}},
                           {"role":"observation","content":"7"}]})") ==
        '[' + call_message("{}") + R"(,{"role":"tool","content":"7"}])");
}

TEST_CASE("a call takes the form that the template can render", "[conversation]") {
  const auto messages = [](const std::string& arguments, const std::string& content) {
    return R"([{"role":"assistant","tool_calls":[{"function":{"name":"f","arguments":)" +
           arguments + R"(}}],"content":)" + content + "}]";
  };
  const std::string object = R"({"a":"é"})";
  const std::string spelled = R"("{\"a\": \"é\"}")";
  const std::string stored = messages(GENERATE_COPY(object, spelled), GENERATE(R"("")", "null"));
  const std::string record = R"({"m":)" + stored + '}';
  CHECK(part_read(record) == messages(object, R"("")"));
  CHECK(part_read(record, &chat::Conversation::messages, kAddsArguments) ==
        messages(spelled, "null"));
}

TEST_CASE("Arrow's null members go, and those that someone wrote stay", "[conversation]") {
  const std::string call = call_message(R"({"a":1,"b":null})");
  const std::string user = R"({"role":"user","content":"u"})";
  const std::string tools = R"("tools":[{"p":{"default":null}}])";
  const std::string written = R"({"m":[)" + user + ',' + call + "]," + tools + '}';
  CHECK(part_read(written) == '[' + user + ',' + call + ']');
  CHECK(part_read(written, &chat::Conversation::tools) == R"([{"p":{"default":null}}])");

  const std::string filled =
      R"({"m":[{"role":"user","content":"u","tool_calls":null},)" + call + "]," + tools + '}';
  CHECK(part_read(filled) == '[' + user + ',' + call_message(R"({"a":1})") + ']');
  CHECK(part_read(filled, &chat::Conversation::tools) == R"([{"p":{}}])");
  CHECK(part_read(R"({"tools":[{"p":{"q":null,"enum":[null]}}],"m":[)" + user + "]}",
                  &chat::Conversation::tools) == R"([{"p":{"enum":[null]}}])");
}

TEST_CASE("empty tools are none, and a record's variables beat the defaults", "[conversation]") {
  const std::string start = R"({"m":[{"role":"user","content":"u"}],)";
  const std::string empty = GENERATE("null", "[]", R"("")", R"("[]")", R"("null")");
  CHECK(part_read(start + R"("tools":)" + empty + '}', &chat::Conversation::tools) == "null");
  CHECK(part_read(start + R"("kwargs":{"x":null,"y":3,"z":4}})", &chat::Conversation::variables) ==
        R"({"x":1,"y":3,"z":4})");
}

TEST_CASE("an unusual role is refused only if the template leaves it out", "[conversation]") {
  const std::string messages = R"([{"role":"narrator","content":"n"}])";
  const std::string record = R"({"m":)" + messages + '}';
  CHECK(part_read(record) == messages);
  CHECK_THROWS_WITH(
      part_read(record, &chat::Conversation::messages,
                "{% for m in messages if m.role == 'user' %}{{ m.content }}{% endfor %}"),
      Catch::Contains(R"(m[0] has the role "narrator")"));
}

TEST_CASE("ShareGPT's messages keep their other members", "[conversation]") {
  CHECK(part_read(R"({"m":[{"from":"gpt","value":"g","weight":0,"reasoning":"r"}]})") ==
        R"([{"role":"assistant","content":"g","weight":0,"reasoning":"r"}])");
  CHECK(part_read(R"({"m":[{"from":"gpt","value":"",
          "tool_calls":[{"type":"function","function":{"name":"f","arguments":"{}"}}]}]})") ==
        '[' + call_message("{}") + ']');
}

TEST_CASE("calls and results that the template leaves out are refused", "[conversation]") {
  const std::string call = R"({"function":{"name":"f"}})";
  const std::string calling = R"({"role":"assistant","tool_calls":[)" + call;
  const std::string only_text =
      "{% for m in messages if m.role != 'tool' %}{{ m.content }}{% endfor %}";
  const auto [source, message, cause] = GENERATE_COPY(table<std::string, std::string, std::string>({
      {only_text, calling + "]}", "the chat template writes none"},
      {only_text, R"({"role":"tool","content":"7"})", R"(has the role "tool")"},
      {kAddsArguments, calling + R"(],"content":"a"})", "has a call beside text"},
      {kAddsArguments, calling + ',' + call + "]}", "has several calls"},
      {kPrintsAnyCall, R"({"role":"assistant","content":"","function_call":{"name":"f"}})",
       "store it in tool_calls"},
  }));
  CHECK_THROWS_WITH(part_read(R"({"m":[)" + message + "]}", &chat::Conversation::messages, source),
                    Catch::Contains(cause));
}

TEST_CASE("what would be rendered wrongly in silence is refused by its place", "[conversation]") {
  const auto [record, message] = GENERATE(table<std::string, std::string>({
      {R"({"m":null})", "m must hold at least one message"},
      {R"({"m":{"role":"user"}})", "m must be a list of objects"},
      {R"({"m":["hello"]})", "m[0] must be an object"},
      {R"({"m":"[{'role': 'user'}]"})", "m is written as Python prints it"},
      {R"({"m":"hello"})", "m is a string that is not valid JSON"},
      {R"({"m":[{"speaker":"a"}]})", R"(m[0] must have "role" and "content")"},
      {R"({"m":[{"role":"user","text":"a"}]})", "m[0] has no content"},
      {R"({"m":[{"from":"gpt"}]})", "m[0] has no value"},
      {R"({"m":[{"from":"Ann","value":"a"}]})", "m[0].from must be human, gpt"},
      {R"({"m":[{"from":"function_call","value":"{}"}]})", "m[0].value has a call without a name"},
      {R"({"m":[)" + call_message(R"("{a")") + "]}", "m[0].tool_calls has a call whose arguments"},
      {R"({"m":[{"from":"gpt","value":"a"}],"system":7})", "system must be a string"},
      {R"({"m":[{"from":"gpt","value":"a"}],"kwargs":{"tools":1}})", "cannot set tools"},
  }));
  CHECK_THROWS_WITH(part_read(record), Catch::Contains(message));
}

}  // namespace
}  // namespace tokserve::core
