#include "server/api/dialects/anthropic_messages.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "chat/transcript.hpp"
#include "server/api/dialects/body_field.hpp"
#include "server/api/dialects/chat_request.hpp"
#include "server/api/dialects/found_tools.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

using chat::Value;

// Calls on_text(text) for a string and for each block of text, and on_other(type, block) for the
// rest.
void for_each_block(const BodyField& content, const auto& on_text, const auto& on_other) {
  if (const auto text = content.value().string()) return on_text(*text);
  const auto visit = [&](const BodyField& block) {
    const std::string_view type = block.required_string("type");
    if (type == "text") return on_text(block.required_string("text"));
    on_other(type, block);
  };
  content.for_each(visit, "a string or a list of blocks");
}

// Claude Code's billing header differs in each request, so vLLM keeps that line out of the prompt.
void for_each_instruction(const BodyField& content, const auto& on_text) {
  for_each_block(
      content,
      [&](std::string_view text) {
        if (text.starts_with("x-anthropic-billing-header:")) {
          const std::size_t line_end = text.find('\n');
          text = line_end == std::string_view::npos ? "" : text.substr(line_end + 1);
        }
        if (!text.empty()) on_text(text);
      },
      [](std::string_view type, const BodyField& block) { block.refuse_type(type, "text"); });
}

Value read_object(const BodyField& parent, std::string_view key, chat::Arena& arena) {
  const BodyField object = parent.required(key);
  if (!object.value().is_object()) object.refuse_value("an object");
  return object.value().to_chat_value(arena);
}

std::span<const Value> read_anthropic_tools(const BodyField& body, chat::Arena& arena) {
  chat::ArenaList<Value> tools;
  body.for_each_in("tools", [&](const BodyField& tool) {
    const std::string_view type = tool.optional_string("type").value_or("custom");
    if (type != "custom") tool.refuse_type(type, "custom tools");
    const std::string_view name = tool.required_string("name");
    Value schema = read_object(tool, "input_schema", arena);
    if (schema.find("type").is_undefined()) {
      schema = arena.with(schema, "type", Value::string("object"));
    }
    tools.push_back(arena, make_tool(name, tool.value(), arena, schema));
  });
  return tools.items();
}

// Thinking that is on is left to the template's default.
std::optional<std::string_view> read_anthropic_effort(const BodyField& body) {
  if (const auto thinking = body.member("thinking")) {
    const BodyField type = thinking->required("type");
    if (type.string() == "disabled" || type.string() == "between_tools") return "none";
    if (type.string() != "enabled" && type.string() != "adaptive") {
      type.refuse("must be enabled, disabled, adaptive or between_tools");
    }
  }
  const std::optional<BodyField> config = body.member("output_config");
  return config ? config->optional_string("effort") : std::nullopt;
}

class AnthropicReader {
 public:
  AnthropicReader(chat::Transcript& transcript, std::span<const Value> tools, chat::Arena& arena,
                  const chat::MemoryGuard& guard, const chat::Family* family) noexcept
      : transcript_(transcript),
        tools_(tools),
        arena_(arena),
        family_(family),
        found_(arena, guard) {}

  void read_system_prompt(const BodyField& system) {
    chat::ArenaList<std::string_view> texts;
    for_each_instruction(system, [&](std::string_view text) { texts.push_back(arena_, text); });
    transcript_.add_system_prompt(chat::join_texts(texts.items(), "", arena_));
  }

  void read_message(const BodyField& message) {
    const BodyField role = message.required("role");
    const BodyField content = message.required("content");
    for (const std::string_view key : {"output_config", "clear_at"}) {
      message.refuse_member(key, "cannot be counted or rendered");
    }
    refuse_chat_keys(message);
    if (role.string() == "user") return read_user(content);
    if (role.string() == "assistant") return read_assistant(content);
    if (role.string() != "system") role.refuse("must be user, assistant or system");
    if (family_ != nullptr && family_->is_python_only()) {  // That front end may move the message.
      role.refuse("must be user or assistant for " + std::string(family_->name()));
    }
    chat::Message* open = nullptr;
    for_each_instruction(content, [&](std::string_view text) { add_to(open, "developer", text); });
  }

 private:
  // A message is opened by its first text, so one without any is left out.
  void add_to(chat::Message*& open, std::string_view role, std::string_view text) {
    if (text.empty()) return;
    if (open == nullptr) open = &transcript_.add_message(role);
    transcript_.add_text(*open, text);
  }

  // Each result is a message of its own, which parts the text before it from the text after it.
  void read_user(const BodyField& content) {
    chat::Message* open = nullptr;
    for_each_block(
        content, [&](std::string_view text) { add_to(open, "user", text); },
        [&](std::string_view type, const BodyField& block) {
          if (type != "tool_result") block.refuse_type(type, "text and tool_result");
          open = nullptr;
          read_result(block);
        });
  }

  void read_result(const BodyField& result) {
    chat::Message& message = transcript_.add_tool_result(result.required_string("tool_use_id"));
    const std::optional<BodyField> content = result.member("content");
    if (!content) return;
    chat::ArenaList<std::string_view> texts;
    for_each_block(
        *content, [&](std::string_view text) { texts.push_back(arena_, text); },
        [&](std::string_view type, const BodyField& block) {
          if (type != "tool_reference") block.refuse_type(type, "text and tool_reference");
          refuse_later_tools(family_, block);
          transcript_.add_text(message, spell_reference(block.required("tool_name")));
        });
    // The texts follow the tools that were found, and here an empty one makes a line too.
    transcript_.add_text(message, chat::join_texts(texts.items(), "\n", arena_));
  }

  [[nodiscard]] std::string_view spell_reference(const BodyField& name) {
    if (found_.empty()) {
      for (const Value tool : tools_) found_.define(tool);
    }
    if (!found_.has(name.string())) name.refuse("is not among the tools");
    return found_.spell(name.string());
  }

  void read_assistant(const BodyField& content) {
    chat::Message& message = transcript_.add_message("assistant");
    chat::ArenaList<std::string_view> thoughts;
    for_each_block(
        content, [&](std::string_view text) { transcript_.add_text(message, text); },
        [&](std::string_view type, const BodyField& block) {
          if (type == "tool_use") {
            const std::string_view id = block.required_string("id");
            const std::string_view name = block.required_string("name");
            transcript_.add_call(message, id, name, read_object(block, "input", arena_));
          } else if (type == "thinking") {
            thoughts.push_back(arena_, block.required_string("thinking"));
          } else if (type != "redacted_thinking") {  // No served model can read that.
            block.refuse_type(type, "text, thinking, redacted_thinking and tool_use");
          }
        });
    const std::string_view reasoning = chat::join_texts(thoughts.items(), "", arena_);
    if (!reasoning.empty()) message.reasoning = reasoning;
  }

  chat::Transcript& transcript_;
  std::span<const Value> tools_;
  chat::Arena& arena_;
  const chat::Family* family_;
  FoundTools found_;  // Filled at the first reference.
};

bool ends_in_prefill(std::span<const chat::Message> messages) {
  if (messages.empty()) return false;
  const chat::Message& last = messages.back();
  const auto has_text = [](const chat::TextPart& part) { return !part.text.empty(); };
  return last.role == "assistant" && last.tool_calls.empty() &&
         std::ranges::any_of(last.parts.items(), has_text);
}

}  // namespace

void read_anthropic_messages(Call& call, core::JsonValue body, core::EncodeRequest& request) {
  const BodyField root(body);
  chat::Conversation& conversation = begin_chat_request(call, body, "messages", request);
  const BodyField messages = root.required("messages");
  refuse_prompt_fields_besides(body, "messages", {"system", "tools"});
  const std::span<const Value> tools = read_anthropic_tools(root, request.arena);
  set_tools(tools, conversation);
  if (const auto effort = read_anthropic_effort(root)) set_reasoning_effort(*effort, request);

  chat::Transcript transcript(request.arena);
  transcript.reserve(messages.value().size().value_or(0) + 1);
  const chat::MemoryGuard guard = call.memory_guard();
  AnthropicReader reader(transcript, tools, request.arena, guard, family_of(request));
  if (const auto system = root.member("system")) reader.read_system_prompt(*system);
  messages.for_each([&](const BodyField& message) { reader.read_message(message); });
  if (transcript.messages().empty()) messages.refuse("must hold a message that is not empty");
  if (ends_in_prefill(transcript.messages())) leave_final_message_open(conversation);
  conversation.messages =
      transcript.lay_out(message_form_of(request), chat::Transcript::Rules::kRust);
}

}  // namespace tokserve::api
