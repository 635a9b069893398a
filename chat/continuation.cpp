#include "chat/continuation.hpp"

#include <algorithm>
#include <string>

#include "base/errors.hpp"
#include "chat/python/operators.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

// The space shows whether the template trims the message.
constexpr std::string_view kMarker = "CONTINUE_FINAL_MESSAGE_TAG ";

[[noreturn]] void refuse_continuation(std::string_view reason) {
  throw InputError("continue_final_message is set, but " + std::string(reason),
                   "continue_final_message");
}

Value with_item(Arena& arena, Value list, std::size_t index, Value item) {
  const std::span<Value> copy = arena.allocate<Value>(list.items().size());
  std::ranges::copy(list.items(), copy.begin());
  copy[index] = item;
  return Value::list(copy);
}

}  // namespace

Continuation::Continuation(const Conversation& conversation, std::string_view template_source,
                           Runtime& runtime)
    : runtime_(runtime) {
  const std::string_view field = conversation.continued_field;
  const std::span<const Value> messages = conversation.messages.items();
  const Value content = marked(messages.back().find(field));
  if (find_first(runtime, template_source, field) == kNowhere) {
    refuse_continuation("the chat template never mentions the field to continue");
  }
  messages_ = with_item(runtime.arena(), conversation.messages, messages.size() - 1,
                        runtime.arena().with(messages.back(), field, content));
}

Value Continuation::marked(Value content) {
  if (content.is_string()) {
    final_text_ = content.text();
    return runtime_.concatenate(content, Value::string(kMarker));
  }
  for (std::size_t index = content.is_list() ? content.items().size() : 0; index-- > 0;) {
    const Value part = content.items()[index];
    if (!part.is_dict() && !part.is_list() && !part.is_string()) break;
    if (!compare(runtime_, Operator::kIn, Value::string("text"), part)) continue;
    const Value text = part.find("text");
    if (!text.is_string()) break;
    Arena& arena = runtime_.arena();
    return with_item(arena, content, index, arena.with(part, "text", marked(text)));
  }
  refuse_continuation("the final message has no text to continue");
}

std::string_view Continuation::cut(std::string_view prompt) const {
  const std::size_t at = find_last(runtime_, prompt, without_trailing_space(kMarker));
  const std::string_view text = without_trailing_space(without_leading_space(final_text_));
  if (at == kNowhere || find_first(runtime_, prompt, text) == kNowhere) {
    refuse_continuation("the chat template drops or changes the final message");
  }
  const bool is_trimmed = !prompt.substr(at).starts_with(kMarker);
  return is_trimmed ? without_trailing_space(prompt.substr(0, at)) : prompt.substr(0, at);
}

}  // namespace tokserve::chat
