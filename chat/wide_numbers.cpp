#include "chat/wide_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <system_error>

#include "chat/python/numbers.hpp"

namespace tokserve::chat {
namespace {

constexpr std::size_t kStandInDigits = 19;

bool is_within_bare_value(char c) noexcept {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' ||
         c == '+' || c == '.';
}

// Each of these returns whether it has taken something off the front.
bool skip_one_of(std::string_view& text, std::string_view choices) noexcept {
  if (text.empty() || choices.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

bool skip_json_digits(std::string_view& text) noexcept {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool is_json_number(std::string_view text) noexcept {
  skip_one_of(text, "-");
  if (!skip_one_of(text, "0") && !skip_json_digits(text)) return false;
  if (skip_one_of(text, ".") && !skip_json_digits(text)) return false;
  if (!skip_one_of(text, "eE")) return text.empty();
  skip_one_of(text, "+-");
  return skip_json_digits(text) && text.empty();
}

bool is_spelled_whole(std::string_view number) noexcept {
  return number.find_first_not_of("-0123456789") == std::string_view::npos;
}

template <typename Number>
bool is_out_of_range_for(std::string_view text) noexcept {
  Number number{};
  return std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc();
}

bool is_wide_number(std::string_view word) noexcept {
  if (word == "NaN" || word == "Infinity" || word == "-Infinity") return true;
  if (!is_json_number(word)) return false;
  return is_spelled_whole(word) ? is_out_of_range_for<std::int64_t>(word)
                                : is_out_of_range_for<double>(word);
}

// Calls visit(where it starts, its spelling) for each.
template <typename Visit>
void for_each_wide_number(std::string_view json, const Visit& visit) {
  for (std::size_t at = 0; at < json.size();) {
    const std::size_t begin = at++;
    if (json[begin] == '"') {
      while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
      ++at;
    } else if (is_within_bare_value(json[begin])) {
      while (at < json.size() && is_within_bare_value(json[at])) ++at;
      const std::string_view word = json.substr(begin, at - begin);
      if (is_wide_number(word)) visit(begin, word);
    }
  }
}

}  // namespace

std::string_view WideNumbers::take_from(std::string_view json, const MemoryGuard& guard) {
  clear();
  std::size_t count = 0;
  std::size_t spelled_bytes = 0;
  for_each_wide_number(json, [&](std::size_t /*begin*/, std::string_view word) {
    ++count;
    spelled_bytes += word.size();
  });
  if (count == 0) return json;

  const std::size_t size = json.size() - spelled_bytes + count * kStandInDigits;
  if (guard) guard(size + spelled_bytes + count);
  spellings_.reserve(spelled_bytes + count);
  document_.clear();
  document_.reserve(size + kPadding);
  std::size_t copied = 0;
  for_each_wide_number(json, [&](std::size_t begin, std::string_view word) {
    document_.append(json, copied, begin - copied);
    document_.append(std::to_string(kFirstStandIn + spellings_.size()));
    spellings_.append(word).push_back(' ');
    copied = begin + word.size();
  });
  document_.append(json, copied).append(kPadding, ' ');
  return {document_.data(), size};
}

std::string_view WideNumbers::spelling(std::uint64_t stand_in) const noexcept {
  const std::string_view rest = std::string_view(spellings_).substr(stand_in - kFirstStandIn);
  return rest.substr(0, rest.find(' '));
}

Value WideNumbers::value(std::uint64_t stand_in, Arena& arena) const {
  const std::string_view number = spelling(stand_in);
  if (is_spelled_whole(number)) return Value::big_integer(arena.string(number).text());
  return Value::real(parse_real(number).value());
}

}  // namespace tokserve::chat
