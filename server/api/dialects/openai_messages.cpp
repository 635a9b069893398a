#include "server/api/dialects/openai_messages.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "chat/transcript.hpp"
#include "server/api/dialects/body_field.hpp"
#include "server/api/dialects/openai_tools.hpp"

namespace tokserve::api {
namespace {

using chat::DictEntry;
using chat::Value;

constexpr std::string_view kStringOrParts = "a string or a list of parts";

// Absent if the part's text is null.
std::optional<std::string_view> text_of_part(const BodyField& part) {
  if (const auto text = part.value().string()) return text;
  if (!part.value().is_object()) part.refuse_value("a string or an object");
  const std::optional<core::JsonValue> given = part.value().member("type");
  const std::string_view type = given ? given->string().value_or("") : "";
  const bool is_plain = type == "text" || type == "input_text" || type == "output_text";
  if (!is_plain && type != "refusal" && type != "thinking") {
    part.refuse(
        "must be text, with the type text, input_text, output_text, refusal or thinking; other "
        "parts need the model's own processor");
  }
  return part.optional_string(is_plain ? "text" : type);
}

// Empty texts are left out.
std::string_view joined_parts(const std::optional<BodyField>& content, std::string_view separator,
                              chat::Arena& arena) {
  if (!content) return "";
  if (const auto text = content->value().string()) return *text;
  chat::ArenaList<std::string_view> texts;
  const auto add_part = [&](const BodyField& part) {
    const std::string_view text = text_of_part(part).value_or("");
    if (!text.empty()) texts.push_back(arena, text);
  };
  content->for_each(add_part, kStringOrParts);
  return chat::join_texts(texts.items(), separator, arena);
}

// Anthropic's `system` and the Responses API's `instructions`, which some clients send here.
std::string_view read_system_prompt(const BodyField& body, chat::Arena& arena) {
  chat::ArenaList<std::string_view> texts;
  for (const std::string_view key : {"system", "instructions"}) {
    const std::string_view text = joined_parts(body.member(key), "", arena);
    if (!text.empty()) texts.push_back(arena, text);
  }
  return chat::join_texts(texts.items(), "\n\n", arena);
}

Value messages_as_sent(const BodyField& messages, std::string_view system_prompt,
                       chat::Arena& arena) {
  if (!messages.value().is_list()) messages.refuse_value("a list of messages");
  const Value sent = messages.value().to_chat_value(arena);
  if (system_prompt.empty()) return sent;
  const std::array system = {DictEntry{Value::string("role"), Value::string("system")},
                             DictEntry{Value::string("content"), Value::string(system_prompt)}};
  const std::span<Value> all = arena.allocate<Value>(sent.items().size() + 1);
  all.front() = arena.dict(system);
  std::ranges::copy(sent.items(), all.begin() + 1);
  return Value::list(all);
}

class OpenAiMessageReader {
 public:
  OpenAiMessageReader(chat::Transcript& transcript, const chat::MessageForm& form,
                      chat::Arena& arena, const chat::MemoryGuard& guard) noexcept
      : transcript_(transcript), form_(form), arena_(arena), guard_(guard) {}

  void read(const BodyField& given) {
    std::string_view role = given.required_string("role");
    if (role == "function") role = "tool";  // Its older name, which templates pass over.
    chat::Message& message = transcript_.add_message(role);
    read_content(given, message);
    if (role == "assistant") {
      message.tool_calls = read_tool_calls(given, form_, arena_, guard_);
      message.reasoning = given.optional_string("reasoning");
      if (!message.reasoning) message.reasoning = given.optional_string("reasoning_content");
    } else {
      given.refuse_member("tool_calls", "is only for the role assistant");
    }
    given.refuse_member("audio", "needs the model's own processor");
    if (role == "tool") keep(given, "tool_call_id", message);
    for (const std::string_view key : {"name", "task"}) {
      const std::optional<core::JsonValue> value = given.value().member(key);
      if (value && value->string()) keep(given, key, message);
    }
    if (role == "developer" && form_.knows_developer) {
      keep(given, "tools", message);
    } else {
      given.refuse_member("tools", "would not reach the template; send it as the request's tools");
    }
  }

 private:
  void read_content(const BodyField& given, chat::Message& message) {
    const auto add_part = [&](const BodyField& part) {
      if (const auto text = text_of_part(part)) {
        transcript_.add_text(message, *text, own_keys_of(part.value()));
      }
    };
    const std::optional<BodyField> content = given.member("content");
    if (content && content->value().string()) {
      add_part(*content);
    } else if (content) {
      content->for_each(add_part, kStringOrParts);
    }
    const std::string_view refusal = given.optional_string("refusal").value_or("");
    if (!refusal.empty()) transcript_.add_text(message, refusal);
  }

  [[nodiscard]] std::span<const DictEntry> own_keys_of(core::JsonValue part) {
    static constexpr auto kStandardKeys =
        std::to_array<std::string_view>({"type", "text", "refusal", "thinking"});
    if (!form_.loops_over_content || !part.is_object()) return {};
    chat::ArenaList<DictEntry> entries;
    part.for_each_member([&](std::string_view key, core::JsonValue value) {
      if (std::ranges::find(kStandardKeys, key) != kStandardKeys.end()) return;
      entries.push_back(arena_, {Value::string(key), value.to_chat_value(arena_)});
    });
    return entries.items();
  }

  void keep(const BodyField& given, std::string_view key, chat::Message& message) {
    if (const auto value = given.value().member(key)) {
      message.further.push_back(arena_, {Value::string(key), value->to_chat_value(arena_)});
    }
  }

  chat::Transcript& transcript_;
  const chat::MessageForm& form_;
  chat::Arena& arena_;
  const chat::MemoryGuard& guard_;
};

}  // namespace

Value read_openai_messages(core::JsonValue body, const chat::MessageForm& form, chat::Arena& arena,
                           const chat::MemoryGuard& guard) {
  const BodyField root(body);
  const BodyField messages = root.required("messages");
  if (form.is_as_sent) return messages_as_sent(messages, read_system_prompt(root, arena), arena);
  chat::Transcript transcript(arena);
  transcript.reserve(messages.value().size().value_or(0) + 1);
  transcript.add_system_prompt(read_system_prompt(root, arena));
  OpenAiMessageReader reader(transcript, form, arena, guard);
  messages.for_each([&](const BodyField& message) { reader.read(message); }, "a list of messages");
  return transcript.lay_out(form, chat::Transcript::Rules::kPython);
}

std::string_view text_of_message(core::JsonValue message, std::string_view separator,
                                 chat::Arena& arena) {
  const BodyField root(message);
  return joined_parts(root.member("content"), separator, arena);
}

}  // namespace tokserve::api
