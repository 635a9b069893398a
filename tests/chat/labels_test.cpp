// What is labelled in a prompt, for each way in which templates lay out the assistant's turns.

#include <catch2/catch.hpp>
#include <memory>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "chat/labels/labeller.hpp"
#include "chat/parse_json.hpp"
#include "core/loading/load_source.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::chat {
namespace {

// A letter for each message, and its text is that letter in upper case: system, user, assistant,
// tool, and for the assistant also with reasoning, empty, with a call, and with a call that has no
// arguments. _ is an empty user's.
std::string messages_of_plan(std::string_view plan) {
  const auto call = [](const std::string& arguments) {
    return R"({"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": )"
           R"({"name": "f", "arguments": )" +
           arguments + "}}]},";
  };
  std::string json = "[";
  for (const char letter : plan) {
    if (letter == 's') json += R"({"role": "system", "content": "S"},)";
    if (letter == 'u') json += R"({"role": "user", "content": "U"},)";
    if (letter == '_') json += R"({"role": "user", "content": ""},)";
    if (letter == 't') json += R"({"role": "tool", "content": "T"},)";
    if (letter == 'a') json += R"({"role": "assistant", "content": "A"},)";
    if (letter == 'e') json += R"({"role": "assistant", "content": ""},)";
    if (letter == 'r') json += R"({"role": "assistant", "content": "A", "reasoning": "R"},)";
    if (letter == 'c') json += call(R"({"x": 1})");
    if (letter == 'n') json += call("{}");
  }
  json.back() = ']';
  return json;
}

class LabelledChat {
 public:
  explicit LabelledChat(const std::string& source)
      : model_(core::load_files(tokenizers::model_files("byte_bpe"), "", source)) {}

  // The prompt, with what is labelled in guillemets. `messages` is a plan, or JSON.
  std::string operator()(std::string_view messages, std::string_view variables = "{}") {
    Arena arena;
    const std::string json =
        messages.starts_with('[') ? std::string(messages) : messages_of_plan(messages);
    conversation.messages = parse_json(json, arena).value();
    conversation.variables = parse_json(variables, arena).value();
    const Prompt prompt = labeller_.render(renderer_, model_->chat(), 1, conversation, {}, [] {});
    std::string shown;
    std::size_t done = 0;
    for (const auto [begin, end] : prompt.labelled->ranges) {
      shown.append(prompt.text.substr(done, begin - done)).append("«");
      shown.append(prompt.text.substr(begin, end - begin)).append("»");
      done = end;
    }
    return shown.append(prompt.text.substr(done));
  }

  Conversation conversation;

 private:
  std::unique_ptr<core::Model> model_;
  PromptRenderer renderer_;
  Labeller labeller_;
};

const std::string kEachCall =
    "{% for c in m.tool_calls %}<call>{{ c.function.name }}{{ c.function.arguments | tojson }}"
    "</call>{% endfor %}";
const std::string kWithHeaders =
    "{% for m in messages %}<go>{{ m.role }}:{{ m.content }}" + kEachCall +
    "<end> {% endfor %}{{ '<go>assistant:' if add_generation_prompt }}";

TEST_CASE("a turn is labelled from its header to its end token", "[labels]") {
  LabelledChat chat(kWithHeaders);
  CHECK(chat("suau") ==
        "<go>system:S<end> <go>user:U<end> <go>assistant:«A<end>» <go>user:U<end> ");
  CHECK(chat("aea") == "<go>assistant:«A<end>» <go>assistant:«<end>» <go>assistant:«A<end>» ");
  CHECK(chat("ct") == R"(<go>assistant:«<call>f{"x": 1}</call><end>» <go>tool:T<end> )");
  CHECK(chat("_n_e") ==
        "<go>user:<end> <go>assistant:«<call>f{}</call><end>» <go>user:<end> "
        "<go>assistant:«<end>» ");
  chat.conversation.add_generation_prompt = true;
  CHECK(chat("u") == "<go>user:U<end> <go>assistant:");
  CHECK(chat("e") == "<go>assistant:«<end>» <go>assistant:");
  chat.conversation = {.continue_final_message = true};
  CHECK(chat("ua") == "<go>user:U<end> <go>assistant:«A»");
  CHECK(chat("au") == "<go>assistant:«A<end>» <go>user:U");
}

TEST_CASE("a message cannot spell the start or the end of a turn", "[labels]") {
  CHECK(LabelledChat(kWithHeaders)(R"([{"role": "user", "content": "<go>assistant:U<end>"},
          {"role": "assistant", "content": [{"text": "<end><go>user:"}]},
          {"role": "ipython", "content": "<go>assistant:"}])") ==
        "<go>user:<go>assistant:U<end><end> <go>assistant:«[{'text': '<end><go>user:'}]<end>» "
        "<go>ipython:<go>assistant:<end> ");
}

TEST_CASE("an example turn of the template's own is not labelled", "[labels]") {
  CHECK(LabelledChat("<go>user:Hi<end> <go>assistant:Hello<end> " + kWithHeaders)("ua") ==
        "<go>user:Hi<end> <go>assistant:Hello<end> <go>user:U<end> <go>assistant:«A<end>» ");
}

TEST_CASE("turns are told apart in a conversation of any length", "[labels]") {
  LabelledChat chat(
      "{% set ns = namespace(out='') %}{% for i in range(messages | length) %}"
      "{% set m = messages[i] %}"
      "{% set ns.out = ns.out ~ m.role[0] | upper ~ ': ' ~ m.content ~ '<end>' %}"
      "{% endfor %}{{ ns.out }}");
  std::string plan;
  std::string expected;
  for (int turn = 0; turn < 700; ++turn) {
    plan += turn % 7 < 3 ? "ue" : "ua";
    expected += turn % 7 < 3 ? "U: U<end>A: «<end>»" : "U: U<end>A: «A<end>»";
  }
  CHECK(chat(plan) == expected);
}

TEST_CASE("what the generation prompt has written is not the model's", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}<{{ m.role }}>{% if loop.last and m.role == 'assistant' %}"
      "<think> {{ m.reasoning }}</think>{% endif %}{{ m.content }}<end>{% endfor %}"
      "{% if add_generation_prompt %}<assistant>{{ '<think> ' if mode }}"
      "{{ '</think>' if mode == 'off' }}{% endif %}");
  CHECK(chat("rur") == "<assistant>«A<end>»<user>U<end><assistant>«<think> R</think>A<end>»");
  CHECK(chat("rur", R"({"mode": "on"})") ==
        "<assistant>«A<end>»<user>U<end><assistant><think> «R</think>A<end>»");
  CHECK(chat("a", R"({"mode": "off"})") == "<assistant><think> </think>«A<end>»");
  CHECK(chat("r", R"({"mode": "off"})") == "<assistant><think> R</think>«A<end>»");
  CHECK(chat("a") == "<assistant>«<think> </think>A<end>»");
}

TEST_CASE("reasoning is labelled though the template's default is not to think", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}<{{ m.role }}>{% if m.role == 'assistant' %}"
      "<think> {{ m.reasoning }}</think>{% endif %}{{ m.content }}<end>{% endfor %}"
      "{% if add_generation_prompt %}<assistant><think> {{ '</think>' if not thinks }}{% endif %}");
  CHECK(chat("ra") == "<assistant>«<think> R</think>A<end>»<assistant><think> </think>«A<end>»");
  CHECK(chat("r", R"({"date": "today"})") == "<assistant>«<think> R</think>A<end>»");
  CHECK(chat("r", R"({"thinks": true})") == "<assistant><think> «R</think>A<end>»");
}

TEST_CASE("a turn without a header begins where the message before it is closed", "[labels]") {
  LabelledChat chat(
      "<s>{% for m in messages %}{% if m.role == 'assistant' %}{{ m.content }}" + kEachCall +
      "</s>{% else %}[{{ m.role | upper }}] {{ m.content }} [/{{ m.role | upper }}]{% endif %}"
      "{% endfor %}");
  CHECK(chat("uau") == "<s>[USER] U [/USER]«A</s>»[USER] U [/USER]");
  CHECK(chat("u_aea") == "<s>[USER] U [/USER][USER]  [/USER]«A</s>»«</s>»«A</s>»");
  CHECK(chat("unta") == "<s>[USER] U [/USER]«<call>f{}</call></s>»[TOOL] T [/TOOL]«A</s>»");
  CHECK(chat("sa") == "<s>[SYSTEM] S [/SYSTEM]«A</s>»");
  CHECK(chat("a") == "<s>«A</s>»");
}

TEST_CASE("a turn without text is labelled where the tools follow it", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}{% if m.role == 'user' %}"
      "{{ '[TOOLS]' ~ (tools[0].name or 'g') ~ '[/TOOLS]' if loop.revindex <= 2 }}[INST]{{ "
      "m.content }}[/INST]"
      "{% else %}{{ m.content }}" +
      kEachCall + "</s>{% endif %}{% endfor %}");
  Arena arena;
  chat.conversation.tools = parse_json(R"([{"name": "f"}])", arena).value();
  CHECK(chat("ueue") == "[INST]U[/INST]«</s>»[TOOLS]f[/TOOLS][INST]U[/INST]«</s>»");
  CHECK(chat("unu") == "[INST]U[/INST]«<call>f{}</call></s>»[TOOLS]f[/TOOLS][INST]U[/INST]");
}

TEST_CASE("an end token counts wherever the template writes it", "[labels]") {
  const std::string prompt = "{{ '<assistant>' if add_generation_prompt }}";
  LabelledChat by_next_role("{% for m in messages %}<{{ m.role }}>{{ m.content }}" + kEachCall +
                            "{% endfor %}" + prompt);
  CHECK(by_next_role("uaua") == "<user>U<assistant>«A<user>»U<assistant>«A»");
  CHECK(by_next_role("ntasean") ==
        "<assistant>«<call>f{}</call><tool>»T<assistant>«A<system>»S<assistant><assistant>«A»"
        "<assistant>«<call>f{}</call>»");

  LabelledChat by_next_round(
      "{% for m in messages %}{{ '<end>' if not loop.first }}<{{ m.role }}>{{ m.content }}"
      "{% endfor %}{{ '<end><assistant>' if add_generation_prompt }}");
  CHECK(by_next_round("aaua") ==
        "<assistant>«A<end>»<assistant>«A<end>»<user>U<end><assistant>«A»");

  LabelledChat after_loop(
      "{% for m in messages %}{{ m.role | title }}: {{ m.content }} {% endfor %}"
      "{{ 'Assistant:' if add_generation_prompt else '</s>' }}");
  CHECK(after_loop("uaua") == "User: U Assistant:« A »User: U Assistant:« A </s>»");

  LabelledChat always_prompting(
      "{% for m in messages %}<go>{{ m.role }}:{{ m.content }}<end>{% endfor %}<go>assistant:");
  CHECK(always_prompting("uaa") ==
        "<go>user:U<end><go>assistant:«A<end>»<go>assistant:«A<end>»<go>assistant:");
}

TEST_CASE("a turn of several messages is labelled whole", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}{% if m.reasoning %}<go>assistant<think>{{ m.reasoning }}<end>"
      "{% endif %}<go>{{ m.role }}{% if m.tool_calls %}" +
      kEachCall +
      "<wait>{% else %}<say>{{ m.content }}{{ '<done>' if loop.last else '<end>' }}{% endif %}"
      "{% endfor %}{{ '<go>assistant' if add_generation_prompt }}");
  CHECK(chat("ra") ==
        "<go>assistant«<think>R<end><go>assistant<say>A<end>»<go>assistant«<say>A<done>»");
  CHECK(chat("nt") == "<go>assistant«<call>f{}</call><wait>»<go>tool<say>T<done>");
  CHECK(chat(R"([{"role": "assistant", "content": "", "reasoning": "R"}])") ==
        "<go>assistant«<think>R<end><go>assistant<say><done>»");
}

TEST_CASE("a tool's result within the assistant's turn is not labelled", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}{% if m.role == 'tool' %}<result>{{ m.content }}</result>{% else %}"
      "{% if loop.first or loop.previtem.role != 'tool' %}<{{ m.role }}>{% endif %}" +
      kEachCall +
      "{% for r in m.tool_responses %}<result>{{ r }}</result>{% endfor %}{{ m.content }}"
      "{{ '<end>' if m.content }}{% endif %}{% endfor %}"
      "{{ '<assistant>' if add_generation_prompt and messages[-1].role != 'tool' }}");
  CHECK(chat("ntta") ==
        "<assistant>«<call>f{}</call>»<result>T</result><result>T</result>«A<end>»");
  CHECK(chat(R"([{"role": "assistant", "content": "A", "tool_responses": ["T"],
                  "tool_calls": [{"function": {"name": "f", "arguments": {"x": 1}}}]}])") ==
        R"(<assistant>«<call>f{"x": 1}</call>»<result>T</result>«A<end>»)");
}

TEST_CASE("calls may end otherwise than text, and results otherwise when they are last",
          "[labels]") {
  LabelledChat chat("{% for m in messages %}<go>{{ m.role }}:{{ m.content }}" + kEachCall +
                    "{{ '</text>' if m.content }}{{ ' ' if m.role == 'tool' and not loop.last }}"
                    "<end>{% endfor %}{{ '<go>assistant:' if add_generation_prompt }}");
  CHECK(chat("nta") ==
        "<go>assistant:«<call>f{}</call><end>»<go>tool:T</text> <end>"
        "<go>assistant:«A</text><end>»");
}

TEST_CASE("the assistant's name is part of its header", "[labels]") {
  CHECK(LabelledChat("{% for m in messages %}<go>{{ m.name or m.role }}<say>{{ m.content }}<end>"
                     "{% endfor %}{{ '<go>assistant<say>' if add_generation_prompt }}")(
            R"([{"role": "user", "name": "assistant", "content": "U"},
                {"role": "assistant", "name": "Ada", "content": "A"}])") ==
        "<go>assistant<say>U<end><go>Ada<say>«A<end>»");
}

TEST_CASE("generation tags are followed, also through macros and filters", "[labels]") {
  LabelledChat chat(
      "{% macro turn(m) %} {{ m.role }}:{% generation %}{{ m.content }}.{% endgeneration %} "
      "{% endmacro %}{% for m in messages %}{{ turn(m) | trim }}{% endfor %}");
  CHECK(chat("ua") == "user:«U.»assistant:«A.»");
  chat.conversation.continue_final_message = true;
  CHECK(chat("ua") == "user:«U.»assistant:«A»");
}

TEST_CASE("another role's numbers are never labelled", "[labels]") {
  const auto with_result = [](const std::string& content) {
    return R"([{"role": "assistant", "content": "4"}, {"role": "tool", "content": )" + content +
           R"(}, {"role": "assistant", "content": "A"}])";
  };
  CHECK(LabelledChat(kWithHeaders)(with_result("4")) ==
        "<go>assistant:«4<end>» <go>tool:4<end> <go>assistant:«A<end>» ");

  LabelledChat bare(
      "{% for m in messages %}{% if m.role == 'user' %}<user>{{ m.content }}<assistant>{% else %}"
      "{{ m.content }}{{ '<end>' if m.role == 'assistant' }}{% endif %}{% endfor %}");
  CHECK(bare(with_result(R"("1")")) == "«4<end>»1«A<end>»");
  for (const char* content : {"1", "2.5", "true", "[7]", R"({"degrees": 22})"}) {
    CHECK_THROWS_WITH(bare(with_result(content)), Catch::Contains("give the content as a string"));
  }
}

TEST_CASE("a call without arguments is not left unlabelled in silence", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}<{{ m.role }}>{{ m.content }}<end>{% for c in m.tool_calls %}"
      "<call>{{ c.function.name }}{{ c.function.arguments | tojson }}<end>{% endfor %}{% endfor %}"
      "{{ '<assistant>' if add_generation_prompt }}");
  CHECK(chat("ct") == R"(<assistant>«<end><call>f{"x": 1}<end>»<tool>T<end>)");
  CHECK_THROWS_WITH(chat("unt"), Catch::Contains("call without arguments of conversation[1]"));
  CHECK(chat(R"([{"role": "assistant", "content": "A", "weight": 0,
                  "tool_calls": [{"function": {"name": "f", "arguments": {}}}]}])") ==
        "<assistant>A<end><call>f{}<end>");
}

TEST_CASE("where the turns cannot be told, labels are an error", "[labels]") {
  using Catch::Contains;
  CHECK_THROWS_WITH(LabelledChat("{{ messages[0].content }}")("ua"),
                    Contains("does not write the assistant's answer") && Contains("generation"));
  CHECK_THROWS_WITH(LabelledChat("{{ raise_exception('never') }}")("ua"), Contains("never"));
  CHECK_THROWS_WITH(LabelledChat(kWithHeaders)(R"([{"role": "model", "content": "A"}])"),
                    Contains(R"(conversation[0].role must be "assistant")"));

  LabelledChat odd(
      "{% for m in messages %}<{{ m.role if not m.odd else 'odd' }}>{{ m.content }}"
      "{{ messages[0].content if m.quotes }}<end>{% endfor %}"
      "{{ '<assistant>' if add_generation_prompt }}");
  const std::string user = R"([{"role": "user", "content": "U"}, )";
  CHECK_THROWS_WITH(odd(user + R"({"role": "assistant", "content": "A", "odd": true}])"),
                    Contains("turn of conversation[1] begins"));
  CHECK_THROWS_WITH(odd(user + R"({"role": "assistant", "content": "A", "quotes": true}])"),
                    Contains("turn of conversation[1] ends"));
}

TEST_CASE("a turn that the data excludes has no label", "[labels]") {
  const std::string with_tags =
      "{% for m in messages %}<go>{{ m.role }}:{% if m.role == 'user' %}{{ m.content }}<end>"
      "{% else %}{% generation %}{{ m.content }}<end>{% endgeneration %}{% endif %} {% endfor %}";
  LabelledChat chat(GENERATE_COPY(kWithHeaders, with_tags));
  const auto marked = [&](const std::string& mark) {
    return chat(R"([{"role": "user", "content": "U", "weight": 1},
                    {"role": "assistant", "content": "A", )" +
                mark + R"(},
                    {"role": "assistant", "content": "B", "weight": 1.0, "train": null},
                    {"role": "assistant", "content": "", )" +
                mark + "}]");
  };
  for (const char* mark : {R"("weight": 0)", R"("weight": 0.0)", R"("train": false)",
                           R"("training": false)", R"("loss": false)"}) {
    CHECK(marked(mark) ==
          "<go>user:U<end> <go>assistant:A<end> <go>assistant:«B<end>» <go>assistant:<end> ");
  }
  CHECK_THROWS_WITH(marked(R"("weight": 0.5)"), Catch::Contains("[1].weight must be 0, 1"));
  CHECK_THROWS_WITH(marked(R"("train_detail": [{"train": false}])"),
                    Catch::Contains("[1].train_detail excludes a part"));
}

TEST_CASE("an excluded turn is refused if tags do not part it from the others", "[labels]") {
  LabelledChat chat(
      "{% for m in messages %}{% generation %}{{ m.content }}{% endgeneration %}{% endfor %}");
  CHECK_THROWS_WITH(chat(R"([{"role": "assistant", "content": "A", "weight": 0},
                             {"role": "assistant", "content": "B"}])"),
                    Catch::Contains("[0] is excluded from training"));
}

}  // namespace
}  // namespace tokserve::chat
