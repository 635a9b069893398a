#include "sources/web_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <sstream>
#include <system_error>

#include "config/values.hpp"

namespace tokserve::sources {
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

std::string xml_text(std::string_view xml, const std::string& element) {
  const std::string tag = "<" + element + ">";
  const std::size_t found = xml.find(tag);
  if (found == std::string_view::npos) return {};
  xml.remove_prefix(found + tag.size());
  const std::size_t end = xml.find('<');
  return end == std::string_view::npos ? "" : std::string(config::trimmed(xml.substr(0, end)));
}

std::chrono::seconds rate_limit_wait(const std::string& header) {
  std::chrono::seconds longest{0};
  std::istringstream quotas(header);
  for (std::string quota; std::getline(quotas, quota, ',');) {
    std::erase(quota, ' ');
    quota += ';';
    const std::size_t at = quota.find(";t=");
    if (at == std::string::npos || quota.find(";r=0;") == std::string::npos) continue;
    std::uint32_t left = 0;
    const std::string_view digits = std::string_view(quota).substr(at + 3);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), left).ec != std::errc())
      continue;
    // One more, since the server rounds.
    longest = std::max(longest, std::chrono::seconds(left) + std::chrono::seconds(1));
  }
  return longest;
}

}  // namespace tokserve::sources
