#include "config/special_tokens.hpp"

#include <limits>
#include <nlohmann/json.hpp>

#include "config/values.hpp"

namespace tokserve::config {

std::map<std::string, std::uint32_t> parse_special_tokens(std::string_view text) {
  constexpr const char* kForm =
      R"(must be a JSON object of tokens and their ids, such as {"<|end|>": 100257})";
  const bool is_json = text.starts_with('{') || text.starts_with('[');
  const auto object = nlohmann::json::parse(is_json ? std::string(text) : read_text_file(text),
                                            nullptr, /*allow_exceptions=*/false);
  if (!object.is_object()) throw BadValue(kForm);
  std::map<std::string, std::uint32_t> tokens;
  for (const auto& [token, id] : object.items()) {
    if (token.empty() || !id.is_number_unsigned() ||
        id.get<std::uint64_t>() > std::numeric_limits<std::uint32_t>::max()) {
      throw BadValue(kForm + (", but " + nlohmann::json(token).dump()) +
                     (token.empty() ? " is empty" : " has no such id"));
    }
    tokens[token] = id.get<std::uint32_t>();
  }
  return tokens;
}

}  // namespace tokserve::config
