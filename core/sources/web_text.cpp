#include "core/sources/web_text.hpp"

#include <algorithm>
#include <cctype>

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

}  // namespace tokserve
