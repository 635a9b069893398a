#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "chat/message_form.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/arena_list.hpp"
#include "chat/values/value.hpp"

namespace tokserve::chat {

struct TextPart {
  std::string_view text;
  std::span<const DictEntry> further = {};  // Keys of its own, besides `type` and `text`.
  // It began another message, and now goes on with the part before it, after a blank line.
  bool is_merged = false;
};

struct Message {
  std::string_view role;
  ArenaList<TextPart> parts = {};
  std::optional<std::string_view> reasoning = {};
  ArenaList<Value> tool_calls = {};   // In OpenAI's shape, each with its arguments as a dict.
  ArenaList<DictEntry> further = {};  // Such as `tool_call_id` and `name`.
  bool stays_string = false;          // Even for a template that takes parts.
};

// The messages of a request, in whichever API it came. It copies no text, but for that of parts
// which must become one string. What it makes lies in the arena, and any method may throw what the
// arena's guard throws.
class Transcript {
 public:
  // vLLM's two front ends differ in where a developer's message goes, and in which templates get
  // parts. docs/migrating.md and docs/gateways.md have the rules of each.
  enum class Rules { kPython, kRust };

  explicit Transcript(Arena& arena) noexcept : arena_(arena) {}

  void reserve(std::size_t messages) { messages_.reserve(arena_, messages); }
  [[nodiscard]] std::span<Message> messages() const noexcept { return messages_.items(); }

  // Each reference lasts until the next message is added.
  Message& add_message(std::string_view role);
  Message& add_tool_result(std::string_view call_id);
  // Nothing is added for an empty text.
  void add_system_prompt(std::string_view text);

  void add_text(Message& message, std::string_view text, std::span<const DictEntry> further = {});
  void add_call(Message& message, std::string_view id, std::string_view name, Value arguments);

  // The `messages` of a Conversation, for a template of this form. Call it once, and last.
  [[nodiscard]] Value lay_out(const MessageForm& form, Rules rules);

 private:
  void merge(Message& into, std::span<const TextPart> parts);
  void gather_system_messages();
  void place_developer_messages(bool takes_later_system);

  Arena& arena_;
  ArenaList<Message> messages_;
  bool has_system_prompt_ = false;
};

// Empty texts count too. A lone text is not copied.
[[nodiscard]] std::string_view join_texts(std::span<const std::string_view> texts,
                                          std::string_view separator, Arena& arena);

}  // namespace tokserve::chat
