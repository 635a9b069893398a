#include "chat/labels/blind_spots.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <unordered_set>

#include "base/errors.hpp"
#include "chat/labels/excluded_turns.hpp"

namespace tokserve::chat {
namespace {

bool is_by_assistant(Value message) noexcept {
  const Value role = message.find("role");
  return role.is_string() && role.text() == "assistant";
}

bool holds_number(Value value) noexcept {
  if (value.is_list()) return std::ranges::any_of(value.items(), holds_number);
  if (value.is_dict()) return std::ranges::any_of(value.entries(), holds_number, &DictEntry::value);
  return !value.is_string() && !value.is_none() && !value.is_undefined();
}

bool is_other_role_with_number(Value message) noexcept {
  return holds_number(message.find("content")) && !is_by_assistant(message);
}

Value change_numbers(Value value, Arena& arena) {
  if (value.is_list()) {
    const std::span<Value> items = arena.allocate<Value>(value.items().size());
    std::ranges::transform(value.items(), items.begin(),
                           [&](Value item) { return change_numbers(item, arena); });
    return Value::list(items);
  }
  if (value.is_dict()) {
    const std::span<DictEntry> entries = arena.allocate<DictEntry>(value.entries().size());
    std::ranges::transform(value.entries(), entries.begin(), [&](const DictEntry& entry) {
      return DictEntry{entry.key, change_numbers(entry.value, arena)};
    });
    return Value::dict(entries);
  }
  if (!holds_number(value)) return value;
  if (value.kind() == Value::Kind::kBoolean) return Value::boolean(!value.as_boolean());
  return Value::integer(value.is_integral() && value.as_integer() == 1 ? 2 : 1);
}

// Empty if the call has arguments.
std::string_view name_of_bare_call(Value call) noexcept {
  const Value function = call.find("function").is_dict() ? call.find("function") : call;
  const Value arguments = function.find("arguments");
  if (arguments.is_dict() && !arguments.entries().empty()) return {};
  const Value name = function.find("name");
  return name.is_string() ? name.text() : std::string_view();
}

// The names and ids from the assistant's messages that stand in the prompt, but never in a turn.
std::unordered_set<std::string_view> unlabelled_names(const Prompt& prompt,
                                                      const tokenizers::LabelledText& labelled) {
  using Range = tokenizers::LabelledText::Range;
  std::unordered_set<std::string_view> inside;
  std::unordered_set<std::string_view> outside;
  for (std::size_t at = 0, size = 0; at < prompt.authors.size(); at += size) {
    size = tokenizers::first_run_size(prompt.authors.subspan(at));
    if (prompt.authors[at] != tokenizers::Author::kAssistant) continue;
    const auto range = std::ranges::upper_bound(labelled.ranges, at, {}, &Range::end);
    const bool is_inside = range != labelled.ranges.end() && range->begin <= at;
    (is_inside ? inside : outside).insert(prompt.text.substr(at, size));
  }
  for (const std::string_view name : inside) outside.erase(name);
  return outside;
}

}  // namespace

std::optional<Value> with_other_numbers(Value messages, Arena& arena) {
  if (std::ranges::none_of(messages.items(), is_other_role_with_number)) return std::nullopt;
  const std::span<Value> changed = arena.allocate<Value>(messages.items().size());
  std::ranges::transform(messages.items(), changed.begin(), [&](Value message) {
    if (!is_other_role_with_number(message)) return message;
    return arena.with(message, "content", change_numbers(message.find("content"), arena));
  });
  return Value::list(changed);
}

std::string labelled_text(const Prompt& prompt) {
  std::string text;
  if (!prompt.labelled) return text;
  for (const auto [begin, end] : prompt.labelled->ranges) {
    text += prompt.text.substr(begin, end - begin);
  }
  return text;
}

void check_bare_calls(const Conversation& conversation, const Prompt& prompt,
                      const tokenizers::LabelledText& labelled) {
  std::optional<std::unordered_set<std::string_view>> unlabelled;
  const std::span<const Value> messages = conversation.messages.items();
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const Value calls = messages[index].find("tool_calls");
    if (!calls.is_list() || is_excluded(conversation, index)) continue;
    for (const Value call : calls.items()) {
      const std::string_view name = name_of_bare_call(call);
      if (name.empty()) continue;
      if (!unlabelled) unlabelled = unlabelled_names(prompt, labelled);
      if (!unlabelled->contains(name)) continue;
      const std::string param(conversation.param);
      throw InputError(ErrorCause::kTemplateFailed,
                       "the chat template does not show that the call without arguments of " +
                           param + '[' + std::to_string(index) +
                           "] is in the assistant's turn, so it cannot be labelled; give the "
                           "template {% generation %} tags",
                       param);
    }
  }
}

}  // namespace tokserve::chat
