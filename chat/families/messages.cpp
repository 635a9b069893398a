#include "chat/families/messages.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "base/errors.hpp"

namespace tokserve::chat::families {
namespace {

bool is_absent(Value value) noexcept { return value.is_undefined() || value.is_none(); }

Value or_none(Value value) noexcept { return value.is_undefined() ? Value::none() : value; }

bool is_true_flag(Value value) noexcept {
  return value.kind() == Value::Kind::kBoolean && value.as_boolean();
}

// An object of the request, with the way to it. Its name is only spelled out for an error.
struct RequestObject {
  Value value;
  std::string_view key;
  const RequestObject* parent = nullptr;
  std::optional<std::size_t> index = {};

  [[nodiscard]] std::string name() const {
    std::string text = parent != nullptr ? parent->name() + '.' : "";
    text += key;
    return index ? text + '[' + std::to_string(*index) + ']' : text;
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw InputError(name() + ' ' + std::string(problem), name());
  }

  [[nodiscard]] RequestObject member(std::string_view name) const {
    return {value.find(name), name, this};
  }

  [[nodiscard]] std::string_view text() const {
    if (!value.is_string()) refuse("must be a string");
    return value.text();
  }

  [[nodiscard]] std::optional<std::string_view> optional_text() const {
    return is_absent(value) ? std::nullopt : std::optional(text());
  }

  // What read(element) makes of each element, if this is there.
  template <typename T>
  [[nodiscard]] std::span<T> read_each(Runtime& runtime, const auto& read) const {
    if (is_absent(value)) return {};
    if (!value.is_list()) refuse("must be a list");
    const std::span<T> all = runtime.arena().allocate<T>(value.items().size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const Value element = value.items()[i];
      runtime.spend(8 + (element.is_dict() ? element.entries().size() : 0));
      all[i] = read(RequestObject{element, key, parent, i});
    }
    return all;
  }
};

Role role_of(const RequestObject& role) {
  static constexpr auto kRoles =
      std::to_array<std::pair<std::string_view, Role>>({{"user", Role::kUser},
                                                        {"assistant", Role::kAssistant},
                                                        {"tool", Role::kTool},
                                                        {"system", Role::kSystem},
                                                        {"developer", Role::kDeveloper}});
  for (const auto& [name, known] : kRoles) {
    if (role.text() == name) return known;
  }
  role.refuse("must be system, developer, user, assistant or tool");
}

ContentPart content_part_of(const RequestObject& part) {
  if (part.value.is_string()) return {part.text()};
  const std::string_view type = part.member("type").text();
  if (type == "text" || type == "input_text" || type == "output_text") {
    return {part.member("text").text()};
  }
  if (type != "refusal" && type != "thinking") part.refuse("must be text");
  if (const RequestObject closed = part.member("closed");
      !is_absent(closed.value) && !is_true_flag(closed.value)) {
    closed.refuse("must be true");
  }
  return {part.member(type).text(), type == "thinking"};
}

std::span<const ContentPart> content_of(const RequestObject& content, Runtime& runtime) {
  if (content.value.is_string()) return {runtime.arena().make<ContentPart>(content.text()), 1};
  return content.read_each<ContentPart>(runtime, content_part_of);
}

Tool tool_of(const RequestObject& tool) {
  const RequestObject function = tool.member("function");
  if (!function.value.is_dict())
    tool.refuse(R"(must be like {"type":"function","function":{...}})");
  const auto description = function.member("description").optional_text();
  return {function.member("name").text(), description ? Value::string(*description) : Value::none(),
          or_none(function.value.find("parameters")), or_none(function.value.find("strict")),
          is_true_flag(tool.value.find("defer_loading")) ||
              is_true_flag(function.value.find("defer_loading"))};
}

ToolCall tool_call_of(const RequestObject& call) {
  const RequestObject function = call.member("function");
  const RequestObject given = function.member("arguments");
  // Markup is to be taken as it is, even if it is empty.
  const bool has_arguments = given.value.is_dict() || given.value.is_markup() ||
                             !given.optional_text().value_or("").empty();
  return {call.member("id").optional_text().value_or(""), function.member("name").text(),
          has_arguments ? given.value : Value::dict({})};
}

// What belongs in the prompt must not be dropped silently.
void refuse_unread_keys(const RequestObject& given, Role role) {
  const auto refuse = [&given](std::string_view key, std::string_view problem) {
    const RequestObject field = given.member(key);
    if (is_absent(field.value) || (field.value.is_list() && field.value.items().empty())) return;
    field.refuse(problem);
  };
  refuse("audio", "needs the model's own processor");
  refuse("function_call", "is not for this model; send tool_calls");
  refuse("thinking", "is not for this model; send reasoning");
  if (role != Role::kAssistant) refuse("tool_calls", "is only for the role assistant");
  if (role != Role::kDeveloper) refuse("tools", "is only for the role developer");
}

Message message_of(const RequestObject& given, Runtime& runtime) {
  Message message{role_of(given.member("role")), content_of(given.member("content"), runtime)};
  refuse_unread_keys(given, message.role);
  message.has_parts = given.value.find("content").is_list() && !message.content.empty();
  if (message.role == Role::kAssistant) {
    message.reasoning = given.member("reasoning").optional_text();
    if (!message.reasoning) message.reasoning = given.member("reasoning_content").optional_text();
    message.calls = given.member("tool_calls").read_each<ToolCall>(runtime, tool_call_of);
    if (!message.has_parts && !message.has_text()) {
      message.refusal = given.member("refusal").optional_text().value_or("");
    }
  } else if (message.role == Role::kTool) {
    message.call_id = given.member("tool_call_id").optional_text().value_or("");
  } else if (message.role == Role::kDeveloper) {
    message.tools = given.member("tools").read_each<Tool>(runtime, tool_of);
  }
  return message;
}

[[noreturn]] void refuse_variable(std::string_view name, std::string_view kind) {
  throw InputError(std::string(name) + " must be " + std::string(kind), "chat_template_kwargs");
}

}  // namespace

bool Message::has_text() const noexcept {
  return !refusal.empty() ||
         std::ranges::any_of(content, [](const ContentPart& part) { return !part.text.empty(); });
}

std::span<Message> read_messages(const Conversation& conversation, Runtime& runtime) {
  return RequestObject{conversation.messages, conversation.param}.read_each<Message>(
      runtime, [&](const RequestObject& given) { return message_of(given, runtime); });
}

std::span<const Tool> read_tool_list(Value tools, std::string_view place, Runtime& runtime) {
  return RequestObject{tools, place}.read_each<Tool>(runtime, tool_of);
}

std::optional<bool> read_switch(Value variables, std::string_view name) {
  const Value value = variables.find(name);
  if (value.is_undefined()) return std::nullopt;
  if (value.kind() != Value::Kind::kBoolean) refuse_variable(name, "true or false");
  return value.as_boolean();
}

Reasoning read_reasoning(Value variables) {
  std::optional<bool> is_on = read_switch(variables, "thinking");
  if (!is_on) is_on = read_switch(variables, "enable_thinking");
  const Value effort = variables.find("reasoning_effort");
  if (is_on == false || is_absent(effort)) return {is_on};
  if (effort.is_string() && effort.text() == "none") return {is_on.value_or(false)};
  if (effort.is_list() || effort.is_dict() || effort.kind() == Value::Kind::kBoolean) {
    refuse_variable("reasoning_effort", "a string or a number");
  }
  return {true, effort};
}

}  // namespace tokserve::chat::families
