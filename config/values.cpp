#include "config/values.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <span>
#include <sstream>
#include <system_error>

#include "config/settings.hpp"

namespace tokserve::config {
namespace {

struct Unit {
  std::string_view name;  // In lower case.
  double factor;
};

constexpr auto kSizeUnits = std::to_array<Unit>({
    {"", 1},
    {"b", 1},
    {"k", kKiB},
    {"ki", kKiB},
    {"kib", kKiB},
    {"kb", 1e3},
    {"m", kMiB},
    {"mi", kMiB},
    {"mib", kMiB},
    {"mb", 1e6},
    {"g", kGiB},
    {"gi", kGiB},
    {"gib", kGiB},
    {"gb", 1e9},
});
constexpr auto kDurationUnits = std::to_array<Unit>({{"", 1e3},
                                                     {"ms", 1},
                                                     {"s", 1e3},
                                                     {"m", 60e3},
                                                     {"min", 60e3},
                                                     {"h", 3600e3},
                                                     {"d", 24 * 3600e3}});

// Far above any real setting, and low enough that sums and deadlines cannot overflow.
constexpr double kMostBytes = 0x1p50;
constexpr double kMostMilliseconds = 365 * 24 * 3600e3;

// A number and its unit, in the smallest unit.
std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<const Unit> units,
                                           double most) {
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  const auto unit = std::ranges::find(units, lower_case(trimmed({rest, end})), &Unit::name);
  if (error != std::errc{} || unit == units.end()) return std::nullopt;
  const double quantity = number * unit->factor;
  // Rounding to 0 would not be harmless: 0 often means "off".
  const bool in_range = quantity == 0 || (quantity >= 1 && quantity <= most);
  if (!in_range) return std::nullopt;
  return std::llround(quantity);
}

}  // namespace

BadValue::BadValue(std::string_view wanted, std::string_view given)
    : BadValue("must be " + std::string(wanted) + ", not \"" + std::string(given) + '"') {}

std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
  const char* const end = text.data() + text.size();
  std::size_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), end, count);
  if (error != std::errc{} || rest != end || count < least || count > most) {
    throw BadValue("a whole number from " + std::to_string(least) + " to " + std::to_string(most),
                   text);
  }
  return count;
}

std::size_t parse_size(std::string_view text) {
  const auto bytes = parse_quantity(text, kSizeUnits, kMostBytes);
  if (!bytes) throw BadValue("a size such as 4096, 512KiB or 1.5GiB", text);
  return static_cast<std::size_t>(*bytes);
}

std::chrono::milliseconds parse_duration(std::string_view text) {
  const auto milliseconds = parse_quantity(text, kDurationUnits, kMostMilliseconds);
  if (!milliseconds) throw BadValue("a duration such as 250ms, 10s or 5m, up to a year", text);
  return std::chrono::milliseconds{*milliseconds};
}

bool parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "no" || word == "off") return false;
  throw BadValue("true or false", text);
}

std::string read_text_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const int cause = file ? EISDIR : errno;
  if (!file || std::filesystem::is_directory(path)) {
    throw BadValue("names " + path.string() +
                   ", which cannot be read: " + std::generic_category().message(cause));
  }
  std::ostringstream content;
  content << file.rdbuf();
  std::string_view text = content.view();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw BadValue("names " + path.string() + ", which is UTF-16: save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return std::string(text);
}

std::string format_size(std::size_t bytes) {
  if (bytes == 0 || bytes % kKiB != 0) return std::to_string(bytes);
  if (bytes % kMiB != 0) return std::to_string(bytes / kKiB) + "KiB";
  if (bytes % kGiB != 0) return std::to_string(bytes / kMiB) + "MiB";
  return std::to_string(bytes / kGiB) + "GiB";
}

std::string format_duration(std::chrono::milliseconds duration) {
  const auto count = duration.count();
  return count % 1000 == 0 ? std::to_string(count / 1000) + "s" : std::to_string(count) + "ms";
}

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace tokserve::config
