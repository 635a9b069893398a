#include "core/sources/web_text.hpp"

#include <algorithm>
#include <cctype>

#include "config/values.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

std::string escape_all_but(std::string_view text, std::string_view kept) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || kept.find(letter) != std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += {'%', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return escaped;
}

}  // namespace

std::string escape_segment(std::string_view segment) { return escape_all_but(segment, "-._~"); }

std::string escape_path(std::string_view path) { return escape_all_but(path, "-._~/"); }

bool is_plain_word(std::string_view text) noexcept {
  return !text.empty() && text.size() < 64 &&
         std::ranges::all_of(
             text,
             [](unsigned char letter) {
               return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
             });
}

std::string checked_secret(std::string_view text, std::string_view origin) {
  text = trimmed(text);
  if (std::ranges::any_of(text, [](unsigned char letter) { return std::iscntrl(letter) != 0; })) {
    throw LoadError(std::string(origin) + " must be one line of text");
  }
  return std::string(text);
}

std::string secret_in(const Environment& environment, std::string_view variable) {
  return checked_secret(environment.get(variable).value_or(""), variable);
}

std::optional<std::string> endpoint_in(const Environment& environment, std::string_view variable,
                                       std::string_view default_scheme) {
  std::string url = secret_in(environment, variable);
  while (url.ends_with('/')) url.pop_back();
  if (url.empty()) return std::nullopt;
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string::npos) return std::string(default_scheme) + "://" + url;
  return lower_case(url.substr(0, scheme_end)) + url.substr(scheme_end);
}

bool is_switched_on(const Environment& environment, std::string_view variable) {
  const std::string value(trimmed(environment.get(variable).value_or("")));
  try {
    return !value.empty() && parse_switch(value);
  } catch (const BadValue& error) {
    throw LoadError(std::string(variable) + " " + error.what());
  }
}

}  // namespace tokserve
