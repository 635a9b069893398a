#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/families/messages.hpp"
#include "chat/python/write_json.hpp"
#include "chat/values/arena_list.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat::families {

// One render by a family's renderer: what it reads, and the prompt that it writes. Everything that
// is written is charged to the runtime. A renderer refuses a conversation with fail().
class PromptWriter {
 public:
  // The three must outlive it. Throws InputError.
  PromptWriter(const Conversation& conversation, Runtime& runtime, const MemoryGuard& guard);

  [[nodiscard]] const Conversation& conversation() const noexcept { return conversation_; }
  [[nodiscard]] std::span<const Message> messages() const noexcept { return messages_; }
  [[nodiscard]] std::span<const Tool> tools() const noexcept { return tools_; }
  [[nodiscard]] Runtime& runtime() const noexcept { return runtime_; }
  [[nodiscard]] bool is_last(const Message& message) const noexcept {
    return &message == &messages_.back();
  }
  [[nodiscard]] bool is_continued(const Message& message) const noexcept {
    return conversation_.continue_final_message && is_last(message);
  }

  // For a format to which they are one role.
  void make_developers_system() noexcept;

  // The format's own text, which alone can make any control token. Never pass the request's.
  void markup(const auto&... parts) { (runtime_.write(parts, tokenizers::Author::kTemplate), ...); }
  // The request's text, which stays text.
  void text(std::string_view text, Role role = Role::kUser) {
    runtime_.write(text, role == Role::kAssistant ? tokenizers::Author::kAssistant
                                                  : tokenizers::Author::kRequest);
  }
  // The message's texts, with the separator between them. It refuses a part of thinking.
  void content(const Message& message, std::string_view separator, bool skips_empty = false);
  // The same with no separator, but a seam.
  void content_in_pieces(const Message& message);
  void json(Value value, const JsonStyle& style = {}) { write_json(runtime_, value, style); }

  // Nothing if the text is not JSON.
  [[nodiscard]] std::optional<Value> parse(std::string_view json);

  [[nodiscard]] std::span<const std::size_t> seams() const noexcept { return seams_.items(); }

 private:
  const Conversation& conversation_;
  Runtime& runtime_;
  const MemoryGuard& guard_;
  std::span<Message> messages_;
  std::span<const Tool> tools_;
  ArenaList<std::size_t> seams_;
};

// Finds strings in a list that may be long, such as the ids of calls. It lies in the arena.
class StringIndex {
 public:
  StringIndex() = default;
  // `key(item)` gives each item's string.
  StringIndex(const auto& items, const auto& key, Runtime& runtime)
      : entries_(runtime.arena().allocate<Entry>(items.size())) {
    for (std::size_t i = 0; i < items.size(); ++i) entries_[i] = {std::invoke(key, items[i]), i};
    sort(runtime);
  }

  // The place of the last item with that string.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view key) const noexcept;
  [[nodiscard]] bool has_repeats() const noexcept;

 private:
  struct Entry {
    std::string_view key;
    std::size_t place;

    auto operator<=>(const Entry&) const = default;
  };

  void sort(Runtime& runtime);

  std::span<Entry> entries_;
};

// The tools' messages among `messages`, in the order of the calls that they answer. One that
// answers none counts as answering the first.
[[nodiscard]] std::span<const Message* const> in_order_of_calls(std::span<const Message> messages,
                                                                const StringIndex& calls,
                                                                Runtime& runtime);

// The messages from `first` on, for as long as belongs(message) holds.
[[nodiscard]] std::span<const Message> run_of(std::span<const Message> messages, std::size_t first,
                                              const auto& belongs) {
  const std::span<const Message> rest = messages.subspan(first);
  return {rest.begin(), std::ranges::find_if_not(rest, belongs)};
}

}  // namespace tokserve::chat::families
