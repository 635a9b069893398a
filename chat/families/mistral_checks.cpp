#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "chat/families/mistral.hpp"

namespace tokserve::chat::families {
namespace {

constexpr std::size_t kMistralIdLength = 9;

bool is_ascii_letter_or_digit(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

void check_function_name(std::string_view name) {
  constexpr std::size_t kLongest = 64;
  const auto is_allowed = [](char c) {
    return is_ascii_letter_or_digit(c) || c == '_' || c == '-';
  };
  if (name.empty() || name.size() > kLongest || !std::ranges::all_of(name, is_allowed)) {
    fail("the name ", in_quotes(name), " must be 1 to 64 letters, digits, underscores or dashes");
  }
}

void check_call_id(std::string_view given, int version) {
  const std::string_view id = mistral_call_id(given);
  if (id.empty() || id == "null") fail("each call and each result needs an id");
  if (version < 13 &&
      (id.size() != kMistralIdLength || !std::ranges::all_of(id, is_ascii_letter_or_digit))) {
    fail("the id ", in_quotes(given), " must end in 9 letters or digits");
  }
}

void check_thinking(const Message& message, const MistralFormat& format) {
  const bool has_parts = std::ranges::any_of(message.content, &ContentPart::is_thinking);
  if (!has_parts && !message.reasoning) return;
  if (format.version < 13 || !format.has_thinking) fail("this model takes no reasoning");
  if (has_parts && message.reasoning) fail("a message cannot have both reasoning and thinking");
  if (message.role != Role::kAssistant && (message.role != Role::kSystem || format.version >= 15)) {
    fail("only the assistant's messages can have thinking");
  }
}

void check_order(Role before, Role role) {
  const bool follows_answer = before == Role::kAssistant || before == Role::kTool;
  if (role == Role::kTool && !follows_answer) fail("a tool's message must follow the assistant's");
  if (role == Role::kSystem && follows_answer) {
    fail("a system message cannot follow the assistant's or a tool's");
  }
}

// `turn` is a message of the assistant, and all up to its next.
void check_results(std::span<const Message> turn, bool is_last, int version, Runtime& runtime) {
  constexpr std::string_view kRule =
      "each call needs an id of its own, and one result with that id";
  const std::span<const ToolCall> calls = turn.front().calls;
  const auto count =
      static_cast<std::size_t>(std::ranges::count(turn, Role::kTool, &Message::role));
  if (count != calls.size() && !is_last) fail(kRule);
  if (version < 11) return;

  const auto id_of = [](const ToolCall& call) { return mistral_call_id(call.id); };
  const StringIndex ids(calls, id_of, runtime);
  if (ids.has_repeats()) fail(kRule);
  const std::span<bool> is_answered = runtime.arena().allocate<bool>(calls.size());
  std::ranges::fill(is_answered, false);
  for (const Message& message : turn) {
    if (message.role != Role::kTool) continue;
    const std::optional<std::size_t> call = ids.find(mistral_call_id(message.call_id));
    if (!call || std::exchange(is_answered[*call], true)) fail(kRule);
  }
}

}  // namespace

std::string_view mistral_call_id(std::string_view id) noexcept {
  std::size_t begin = id.size();
  for (std::size_t count = 0; count < kMistralIdLength && begin > 0; ++count) {
    begin -= utf8::before(id, begin).size;
  }
  return id.substr(begin);
}

void check_mistral_conversation(const PromptWriter& out, const MistralFormat& format) {
  for (const Tool& tool : out.tools()) check_function_name(tool.name);
  const std::span<const Message> messages = out.messages();
  if (messages.back().role == Role::kAssistant && out.conversation().add_generation_prompt) {
    fail("the last message is the assistant's, so set continue_final_message, or turn ",
         "add_generation_prompt off");
  }
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Message& message = messages[i];
    out.runtime().spend(1 + message.content.size() + 8 * message.calls.size());
    if (!message.tools.empty()) fail("a message cannot have tools of its own");
    check_order(i > 0 ? messages[i - 1].role : Role::kSystem, message.role);
    check_thinking(message, format);
    if (message.role == Role::kTool) check_call_id(message.call_id, format.version);
    for (const ToolCall& call : message.calls) {
      check_function_name(call.name);
      check_call_id(call.id, format.version);
    }
    if (message.role != Role::kAssistant) continue;
    const auto is_others = [](const Message& next) { return next.role != Role::kAssistant; };
    const auto turn = messages.subspan(i, 1 + run_of(messages, i + 1, is_others).size());
    check_results(turn, out.is_last(turn.back()), format.version, out.runtime());
  }
}

}  // namespace tokserve::chat::families
