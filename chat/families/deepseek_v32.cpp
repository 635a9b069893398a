#include <cstddef>

#include "chat/families/deepseek.hpp"

namespace tokserve::chat::families {
namespace deepseek {
namespace {

constexpr Dsml kV32Dsml{"function_calls", "invoke", "parameter", /*is_v4=*/false};

class V32Renderer {
 public:
  explicit V32Renderer(PromptWriter& out)
      : out_(out), thinks_(read_reasoning(out.conversation().variables).is_on.value_or(false)) {
    for (const Message& message : out.messages()) {
      if (message.role == Role::kUser || message.role == Role::kDeveloper) last_user_ = &message;
    }
  }

  void render() {
    out_.markup(kBegin);
    write_tools(out_.tools());
    const std::span<const Message> messages = out_.messages();
    for (std::size_t i = 0; i < messages.size(); ++i) {
      const Message& message = messages[i];
      if (message.role == Role::kSystem) {
        write_content(message);
      } else if (message.role == Role::kAssistant) {
        const std::size_t start = out_.runtime().mark();
        write_assistant(message);
        out_.runtime().flag_as_generated(start);
      } else if (message.role != Role::kTool) {
        write_user(message);
      } else if (i == 0 || messages[i - 1].role != Role::kTool) {
        write_results(run_of(messages, i, [](const Message& m) { return m.role == Role::kTool; }));
      }
    }
  }

 private:
  // Only the turn that is under way shows its reasoning.
  [[nodiscard]] bool thinks_at(const Message& message) const noexcept {
    return thinks_ && (last_user_ == nullptr || &message >= last_user_);
  }

  void write_content(const Message& message) { out_.content(message, "\n", /*skips_empty=*/true); }

  void write_tools(std::span<const Tool> tools) {
    if (tools.empty()) return;
    out_.markup(
        "\n\n## Tools\n\nYou have access to a set of tools you can use to answer the user's "
        "question.\nYou can invoke functions by writing a \"<｜DSML｜function_calls>\" block like "
        "the following as part of your reply to the user:\n");
    write_example(out_, kV32Dsml, "$FUNCTION_NAME");
    out_.markup(
        "\n\nString and scalar parameters should be specified as is without any escaping or "
        "quotes, while lists and objects should use JSON format. The \"string\" attribute should "
        "be set to \"true\" for string type parameters and \"false\" for other types (numbers, "
        "booleans, arrays, objects).\n\nIf the thinking_mode is enabled, then after function "
        "results you should strongly consider outputting a thinking block. Here is an example:\n\n"
        "<｜DSML｜function_calls>\n...\n</｜DSML｜function_calls>\n\n"
        "<function_results>\n...\n</function_results>\n\n"
        "<think>...thinking about results</think>\n\n"
        "Here are the functions available in JSONSchema format:\n<functions>\n");
    write_schemas(out_, tools);
    out_.markup("\n</functions>\n");
  }

  void write_user(const Message& message) {
    out_.markup(kUser);
    if (message.role == Role::kDeveloper) {
      if (!message.has_text() && message.tools.empty())
        fail("a developer's message must have text or tools");
      write_tools(message.tools);
      out_.markup("\n\n# The user's message is: ");
    }
    write_content(message);
    if (out_.is_last(message) && !out_.conversation().add_generation_prompt) return;
    out_.markup(kAssistant, thinks_at(message) ? kThink : kEndOfThink);
  }

  void write_assistant(const Message& message) {
    last_assistant_ = &message;
    if (thinks_at(message)) {
      const std::string_view reasoning = message.reasoning.value_or("");
      if (reasoning.empty() && message.calls.empty()) {
        fail("with thinking on, an assistant's message after the last user's needs reasoning or ",
             "tool calls");
      }
      out_.text(reasoning, Role::kAssistant);
      if (out_.is_continued(message) && !message.has_text() && message.calls.empty()) return;
      out_.markup(kEndOfThink);
    }
    write_content(message);
    write_calls(out_, message, kV32Dsml);
    if (!out_.is_continued(message)) out_.markup(kEnd);
  }

  void write_results(std::span<const Message> results) {
    Runtime& runtime = out_.runtime();
    const auto calls = last_assistant_ != nullptr ? last_assistant_->calls : Message().calls;
    constexpr std::string_view kRule =
        "each of the assistant's calls needs an id of its own, and one result with that id";
    if (calls.size() != results.size()) fail(kRule);
    const StringIndex call_ids(calls, &ToolCall::id, runtime);
    if (call_ids.has_repeats()) fail(kRule);

    out_.markup("\n\n<function_results>");
    const ToolCall* call = calls.data();
    for (const Message* result : in_order_of_calls(results, call_ids, runtime)) {
      if (result->call_id != call++->id) fail(kRule);
      out_.markup("\n<result>");
      write_content(*result);
      out_.markup("</result>");
    }
    out_.markup("\n</function_results>\n\n", thinks_at(results.front()) ? kThink : kEndOfThink);
  }

  PromptWriter& out_;
  bool thinks_;
  const Message* last_user_ = nullptr;
  const Message* last_assistant_ = nullptr;  // So far.
};

}  // namespace
}  // namespace deepseek

void render_deepseek_v32(PromptWriter& out) { deepseek::V32Renderer(out).render(); }

}  // namespace tokserve::chat::families
