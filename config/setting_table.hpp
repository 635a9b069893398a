#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

namespace tokserve::config {

inline constexpr std::size_t kMostInstances = 65'536;

// One setting, as flags, variables, the config file and --help all know it.
struct Setting {
  std::string_view name;      // As a flag, without the dashes in front.
  std::string value_name;     // Empty for a switch.
  std::string shown_default;  // Empty if there is none to show.
  std::string_view help;
  std::function<void(std::string_view)> assign;  // Throws BadValue.
  bool keeps_spaces = false;                     // Those at the ends of the value are part of it.

  [[nodiscard]] std::string key() const;       // "max_batch"
  [[nodiscard]] std::string variable() const;  // "TOKSERVE_MAX_BATCH"
};

// Every setting but the models, their aliases and the config file's path. The rows write to
// `settings`, which must outlive them, and show its present values as their defaults.
[[nodiscard]] std::vector<Setting> setting_table(Settings& settings);

}  // namespace tokserve::config
