#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "chat/chat_templates.hpp"
#include "chat/message_form.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// Renders made-up conversations, which show how a template lays out its turns. Those that the
// template refuses are left out.
class Probes {
 public:
  // What the messages say. No vocabulary has these as tokens, and no template rewrites them.
  static constexpr std::string_view kText = "qzvtext";
  static constexpr std::string_view kCallText = "qzvvalue";  // The last argument of a call.
  static constexpr std::string_view kResultText = "qzvresult";
  static constexpr std::string_view kCallId = "call00001";  // Mistral wants nine characters.
  // Variables, as JSON.
  static constexpr std::string_view kTools = R"({"tools": [{"type": "function", "function": {
      "name": "f", "description": "d", "parameters": {"type": "object", "required": ["x"],
      "properties": {"x": {"type": "string", "description": "d"}}}}}]})";
  static constexpr std::string_view kDocuments = R"({"documents": [{"title": "t", "text": "t"}]})";

  // One conversation, which ends after each of these in turn.
  struct ToolUse {
    std::string call;
    std::string result;
    std::string reply;  // Empty if it was refused.
  };

  // `probed` is one of the templates. They must outlive this.
  Probes(const ChatTemplates& templates, const Template& probed) noexcept
      : templates_(templates), probed_(probed) {}

  // With messages of text alone, in every role that the template may know but the tool's.
  [[nodiscard]] std::vector<std::string> plain_prompts();
  // With tools and documents, whose instructions may quote any token.
  [[nodiscard]] std::vector<std::string> instructed_prompts();
  // What add_generation_prompt adds, with thinking and without.
  [[nodiscard]] std::vector<std::string> generation_prompts();
  // It ends with a message of the assistant.
  [[nodiscard]] std::optional<std::string> finished_turn();
  [[nodiscard]] std::vector<ToolUse> tool_uses();
  [[nodiscard]] MessageForm message_form();

 private:
  using Roles = std::vector<std::string_view>;

  // `variables` is a JSON object.
  [[nodiscard]] std::optional<std::string> render(const Roles& roles,
                                                  std::string_view variables = "{}");
  // Whether the prompt has the text of each message, and no list of parts printed whole.
  [[nodiscard]] bool shows_each(const Roles& roles, bool has_parts, bool has_tools);
  [[nodiscard]] std::optional<std::string> try_render(const std::string& json);

  const ChatTemplates& templates_;
  const Template& probed_;
  Runtime runtime_;
};

}  // namespace tokserve::chat
