#include "server/api/dialects/openai_messages.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

using chat::DictEntry;
using chat::Value;

DictEntry text_entry(std::string_view key, std::string_view text) noexcept {
  return {Value::string(key), Value::string(text)};
}

// Empty texts are left out.
std::string_view join_texts(std::span<const std::string_view> texts, std::string_view separator,
                            chat::Arena& arena) {
  if (texts.size() == 1) return texts.front();
  std::size_t most_bytes = 0;
  for (const std::string_view text : texts) most_bytes += text.size() + separator.size();
  char* const begin = arena.allocate<char>(most_bytes).data();
  char* end = begin;
  for (const std::string_view text : texts) {
    if (text.empty()) continue;
    if (end != begin) end = std::ranges::copy(separator, end).out;
    end = std::ranges::copy(text, end).out;
  }
  return {begin, end};
}

std::string name_of_part(std::size_t message, std::size_t index) {
  return core::indexed(core::indexed("messages", message) + ".content", index);
}

// Absent if the part's text is null. name() gives what errors call the part.
template <typename Name>
std::optional<std::string_view> text_of_part(core::JsonValue part, const Name& name) {
  if (const auto text = part.string()) return text;
  if (!part.is_object()) core::refuse_value(name(), "a string or an object", part);
  const std::optional<core::JsonValue> given = part.member("type");
  const std::string_view type = given ? given->string().value_or("") : "";
  const bool is_plain = type == "text" || type == "input_text" || type == "output_text";
  if (!is_plain && type != "refusal" && type != "thinking") {
    throw InputError(name() +
                         " must be text, with the type text, input_text, output_text, "
                         "refusal or thinking; other parts need the model's own processor",
                     name());
  }
  const std::string_view key = is_plain ? "text" : type;
  const std::optional<core::JsonValue> text = part.member(key);
  if (text && !text->string())
    core::refuse_value(name().append(".").append(key), "a string", *text);
  return text ? text->string() : std::nullopt;
}

// Rewrites one message after another.
class MessageRewriter {
 public:
  MessageRewriter(const chat::Template& chosen, chat::Arena& arena, const chat::MemoryGuard& guard)
      : chosen_(chosen), arena_(arena), guard_(guard) {}

  [[nodiscard]] Value rewrite(core::JsonValue message, std::size_t index) {
    index_ = index;
    if (!message.is_object()) core::refuse_value(place(""), "an object", message);
    std::optional<std::string_view> role = read_text(message, "role");
    if (!role) throw InputError(place(".role") + " is required", place(".role"));
    if (role == "function") role = "tool";  // Its older name, which templates pass over.
    const bool is_renamed = role == "developer" && !knows_developer();
    has_renamed_ = has_renamed_ || is_renamed;

    entries_.assign(1, text_entry("role", is_renamed ? "system" : *role));
    const bool wants_parts = chosen_.loops_over_content() && role != "tool";
    add("content", rewrite_content(message, wants_parts));
    if (role == "assistant") {
      add_assistant_keys(message);
    } else {
      refuse_key(message, "tool_calls", "is only for the role assistant");
    }
    refuse_key(message, "audio", "needs the model's own processor");
    if (role == "tool") keep(message, "tool_call_id");
    for (const std::string_view key : {"name", "task"}) {
      if (const auto value = message.member(key); value && value->string()) keep(message, key);
    }
    if (role == "developer" && !is_renamed) {
      keep(message, "tools");
    } else {
      refuse_key(message, "tools", "would not reach the template; send it as the request's tools");
    }
    return arena_.dict(entries_);
  }

  [[nodiscard]] Value system_message(std::string_view text) {
    const std::array part = {text_entry("type", "text"), text_entry("text", text)};
    entries_.assign(1, text_entry("role", "system"));
    parts_.assign(1, arena_.dict(part));
    add("content", chosen_.loops_over_content() ? arena_.list(parts_) : Value::string(text));
    return arena_.dict(entries_);
  }

  // Whether a developer's message has become a system message.
  [[nodiscard]] bool has_renamed() const noexcept { return has_renamed_; }

 private:
  [[nodiscard]] std::string place(std::string_view rest) const {
    return core::indexed("messages", index_).append(rest);
  }

  [[nodiscard]] std::optional<std::string_view> read_text(core::JsonValue message,
                                                          std::string_view key) const {
    const std::optional<core::JsonValue> value = message.member(key);
    if (value && !value->string()) core::refuse_value(place(".").append(key), "a string", *value);
    return value ? value->string() : std::nullopt;
  }

  [[nodiscard]] bool knows_developer() {
    if (!knows_developer_) {
      knows_developer_ = chosen_.source().find("\"developer\"") != std::string::npos ||
                         chosen_.source().find("'developer'") != std::string::npos;
    }
    return *knows_developer_;
  }

  void add(std::string_view key, Value value) { entries_.push_back({Value::string(key), value}); }

  void keep(core::JsonValue message, std::string_view key) {
    if (const auto value = message.member(key)) add(key, value->to_chat_value(arena_));
  }

  // For a key that belongs in the prompt, and would be dropped.
  void refuse_key(core::JsonValue message, std::string_view key, std::string_view reason) const {
    if (const auto value = message.member(key); !value || holds_nothing(*value)) return;
    const std::string field = place(".").append(key);
    throw InputError(field + ' ' + std::string(reason), field);
  }

  void add_assistant_keys(core::JsonValue message) {
    if (message.member("tool_calls") || message.member("function_call")) {
      const Value calls = read_tool_calls(message, place(""), arena_, guard_);
      if (!calls.is_none()) add("tool_calls", calls);
    }
    std::optional<std::string_view> reasoning = read_text(message, "reasoning");
    if (!reasoning) reasoning = read_text(message, "reasoning_content");
    if (!reasoning) return;
    add("reasoning", Value::string(*reasoning));
    add("reasoning_content", Value::string(*reasoning));
  }

  [[nodiscard]] Value rewrite_content(core::JsonValue message, bool wants_parts) {
    const std::optional<core::JsonValue> content = message.member("content");
    texts_.clear();
    parts_.clear();
    std::size_t index = 0;
    const auto add_part = [&](core::JsonValue part) {
      const std::optional<std::string_view> text =
          text_of_part(part, [&] { return name_of_part(index_, index); });
      ++index;
      if (text && wants_parts) parts_.push_back(text_part(*text, part));
      if (text && !wants_parts) texts_.push_back(*text);
    };
    if (content && content->is_list()) {
      guard_(content->size().value_or(0) * 2 * sizeof(Value));  // A growing vector moves.
      content->for_each_element(add_part);
    } else if (content && content->string()) {
      add_part(*content);
    } else if (content) {
      core::refuse_value(place(".content"), "a string or a list of parts", *content);
    }
    if (!read_text(message, "refusal").value_or("").empty()) add_part(*message.member("refusal"));
    return wants_parts ? arena_.list(parts_) : Value::string(join_texts(texts_, "\n", arena_));
  }

  [[nodiscard]] Value text_part(std::string_view text, core::JsonValue given) {
    static constexpr auto kStandardKeys =
        std::to_array<std::string_view>({"type", "text", "refusal", "thinking"});
    part_entries_ = {text_entry("type", "text"), text_entry("text", text)};
    if (given.is_object()) {
      given.for_each_member([&](std::string_view key, core::JsonValue value) {
        if (std::ranges::find(kStandardKeys, key) != kStandardKeys.end()) return;
        part_entries_.push_back({Value::string(key), value.to_chat_value(arena_)});
      });
    }
    return arena_.dict(part_entries_);
  }

  const chat::Template& chosen_;
  chat::Arena& arena_;
  const chat::MemoryGuard& guard_;
  std::optional<bool> knows_developer_;  // Looked up when it first matters.
  bool has_renamed_ = false;

  // Of the message at hand.
  std::size_t index_ = 0;
  std::vector<DictEntry> entries_;
  std::vector<std::string_view> texts_;
  std::vector<Value> parts_;
  std::vector<DictEntry> part_entries_;
};

std::string_view text_of_rewritten(Value message, chat::Arena& arena) {
  const Value content = message.find("content");
  if (content.is_string()) return content.text();
  std::vector<std::string_view> texts;
  for (const Value part : content.items()) texts.push_back(part.find("text").text());
  return join_texts(texts, "\n", arena);
}

// Many templates take a system message only in first place.
void merge_system_messages(std::vector<Value>& messages, chat::Arena& arena) {
  const auto is_system = [](Value message) { return message.find("role").text() == "system"; };
  if (std::none_of(messages.begin() + 1, messages.end(), is_system)) return;
  std::vector<std::string_view> texts;
  for (const Value message : messages) {
    if (is_system(message)) texts.push_back(text_of_rewritten(message, arena));
  }
  std::erase_if(messages, is_system);
  const std::array merged = {text_entry("role", "system"),
                             text_entry("content", join_texts(texts, "\n\n", arena))};
  messages.insert(messages.begin(), arena.dict(merged));
}

}  // namespace

std::string_view read_system_prompt(core::JsonValue body, chat::Arena& arena) {
  const auto text_of = [&](std::string_view field) -> std::string_view {
    const std::optional<core::JsonValue> value = body.member(field);
    if (!value || value->string()) return value ? *value->string() : "";
    if (!value->is_list()) core::refuse_value(field, "a string or a list of parts", *value);
    std::vector<std::string_view> texts;
    value->for_each_element([&](core::JsonValue part) {
      texts.push_back(
          text_of_part(part, [&] { return core::indexed(field, texts.size()); }).value_or(""));
    });
    return join_texts(texts, "", arena);  // As vLLM joins Anthropic's blocks.
  };
  return join_texts(std::array{text_of("system"), text_of("instructions")}, "\n\n", arena);
}

Value rewrite_messages(std::string_view system_prompt, core::JsonValue messages,
                       const chat::Template& chosen, chat::Arena& arena,
                       const chat::MemoryGuard& guard) {
  if (!messages.is_list()) core::refuse_value("messages", "a list of messages", messages);
  MessageRewriter rewriter(chosen, arena, guard);
  std::vector<Value> rewritten;
  if (!system_prompt.empty()) rewritten.push_back(rewriter.system_message(system_prompt));
  std::size_t index = 0;
  messages.for_each_element(
      [&](core::JsonValue message) { rewritten.push_back(rewriter.rewrite(message, index++)); });
  if (rewriter.has_renamed() || !system_prompt.empty()) merge_system_messages(rewritten, arena);
  return arena.list(rewritten);
}

std::string_view text_of_message(core::JsonValue message, std::size_t index,
                                 std::string_view separator, chat::Arena& arena) {
  const std::optional<core::JsonValue> content = message.member("content");
  if (!content || !content->is_list()) return content ? content->string().value_or("") : "";
  std::vector<std::string_view> texts;
  content->for_each_element([&](core::JsonValue part) {
    const auto name = [&] { return name_of_part(index, texts.size()); };
    texts.push_back(text_of_part(part, name).value_or(""));
  });
  return join_texts(texts, separator, arena);
}

}  // namespace tokserve::api
