#include "tokenizers/chat/template.hpp"

#include <utility>

#include "tokenizers/chat/runtime.hpp"

namespace tokserve::chat {

Template::Template(std::string source) : source_(std::move(source)) {}

std::string_view Template::render(Value /*variables*/, Runtime& /*runtime*/) const {
  fail("templates cannot be rendered yet");
}

}  // namespace tokserve::chat
