#include <algorithm>
#include <charconv>
#include <cstddef>

#include "chat/families/mistral.hpp"
#include "tokenizers/formats/json_document.hpp"

namespace tokserve::chat::families {
namespace {

// Parsing the file again would take longer than the rest of a load from the compiled cache. These
// characters cannot lie within a JSON string, and no other key of that name has such a value.
int find_tekken_version(std::string_view json) {
  const auto take = [&json](std::string_view start) {
    json.remove_prefix(std::min(json.find_first_not_of(" \t\r\n"), json.size()));
    if (!json.starts_with(start)) return false;
    json.remove_prefix(start.size());
    return true;
  };
  constexpr std::string_view kKey = "\"version\"";
  for (std::size_t at = 0; (at = json.find(kKey)) != std::string_view::npos;) {
    json.remove_prefix(at + kKey.size());
    if (!take(":") || !take("\"v")) continue;
    int version = 0;
    std::from_chars(json.data(), json.data() + json.size(), version);
    return version;
  }
  return 0;
}

}  // namespace

MistralFormat read_mistral_format(const std::string& tekken) {
  MistralFormat format{find_tekken_version(tekken)};
  if (format.version < 15) return format;
  const tokenizers::JsonDocument document(tekken, {"vocab", [](const tokenizers::JsonNode&) {}});
  const tokenizers::JsonNode settings = document.root()["model_settings_builder"];
  if (!settings) settings.fail("is missing");
  format.states_schema = static_cast<bool>(settings["json_schema"]);
  if (const tokenizers::JsonNode effort = settings["reasoning_effort"]) {
    format.default_effort = effort["default"].string_or("");
    for (const tokenizers::JsonNode& name : effort["values"].elements()) {
      format.efforts.push_back(name.string());
    }
  }
  return format;
}

}  // namespace tokserve::chat::families
