// Harmony's own code encodes the parts of a header apart. Those that meet without a special token
// between them meet before a space and a letter, where its pattern ends a word anyway. Only the
// parts of a question or of an answer need seams.
#include "chat/families/harmony.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <string>

#include "base/messages.hpp"

namespace tokserve::chat::families {
namespace {

constexpr std::string_view kGenerationPrompt = "<|start|>assistant";

std::string local_date() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> room{};
  return {room.data(), std::strftime(room.data(), room.size(), "%Y-%m-%d", &local)};
}

std::string_view harmony_effort(Value variables) {
  const Reasoning reasoning = read_reasoning(variables);
  if (reasoning.is_on == false) fail("its reasoning cannot be turned off");
  if (reasoning.effort.is_none()) return "medium";
  for (const std::string_view name : {"low", "medium", "high"}) {
    if (reasoning.effort.is_string() && reasoning.effort.text() == name) return name;
  }
  fail("reasoning_effort must be low, medium or high");
}

class HarmonyRenderer {
 public:
  explicit HarmonyRenderer(PromptWriter& out) : out_(out) {
    std::size_t count = 0;
    for (const Message& message : out.messages()) {
      count += message.calls.size();
      if (is_final_answer(message)) last_answer_ = &message;
    }
    calls_ = out.runtime().arena().allocate<ToolCall>(count);
    auto next = calls_.begin();
    for (const Message& message : out.messages()) next = std::ranges::copy(message.calls, next).out;
    call_ids_ = StringIndex(calls_, &ToolCall::id, out.runtime());
  }

  void render(std::string_view date) {
    if (out_.conversation().continue_final_message) fail("it cannot continue the final message");
    write_system(date);
    std::span<const Message> rest = out_.messages();
    const Message* instructions = nullptr;
    if (rest.front().role == Role::kSystem || rest.front().role == Role::kDeveloper) {
      instructions = &rest.front();
      rest = rest.subspan(1);
    }
    const bool says_anything =
        instructions != nullptr && (instructions->has_text() || !instructions->tools.empty());
    if (says_anything || !out_.tools().empty()) {
      write_developer(instructions, out_.tools());
    }
    for (const Message& message : rest) write(message);
    if (out_.conversation().add_generation_prompt) out_.markup(kGenerationPrompt);
  }

 private:
  static bool is_final_answer(const Message& message) noexcept {
    return message.role == Role::kAssistant && message.calls.empty() && message.has_text();
  }

  void write_system(std::string_view date) {
    out_.markup(
        "<|start|>system<|message|>You are ChatGPT, a large language model trained by OpenAI.\n"
        "Knowledge cutoff: 2024-06\nCurrent date: ");
    out_.text(date);
    out_.markup("\n\nReasoning: ", harmony_effort(out_.conversation().variables),
                "\n\n# Valid channels: analysis, commentary, final. "
                "Channel must be included for every message.");
    const auto has_tools = [](const Message& message) { return !message.tools.empty(); };
    if (!out_.tools().empty() || std::ranges::any_of(out_.messages(), has_tools)) {
      out_.markup("\nCalls to these tools must go to the commentary channel: 'functions'.");
    }
    out_.markup("<|end|>");
  }

  // `message` may be null. Its own tools follow the others.
  void write_developer(const Message* message, std::span<const Tool> tools) {
    out_.markup("<|start|>developer<|message|>");
    if (message != nullptr) {
      out_.markup("# Instructions\n\n");
      out_.content(*message, "");
    }
    if (!tools.empty() || (message != nullptr && !message->tools.empty())) {
      out_.markup(message != nullptr ? "\n\n" : "",
                  "# Tools\n\n## functions\n\nnamespace functions {\n\n");
      write_harmony_functions(out_, tools);
      if (message != nullptr) write_harmony_functions(out_, message->tools);
      out_.markup("} // namespace functions");
    }
    out_.markup("<|end|>");
  }

  void write(const Message& message) {
    switch (message.role) {
      case Role::kSystem:
      case Role::kDeveloper: return write_developer(&message, {});
      case Role::kUser: return write_body("<|start|>user", message);
      case Role::kAssistant: return write_assistant(message);
      case Role::kTool: return write_result(message);
    }
  }

  void write_body(std::string_view header, const Message& message) {
    out_.markup(header, "<|message|>");
    if (message.role == Role::kUser || is_final_answer(message)) {
      out_.content_in_pieces(message);
    } else {
      out_.content(message, "");
    }
    out_.markup("<|end|>");
  }

  // The generation prompt has the header of a turn's first message, and the model writes the rest.
  void write_assistant(const Message& message) {
    Runtime& runtime = out_.runtime();
    const std::size_t start = runtime.mark() + kGenerationPrompt.size();
    write_messages_of_turn(message);
    runtime.flag_as_generated(std::min(start, runtime.mark()));
  }

  void write_messages_of_turn(const Message& message) {
    if (!message.calls.empty() && message.has_text()) {
      write_body("<|start|>assistant<|channel|>commentary", message);
    }
    const bool is_answered = last_answer_ != nullptr && &message <= last_answer_;
    if (!is_answered && !message.reasoning.value_or("").empty()) {
      out_.markup("<|start|>assistant<|channel|>analysis<|message|>");
      out_.text(*message.reasoning, Role::kAssistant);
      out_.markup("<|end|>");
    }
    for (const ToolCall& call : message.calls) write_call(call);
    if (is_final_answer(message)) write_body("<|start|>assistant<|channel|>final", message);
  }

  void write_call(const ToolCall& call) {
    out_.markup("<|start|>assistant to=functions.");
    out_.text(call.name, Role::kAssistant);
    out_.markup("<|channel|>commentary json<|message|>");
    if (call.arguments.is_string()) {
      out_.text(call.arguments.text(), Role::kAssistant);
    } else {
      out_.json(call.arguments, kCompactSerdeJson);
    }
    out_.markup("<|call|>");
  }

  void write_result(const Message& message) {
    if (message.call_id.empty() && calls_.size() > 1) {
      fail("with several calls, each needs an id and each result a tool_call_id");
    }
    const std::optional<std::size_t> call = call_ids_.find(message.call_id);
    if (!call) fail("no call has the tool_call_id ", in_quotes(message.call_id));
    out_.markup("<|start|>functions.");
    out_.text(calls_[*call].name);
    write_body("<|channel|>commentary to=assistant", message);
  }

  PromptWriter& out_;
  const Message* last_answer_ = nullptr;  // Reasoning up to there is dropped.
  std::span<ToolCall> calls_;             // Of all the messages.
  StringIndex call_ids_;
};

}  // namespace

void render_harmony(PromptWriter& out, std::string_view date) {
  HarmonyRenderer(out).render(date.empty() ? local_date() : std::string(date));
}

}  // namespace tokserve::chat::families
