#include "tokenizers/formats/score.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace tokserve::tokenizers {
namespace {

constexpr int kLargestPower = 308;

// std::pow need not round correctly, and parsing does.
double power_of_ten(int exponent) {
  static const auto powers = [] {
    std::array<double, kLargestPower + 1> all{};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string text = "1e" + std::to_string(i);
      std::from_chars(text.data(), text.data() + text.size(), all[i]);
    }
    return all;
  }();
  return powers[static_cast<std::size_t>(std::min(exponent, kLargestPower))];
}

}  // namespace

// All the digits that fit make one 64-bit integer, which is converted and then scaled.
double parse_score(std::string_view number) {
  const std::size_t exponent_at = std::min(number.find_first_of("eE"), number.size());
  std::int64_t exponent = 0;
  for (const char c : number.substr(exponent_at)) {
    if (c >= '0' && c <= '9')
      exponent = std::min<std::int64_t>(exponent * 10 + (c - '0'), INT32_MAX);
  }
  if (number.find('-', exponent_at) != std::string_view::npos) exponent = -exponent;

  std::uint64_t digits = 0;
  bool is_full = false;
  bool in_fraction = false;
  for (const char c : number.substr(0, exponent_at)) {
    if (c == '-') continue;
    if (c < '0' || c > '9') {
      in_fraction = true;
      continue;
    }
    const auto digit = static_cast<unsigned>(c - '0');
    is_full = is_full || digits > (UINT64_MAX - digit) / 10;
    if (!is_full) digits = digits * 10 + digit;
    exponent += (is_full ? 1 : 0) - (in_fraction ? 1 : 0);
  }

  auto value = static_cast<double>(digits);
  for (; exponent < -kLargestPower && value != 0; exponent += kLargestPower)
    value /= power_of_ten(kLargestPower);
  const double scale =
      power_of_ten(static_cast<int>(std::min<std::int64_t>(std::abs(exponent), kLargestPower)));
  value = exponent < 0 ? value / scale : value * scale;
  return number.starts_with('-') ? -value : value;
}

}  // namespace tokserve::tokenizers
