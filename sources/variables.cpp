#include "sources/variables.hpp"

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"
#include "config/values.hpp"

namespace tokserve::sources {

std::string checked_line(std::string_view text, std::string_view origin) {
  text = config::trimmed(text);
  if (std::ranges::any_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; })) {
    throw LoadError(std::string(origin) + " must be one line of text");
  }
  return std::string(text);
}

std::string line_in(const config::Environment& environment, std::string_view variable) {
  return checked_line(environment.get(variable).value_or(""), variable);
}

std::optional<std::string> endpoint_in(const config::Environment& environment,
                                       std::string_view variable, std::string_view default_scheme) {
  std::string url = line_in(environment, variable);
  while (url.ends_with('/')) url.pop_back();
  if (url.empty()) return std::nullopt;
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string::npos) return std::string(default_scheme) + "://" + url;
  return config::lower_case(url.substr(0, scheme_end)) + url.substr(scheme_end);
}

bool is_switched_on(const config::Environment& environment, std::string_view variable) {
  const std::string value(config::trimmed(environment.get(variable).value_or("")));
  try {
    return !value.empty() && config::parse_switch(value);
  } catch (const config::BadValue& error) {
    throw LoadError(std::string(variable) + " " + error.what());
  }
}

}  // namespace tokserve::sources
