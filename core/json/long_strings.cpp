#include "core/json/long_strings.hpp"

#include <charconv>
#include <cstring>

#include "core/json/unescape.hpp"

namespace tokserve::core {
namespace {

// A document that starts with so many short strings, such as a list of words, is not worth a scan.
constexpr std::size_t kMostShortStrings = 256;

// The closing quote of the string that starts at `begin`, or npos unless it is short.
std::size_t end_if_short(std::string_view json, std::size_t begin) noexcept {
  json = json.substr(0, begin + LongStrings::kLongBytes);
  std::size_t quote = json.find('"', begin);
  for (; quote != std::string_view::npos; quote = json.find('"', quote + 1)) {
    const std::size_t backslashes = quote - 1 - json.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) break;
  }
  return quote;
}

}  // namespace

std::string_view LongStrings::take_from(std::span<char> json, tokenizers::Kernel kernel) {
  const std::string_view text(json.data(), json.size());
  strings_.clear();
  outline_.clear();
  std::size_t copied = 0;
  std::size_t short_strings = 0;
  for (std::size_t quote = text.find('"'); quote != std::string_view::npos;
       quote = text.find('"', quote + 1)) {
    const std::size_t begin = quote + 1;
    quote = end_if_short(text, begin);
    if (quote != std::string_view::npos) {
      if (strings_.empty() && ++short_strings == kMostShortStrings) break;
      continue;
    }
    append(outline_, text.substr(copied, begin - copied));
    append_stand_in();
    const Unescaped string = unescape_in_place(json.subspan(begin), kernel);
    strings_.push_back(string.text);
    copied = quote = begin + string.source_bytes;
  }
  if (strings_.empty()) return text;
  append(outline_, text.substr(copied));
  std::memset(outline_.room(kPadding), ' ', kPadding);
  return view(outline_);
}

// It is the index of the string, and spaces.
void LongStrings::append_stand_in() {
  char* const begin = outline_.room(kLongBytes);
  std::memset(begin, ' ', kLongBytes);
  std::to_chars(begin, begin + kLongBytes, strings_.size());
  outline_.set_end(begin + kLongBytes);
}

std::string_view LongStrings::string_of(std::string_view stand_in) const noexcept {
  std::size_t index = 0;
  std::from_chars(stand_in.data(), stand_in.data() + stand_in.size(), index);
  return strings_[index];
}

}  // namespace tokserve::core
