#include <catch2/catch.hpp>
#include <fstream>
#include <stdexcept>
#include <string>

#include "base/errors.hpp"
#include "chat/chat_templates.hpp"
#include "chat/parse_json.hpp"
#include "chat/prompt_renderer.hpp"
#include "chat/values/runtime.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::chat {
namespace {

using Catch::Contains;
using test::repeated;

// The prompt, or "(refused)".
std::string prompt_for(Value source, const Conversation& conversation) {
  tokenizers::ModelConfig config;
  config.template_tokens = {{"bos_token", "<s>"}, {"eos_token", "</s>"}};
  const ChatTemplates templates({}, config,
                                tokenizers::ModelFile{"test", std::string(source.text())});
  PromptRenderer renderer;
  try {
    return std::string(renderer.render(templates, conversation, {}, [] {}).text);
  } catch (const InputError& error) {
    UNSCOPED_INFO(error.what());
    return "(refused)";
  }
}

std::string expected_prompt(Value record) {
  const Value text = record.find("text");
  return text.is_string() ? std::string(text.text()) : "(refused)";
}

Conversation conversation_of_run(Value run) {
  Conversation conversation{.messages = run.find("conversation"), .variables = run};
  if (run.find("tools").is_list()) conversation.tools = run.find("tools");
  if (run.find("documents").is_list()) conversation.documents = run.find("documents");
  conversation.add_generation_prompt = !run.find("add_generation_prompt").is_undefined();
  const Value continued = run.find("continue_final_message");
  conversation.continue_final_message = !continued.is_undefined();
  if (continued.is_string()) conversation.continued_field = continued.text();
  return conversation;
}

// The text, or the error.
std::string outcome_of(const std::string& source, const RenderLimits& limits = {}) {
  Runtime runtime;
  runtime.reset(limits);
  try {
    return std::string(Template(source).render(Value::dict({}), runtime).text);
  } catch (const TemplateError& error) {
    return error.located();
  }
}

// The statements, run so many times with `ns.v` starting as `first`.
std::string in_rounds(const std::string& first, const std::string& body, int rounds) {
  return "{% set ns = namespace(v=" + first + ") %}{% for i in range(" + std::to_string(rounds) +
         ") %}" + body + "{% endfor %}";
}

TEST_CASE("a huge number with letters after it is not JSON, even beside NaN", "[template]") {
  Arena arena;
  for (const char* json : {"[NaN,18446744073709551615x]", "[NaN,9223372036854775809x]"}) {
    CHECK_FALSE(parse_json(json, arena).has_value());
  }
}

TEST_CASE("tojson escapes a character wherever it stands in a long string", "[template]") {
  const auto [written, escaped] =
      GENERATE(table<std::string, std::string>({{R"(\")", R"(\")"},
                                                {R"(\\)", R"(\\)"},
                                                {R"(\x1f)", R"(\u001f)"},
                                                {R"(\x7f)", R"(\u007f)"},
                                                {"é", R"(\u00e9)"}}));
  for (std::size_t before = 0; before < 20; ++before) {
    const auto quoted = [&](const std::string& text) {
      return '"' + repeated("a", before).append(text).append(repeated("b", 20)) + '"';
    };
    CHECK(outcome_of("{{ " + quoted(written) + " | tojson(ensure_ascii=true) }}") ==
          quoted(escaped));
  }
}

TEST_CASE("templates give what transformers gives, and fail where it fails", "[chat]") {
  std::ifstream file(TOKSERVE_TEST_DATA "/expected/chat.jsonl");
  Arena arena;
  std::string line;
  REQUIRE(std::getline(file, line));
  const Conversation usual{.messages = parse_json(R"([{"role": "user"}])", arena).value(),
                           .variables = parse_json(line, arena).value().find("variables")};
  std::size_t templates = 0;
  for (; std::getline(file, line); ++templates) {
    const Value record = parse_json(line, arena).value();
    const Value source = record.find("template");
    INFO(source.text());
    const Value runs = record.find("runs");
    if (!runs.is_list()) {
      CHECK(prompt_for(source, usual) == expected_prompt(record));
      continue;
    }
    for (const Value run : runs.items()) {
      CHECK(prompt_for(source, conversation_of_run(run)) == expected_prompt(run));
    }
  }
  CHECK(templates > 100);
}

TEST_CASE("what is not supported is an error that names it and its line", "[chat]") {
  const auto [source, name] = GENERATE(table<std::string, std::string>({
      {"{{ 'a' | wordwrap }}", "'wordwrap'"},
      {"{{ 'a'.encode() }}", "'encode'"},
      {"{{ lipsum() }}", "'lipsum'"},
      {"{{ '%#x' % 65 }}", "'#'"},
      {"{{ (1).real }}", "'real'"},
      {"{% include 'x' %}", "'include'"},
      {"{{ 2 ** 64 }}", "64 bits"},
      {"{{ 99999999999999999999 + 1 }}", "64 bits"},
      {"{{ '99999999999999999999' | int }}", "64 bits"},
      {"{{ [1] | select }}", "generator"},
      {"{{ '\\ud800' }}", "surrogate"},
      {"{% set n = 2 %}{{ (-1) ** n }}", "power"},
  }));
  CHECK_THAT(outcome_of("a\r\n{# b\n#}" + source),
             Catch::StartsWith("line 3: ") && Contains(name) && Contains("is not supported"));
}

TEST_CASE("an error within a macro names the macro's line", "[chat]") {
  CHECK(outcome_of("{% macro m() %}\n{{ 1 +\n x.y }}{% endmacro %}\n{{ m() }}") ==
        "line 3: 'x' is undefined");
}

TEST_CASE("steps, text and memory are bounded", "[chat]") {
  const RenderLimits small{.steps = 200'000, .text_bytes = 100'000, .value_bytes = 1'000'000};
  const std::string shared_halves = in_rounds("[]", "{% set ns.v = [ns.v, ns.v] %}", 60);
  const auto [source, words] = GENERATE_REF(table<std::string, std::string>({
      {in_rounds("0", "{% for j in range(1000) %}{% endfor %}", 1000), "steps"},
      {in_rounds("'a' * 50000", "{{ 'b' in ns.v }}", 1000), "steps"},
      {shared_halves + "{{ ns.v == ns.v }}", "steps"},
      {"{{ [1] * 2 ** 62 }}", "steps"},
      {shared_halves + "{{ ns.v | tojson }}", "bytes of text"},
      {in_rounds("'a' * 1000", "{{ ns.v }}", 1000), "bytes of text"},
      {in_rounds("'a'", "{% set ns.v = ns.v + ns.v %}", 60), "bytes of text"},
      {"{{ 'abcd' * 2 ** 62 }}", "bytes of text"},
      {"{{ 'a'.center(2 ** 62) }}", "bytes of text"},
      {in_rounds("[1]", "{% set ns.v = ns.v + ns.v %}", 60), "its values take more"},
  }));
  CHECK_THAT(outcome_of(source, small), Contains(words));
}

TEST_CASE("depth is bounded in parsing, in calls and in values", "[chat]") {
  const std::string nested = in_rounds("()", "{% set ns.v = (ns.v,) %}", 50'000);
  const std::string source = GENERATE_REF(
      "{{ " + repeated("(", 50'000), "{{ " + repeated("-", 50'000),
      "{{ " + repeated("not ", 50'000), "{{ a" + repeated(".b", 50'000),
      "{{ a" + repeated(" if a", 50'000), repeated("{% if a %}", 50'000), nested + "{{ ns.v }}",
      nested + "{{ ns.v | tojson }}", nested + "{{ ns.v < ns.v }}", nested + "{{ ns.v in {} }}",
      in_rounds("[1]", "{% set ns.v = ns.v | select %}", 50'000) + "{{ ns.v | list }}",
      in_rounds("0", "{% set ns.v = ns %}{{ ns }}", 1),
      std::string("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"),
      std::string("{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}"));
  CHECK_THAT(outcome_of(source), Contains("too deeply"));
}

TEST_CASE("a long chain of operators is not deep", "[chat]") {
  CHECK(outcome_of("{{ 0" + repeated(" + 1", 5000) + " }}") == "5000");
}

TEST_CASE("a string that is added to over and over takes linear memory", "[chat]") {
  const std::string source = in_rounds("''", "{% set ns.v = ns.v + '0123456789' ~ '' %}", 20'000);
  CHECK(outcome_of(source + "{{ ns.v | length }}", {.value_bytes = 4'000'000}) == "200000");
}

TEST_CASE("the guard hears of a render's memory, and can stop it", "[chat]") {
  const std::string source = GENERATE("{{ 'a' * 5000000 }}", "{% set l = [1] * 500000 %}");
  Runtime runtime;
  runtime.reset({}, [](std::size_t bytes) {
    if (bytes > 1'000'000) throw std::length_error("no room");
  });
  CHECK_THROWS_AS(Template(source).render(Value::dict({}), runtime), std::length_error);
  CHECK(runtime.allocated_bytes() < 1'000'000);
}

TEST_CASE("a render that fails in a later turn says why", "[chat]") {
  const ChatTemplates templates({}, {},
                                tokenizers::ModelFile{"test", in_rounds("0", "{{ i }}", 100'000) +
                                                                  "\n{{ raise_exception('x') }}"});
  Arena arena;
  PromptRenderer renderer;
  const Conversation conversation{.messages = parse_json("[{}]", arena).value()};
  CHECK_THROWS_WITH(renderer.render(templates, conversation, {}, [] {}),
                    "the chat template failed: line 2: x");
}

TEST_CASE("turns add nothing to a render's steps, and take nothing from them", "[chat]") {
  Runtime runtime;
  runtime.reset({.steps = 100});
  int pauses = 0;
  runtime.take_turns(10, [&pauses] { ++pauses; });
  for (const std::size_t steps : {7, 7, 50, 36}) runtime.spend(steps);
  CHECK(pauses == 3);
  CHECK_THROWS_WITH(runtime.spend(), Contains("more than 100 steps"));
}

TEST_CASE("a loop over a message's content is found in each of its forms", "[chat]") {
  const auto loops = [](const std::string& before, const std::string& body) {
    const Template parsed(before + "{% for m in all[1:] %}" + body + "{% endfor %}");
    REQUIRE(parsed.problem().empty());
    return parsed.loops_over_content();
  };
  const std::string alias = "{% set all = messages | list %}";
  const std::string macro =
      "{% macro show(a, content) %}{% for p in content %}{% endfor %}{% endmacro %}";
  CHECK(loops(alias, "{% for p in m.content %}{% endfor %}"));
  CHECK(loops(alias, "{% for p in m['content'][1:] | select %}{% endfor %}"));
  CHECK(loops(alias, "{% for p in content %}{% endfor %}"));
  CHECK(loops(alias + macro, "{{ show(1, m.content) }}"));
  CHECK(loops(alias + macro, "{{ show(content=m.content) }}"));
  CHECK_FALSE(loops(alias + macro, "{{ show(m.content, 1) }}"));
  CHECK_FALSE(loops(alias, "{{ m.content }}{% for c in m.tool_calls %}{% endfor %}"));
  CHECK_FALSE(loops("{% set all = tools %}", "{% for p in m.content %}{% endfor %}"));
}

TEST_CASE("JSON in a string is read as Python reads it", "[chat]") {
  Arena arena;
  Runtime runtime;
  runtime.reset({});
  const auto parsed =
      parse_json(R"({"v": {"b": 1, "a": -123456789012345678901, "b": 2.0}})", arena);
  CHECK(Template("{{ v }}").render(parsed.value(), runtime).text ==
        "{'b': 2.0, 'a': -123456789012345678901}");
  CHECK_FALSE(parse_json("{} x", arena).has_value());
  CHECK_THROWS_AS(parse_json(repeated("[", 300) + repeated("]", 300), arena), InputError);
}

struct TemplateFiles {
  [[nodiscard]] std::string chosen(bool has_tools) const {
    return ChatTemplates(files, {}).choose(has_tools, "messages").source();
  }

  tokenizers::ModelFiles files;
};

TEST_CASE_METHOD(TemplateFiles, "a template file beats the config, which beats its JSON",
                 "[chat]") {
  files.chat_template_json = {"chat_template.json", R"({"chat_template": "json"})"};
  CHECK(chosen(true) == "json");
  files.tokenizer_config = {"config", R"({"chat_template": [{"name": "tool_use", "template": "T"},
      {"name": "rag", "template": "{%"}, {"name": "default", "template": "D"}]})"};
  CHECK(chosen(false) == "D");
  CHECK(chosen(true) == "T");
  CHECK(ChatTemplates(files, {}).warnings().empty());
  files.chat_template_jinja = {"chat_template.jinja", "\xEF\xBB\xBFjinja"};
  CHECK(chosen(true) == "jinja");
  files.tool_use_template = {"tool_use.jinja", "tools"};
  CHECK(chosen(false) == "jinja");
  CHECK(chosen(true) == "tools");
  CHECK(
      ChatTemplates(files, {}, tokenizers::ModelFile{"setting", "own"}).choose(true, "").source() ==
      "own");
}

TEST_CASE_METHOD(TemplateFiles, "a damaged template is a warning that names its file", "[chat]") {
  SECTION("bad JSON") { files.chat_template_json = {"the file", "<html>"}; }
  SECTION("not a template") { files.tokenizer_config = {"the file", R"({"chat_template": 1})"}; }
  SECTION("not UTF-8") { files.chat_template_jinja = {"the file", "caf\xE9"}; }
  SECTION("empty") { files.chat_template_jinja = {"the file", "\r\n"}; }
  const ChatTemplates templates(files, {});
  REQUIRE(templates.warnings().size() == 1);
  CHECK_THAT(templates.warnings().front(), Catch::StartsWith("the file: "));
  CHECK_THROWS_AS(chosen(false), InputError);
}

}  // namespace
}  // namespace tokserve::chat
