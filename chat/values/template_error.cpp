#include "chat/values/template_error.hpp"

#include "base/utf8.hpp"

namespace tokserve::chat {

std::string TemplateError::located() const {
  return line_ == 0 ? what() : "line " + std::to_string(line_) + ": " + what();
}

void fail_at(std::uint32_t line, std::initializer_list<std::string_view> parts) {
  constexpr std::size_t kLongestPart = 2048;  // A part may be a client's text.
  std::string reason;
  for (const std::string_view part : parts) reason += utf8::repair(part.substr(0, kLongestPart));
  throw TemplateError(reason, line);
}

}  // namespace tokserve::chat
