#include "base/nearest_name.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace tokserve {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view unknown,
                                             std::span<const std::string_view> names) {
  std::optional<std::string_view> nearest;
  std::size_t least = std::max<std::size_t>(2, unknown.size() / 2) + 1;
  for (const std::string_view name : names) {
    if (unknown.size() > 2 * name.size()) continue;  // Too far, and it may be huge.
    if (const std::size_t distance = edit_distance(unknown, name); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string unknown_flag_message(std::string_view flag, std::span<const std::string_view> names) {
  std::string name(flag.substr(std::min(flag.find_first_not_of('-'), flag.size())));
  std::ranges::replace(name, '_', '-');
  const auto nearest = nearest_name(name, names);
  return "unknown flag " + std::string(flag) + "; " +
         (nearest ? "did you mean --" + std::string(*nearest) + "?" : "see --help");
}

}  // namespace tokserve
