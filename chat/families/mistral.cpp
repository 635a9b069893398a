// mistral-common encodes each text apart. A special token stands between any two of them, so the
// prompt as a whole has the same ids.
#include "chat/families/mistral.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "chat/python/strings.hpp"

namespace tokserve::chat::families {
namespace {

bool escapes_lone_surrogate(std::string_view json) noexcept {
  const auto is_half = [json](std::size_t at, std::string_view second_digits) {
    const std::string_view escape = json.substr(std::min(at, json.size()), 6);
    return escape.size() == 6 && (escape.starts_with("\\ud") || escape.starts_with("\\uD")) &&
           second_digits.find(escape[3]) != kNowhere &&
           escape.find_first_not_of("0123456789abcdefABCDEF", 4) == kNowhere;
  };
  constexpr std::string_view kHigh = "89abAB";
  constexpr std::string_view kLow = "cdefCDEF";
  for (std::size_t at = json.find('\\'); at != kNowhere; at = json.find('\\', at + 2)) {
    if (is_half(at, kLow)) return true;
    if (!is_half(at, kHigh)) continue;
    at += 6;
    if (!is_half(at, kLow)) return true;
  }
  return false;
}

class MistralRenderer {
 public:
  MistralRenderer(PromptWriter& out, const MistralFormat& format)
      : out_(out), runtime_(out.runtime()), format_(format), version_(format.version) {
    for (const Message& message : out.messages()) {
      if (message.role != Role::kUser) continue;
      if (first_user_ == nullptr) first_user_ = &message;
      last_user_ = &message;
    }
  }

  void render() {
    const std::span<const Message> messages = out_.messages();
    effort_ = chosen_effort();
    out_.markup("<s>");
    if (version_ < 7) {
      const auto first = std::ranges::find_if(
          messages, [](const Message& message) { return message.role != Role::kSystem; });
      if (first == messages.end() || first->role != Role::kUser) write_user({});
    }
    for (std::size_t i = 0; i < messages.size();) {
      const Role role = messages[i].role;
      const Turn turn = run_of(messages, i, [role](const Message& m) { return m.role == role; });
      if (role == Role::kSystem) write_system(turn);
      if (role == Role::kUser) write_user(turn);
      if (role == Role::kAssistant) write_assistant(turn);
      if (role == Role::kTool) write_results(turn, messages[i - 1]);
      i += turn.size();
    }
  }

 private:
  using Turn = std::span<const Message>;  // Messages of one role that follow each other.

  [[nodiscard]] std::string_view chosen_effort() const {
    const Value effort = out_.conversation().variables.find("reasoning_effort");
    const bool is_ignored = version_ >= 15 && format_.efforts.empty();
    if (effort.is_undefined() || effort.is_none() || is_ignored) return format_.default_effort;
    std::string names;
    for (const std::string& name : format_.efforts) {
      if (effort.is_string() && effort.text() == name) return name;
      names.append(names.empty() ? "" : ", ").append(name);
    }
    if (names.empty()) fail("this model takes no reasoning_effort");
    fail("reasoning_effort must be one of ", names);
  }

  // Joins the texts that are not empty. Returns whether there was thinking among them.
  bool write_content(Turn turn) {
    bool has_thinking = false;
    bool follows_text = false;
    const auto write_thinking = [&](std::string_view text, Role role) {
      out_.markup("[THINK]");
      out_.text(text, role);
      out_.markup("[/THINK]");
      has_thinking = true;
      follows_text = false;
    };
    for (const Message& message : turn) {
      if (message.reasoning) write_thinking(*message.reasoning, message.role);
      std::string_view separator = "\n\n";
      for (const ContentPart& part : message.content) {
        if (part.is_thinking) write_thinking(part.text, message.role);
        if (part.is_thinking || part.text.empty()) continue;
        if (std::exchange(follows_text, true)) out_.text(separator, message.role);
        out_.text(part.text, message.role);
        if (version_ >= 15) separator = "";
      }
    }
    return has_thinking;
  }

  void write_system(Turn turn) {
    if (version_ < 7) return;
    for (const Message& message : turn) {
      out_.markup("[SYSTEM_PROMPT]");
      write_content({&message, 1});
      out_.markup("[/SYSTEM_PROMPT]");
    }
  }

  // Before v7, all the system messages go before the text of the user's last.
  void write_early_system_prompt() {
    const std::size_t start = runtime_.mark();
    bool is_first = true;
    for (const Message& message : out_.messages()) {
      if (message.role != Role::kSystem || !(message.has_text() || message.has_parts)) continue;
      if (!std::exchange(is_first, false)) out_.text("\n\n");
      write_content({&message, 1});
    }
    if (runtime_.mark() > start) out_.text("\n\n");
  }

  // An empty turn opens a conversation that the user does not.
  void write_user(Turn turn) {
    const bool is_last = turn.empty() ? last_user_ == nullptr : &turn.back() == last_user_;
    if (version_ >= 13 ? turn.data() == first_user_ : is_last) {
      write_tools();
      write_settings();
    }
    out_.markup("[INST]");
    if (version_ < 7 && is_last) write_early_system_prompt();
    write_content(turn);
    out_.markup("[/INST]");
  }

  void write_tools() {
    if (out_.tools().empty()) return;
    out_.markup("[AVAILABLE_TOOLS][");
    for (const Tool& tool : out_.tools()) {
      if (&tool != out_.tools().data()) out_.markup(", ");
      out_.markup(R"({"type": "function", "function": {"name": )");
      out_.json(Value::string(tool.name));
      out_.markup(R"(, "description": )");
      out_.json(tool.description.is_none() ? Value::string("") : tool.description);
      out_.markup(R"(, "parameters": )");
      out_.json(tool.parameters.is_none() ? Value::dict({}) : tool.parameters);
      out_.markup("}}");
    }
    out_.markup("][/AVAILABLE_TOOLS]");
  }

  // Undefined if there is none to state.
  [[nodiscard]] Value response_schema() {
    const Value format = out_.conversation().variables.find("response_format");
    const Value type = format.find("type");
    if (!format_.states_schema || !type.is_string()) return {};
    if (type.text() == "json_schema") return format.find("json_schema").find("schema");
    if (type.text() != "json_object") return {};
    return out_.parse(R"({"anyOf": [{"type": "object"}, {"type": "array"}]})").value();
  }

  void write_settings() {
    Arena& arena = runtime_.arena();
    Value settings = Value::dict({});
    if (const Value schema = response_schema(); schema.is_dict()) {
      settings = arena.with(settings, "json_schema", schema);
    }
    if (!effort_.empty()) {
      settings = arena.with(settings, "reasoning_effort", Value::string(effort_));
    }
    if (settings.entries().empty()) return;
    out_.markup("[MODEL_SETTINGS]");
    out_.json(settings);
    out_.markup("[/MODEL_SETTINGS]");
  }

  void write_assistant(Turn turn) {
    const std::size_t start = runtime_.mark();
    const bool has_thinking = write_content(turn);
    const std::string_view text = runtime_.written_since(start).text;
    const bool has_calls =
        std::ranges::any_of(turn, [](const Message& message) { return !message.calls.empty(); });
    if (text.empty() && !has_calls) fail("an assistant's message needs text or tool calls");
    if (version_ < 7 && !text.empty() && has_calls) {
      fail("an assistant's message cannot have both text and tool calls");
    }
    if (!has_thinking) runtime_.drop(start + (text.find_last_not_of(' ') + 1));

    bool is_first = true;
    for (const Message& message : turn) {
      for (const ToolCall& call : message.calls) write_call(call, std::exchange(is_first, false));
    }
    if (has_calls && version_ < 11) out_.markup("]");
    if (!out_.is_continued(turn.back())) out_.markup("</s>");
    runtime_.flag_as_generated(start);
  }

  void write_call(const ToolCall& call, bool is_first) {
    const std::string_view id = mistral_call_id(call.id);
    if (version_ < 11) {
      out_.markup(is_first ? "[TOOL_CALLS][" : ", ", R"({"name": )");
      out_.json(Value::string(call.name));
      out_.markup(R"(, "arguments": )");
      write_as_json(call.arguments);
      out_.markup(R"(, "id": )");
      out_.json(Value::string(id));
      return out_.markup("}");
    }
    out_.markup("[TOOL_CALLS]");
    out_.text(call.name, Role::kAssistant);
    if (version_ < 13) {
      out_.markup("[CALL_ID]");
      out_.text(id, Role::kAssistant);
    }
    out_.markup("[ARGS]");
    write_as_json(call.arguments);
  }

  // A string that holds JSON is written anew, and any other as a string.
  void write_as_json(Value value) {
    if (!value.is_string()) return out_.json(value);
    const std::string_view text = value.text();
    const std::optional<Value> parsed = out_.parse(text.empty() ? "{}" : text);
    // Python reads an escaped lone surrogate, which our parser refuses.
    if (!parsed && text.find_first_of("{[\"") == text.find_first_not_of(" \t\r\n") &&
        escapes_lone_surrogate(text)) {
      fail("JSON in a call or a result has a lone surrogate");
    }
    out_.json(parsed.value_or(value));
  }

  // From v11 on they are in the order of the calls, which are those of `caller`.
  void write_results(Turn turn, const Message& caller) {
    const std::span<Message> results = runtime_.arena().allocate<Message>(turn.size());
    std::ranges::copy(turn, results.begin());
    for (Message& result : results) result.call_id = mistral_call_id(result.call_id);
    const auto id_of = [](const ToolCall& call) { return mistral_call_id(call.id); };
    const auto calls = version_ >= 11 ? StringIndex(caller.calls, id_of, runtime_) : StringIndex();
    for (const Message* result : in_order_of_calls(results, calls, runtime_)) write_result(*result);
  }

  void write_result(const Message& result) {
    out_.markup("[TOOL_RESULTS]");
    if (version_ >= 7 && version_ < 13) {
      out_.text(result.call_id);
      out_.markup("[TOOL_CONTENT]");
    }
    const std::size_t start = runtime_.mark();
    write_content({&result, 1});
    if (version_ < 7) {
      const Value content = runtime_.take(start);
      out_.markup(R"({"content": )");
      write_as_json(content);
      out_.markup(R"(, "call_id": )");
      out_.json(Value::string(result.call_id));
      out_.markup("}");
    }
    out_.markup("[/TOOL_RESULTS]");
  }

  PromptWriter& out_;
  Runtime& runtime_;
  const MistralFormat& format_;
  int version_;
  std::string_view effort_;
  const Message* first_user_ = nullptr;
  const Message* last_user_ = nullptr;
};

}  // namespace

void render_mistral(PromptWriter& out, const MistralFormat& format) {
  out.make_developers_system();
  check_mistral_conversation(out, format);
  MistralRenderer(out, format).render();
}

}  // namespace tokserve::chat::families
