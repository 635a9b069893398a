#pragma once

namespace tokserve::chat {

// The roles and the shapes of content that a template takes. It is found at load.
struct MessageForm {
  // For a family's renderer in place of a template, which has its own rules for roles and parts.
  bool is_as_sent = false;
  // For OpenAI's rule, which counts each message where it stands, and arguments as they are
  // spelled.
  bool is_only_counted = false;

  // From its source.
  bool knows_developer = false;     // It quotes that role.
  bool loops_over_content = false;  // It has a `for` over a message's content.

  // From trial renders.
  bool takes_later_system = false;  // A system message after other turns.
  bool takes_strings = true;
  // A list of parts, as the content of a message of each role.
  bool takes_user_parts = false;
  bool takes_system_parts = false;
  bool takes_assistant_parts = false;
  bool takes_tool_parts = false;
};

}  // namespace tokserve::chat
