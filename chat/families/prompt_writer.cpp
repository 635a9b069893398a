#include "chat/families/prompt_writer.hpp"

#include <utility>

#include "chat/parse_json.hpp"

namespace tokserve::chat::families {
namespace {

// Calls visit(text, whether it is the first).
void for_each_text(const Message& message, bool skips_empty, const auto& visit) {
  if (!message.refusal.empty()) return visit(message.refusal, true);
  bool is_first = true;
  for (const ContentPart& part : message.content) {
    if (part.is_thinking)
      fail("it has no parts of the type thinking; send the message's reasoning");
    if (!skips_empty || !part.text.empty()) visit(part.text, std::exchange(is_first, false));
  }
}

}  // namespace

PromptWriter::PromptWriter(const Conversation& conversation, Runtime& runtime,
                           const MemoryGuard& guard)
    : conversation_(conversation),
      runtime_(runtime),
      guard_(guard),
      messages_(read_messages(conversation, runtime)),
      tools_(read_tool_list(conversation.tools, "tools", runtime)) {}

void PromptWriter::make_developers_system() noexcept {
  for (Message& message : messages_) {
    if (message.role == Role::kDeveloper) message.role = Role::kSystem;
  }
}

void PromptWriter::content(const Message& message, std::string_view separator, bool skips_empty) {
  for_each_text(message, skips_empty, [&](std::string_view part, bool is_first) {
    if (!is_first) text(separator, message.role);
    text(part, message.role);
  });
}

void PromptWriter::content_in_pieces(const Message& message) {
  for_each_text(message, /*skips_empty=*/true, [&](std::string_view part, bool is_first) {
    if (!is_first) seams_.push_back(runtime_.arena(), runtime_.mark());
    text(part, message.role);
  });
}

std::optional<Value> PromptWriter::parse(std::string_view json) {
  if (json.starts_with("\xEF\xBB\xBF")) return std::nullopt;  // The parser would skip a BOM.
  runtime_.spend_on_scanning(json.size());
  return parse_json(json, runtime_.arena(), guard_);
}

void StringIndex::sort(Runtime& runtime) {
  std::ranges::sort(entries_, [&runtime](const Entry& left, const Entry& right) {
    runtime.spend_on_copying(std::min(left.key.size(), right.key.size()));
    return left < right;
  });
}

std::optional<std::size_t> StringIndex::find(std::string_view key) const noexcept {
  const auto after = std::ranges::upper_bound(entries_, key, {}, &Entry::key);
  if (after == entries_.begin() || (after - 1)->key != key) return std::nullopt;
  return (after - 1)->place;
}

bool StringIndex::has_repeats() const noexcept {
  return std::ranges::adjacent_find(entries_, {}, &Entry::key) != entries_.end();
}

std::span<const Message* const> in_order_of_calls(std::span<const Message> messages,
                                                  const StringIndex& calls, Runtime& runtime) {
  struct Result {
    std::size_t call;
    const Message* message;
  };
  std::span<Result> results = runtime.arena().allocate<Result>(messages.size());
  std::size_t count = 0;
  for (const Message& message : messages) {
    if (message.role != Role::kTool) continue;
    runtime.spend_on_scanning(message.call_id.size());
    results[count++] = {calls.find(message.call_id).value_or(0), &message};
  }
  results = results.first(count);
  std::ranges::sort(results, [&runtime](const Result& left, const Result& right) {
    runtime.spend();
    return std::pair(left.call, left.message) < std::pair(right.call, right.message);
  });
  const std::span<const Message*> ordered = runtime.arena().allocate<const Message*>(count);
  std::ranges::transform(results, ordered.begin(), &Result::message);
  return ordered;
}

}  // namespace tokserve::chat::families
