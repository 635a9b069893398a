#include "tokenizers/chat/template_error.hpp"

namespace tokserve::chat {

std::string TemplateError::located() const {
  return line_ == 0 ? what() : "line " + std::to_string(line_) + ": " + what();
}

void fail_at(std::uint32_t line, std::initializer_list<std::string_view> parts) {
  std::string reason;
  for (const std::string_view part : parts) reason += part;
  throw TemplateError(reason, line);
}

}  // namespace tokserve::chat
