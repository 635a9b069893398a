#pragma once

#include <nlohmann/json.hpp>
#include <string>

// Reads JSON that holds credentials.
namespace tokserve::sources {

// The parser's own errors are not passed on, since they quote the text.
[[nodiscard]] inline nlohmann::json parse_quietly(const std::string& text) {
  return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
}

// Empty unless it is a string.
[[nodiscard]] inline std::string text_field(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : std::string();
}

}  // namespace tokserve::sources
