#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/setting_table.hpp"
#include "config/settings.hpp"

namespace tokserve::config {

// What one place says: the flags, the variables or the config file.
struct Layer {
  struct Value {
    const Setting* setting;
    std::string text;
    std::string origin;  // For messages: "--port", "TOKSERVE_PORT", "tokserve.json: port".
  };

  std::vector<Value> values;
  std::vector<ModelSettings> models;  // A name may be empty, and a pool size 0, for the default.
  std::vector<std::string> aliases;   // Each is ALIAS[=MODEL]. Those of a file are in its models.
  std::string config_path;
};

// These throw SettingsError. The layers point into `table`.
[[nodiscard]] Layer read_flags(std::span<const std::string> flags, std::span<const Setting> table);
[[nodiscard]] Layer read_config_file(const std::string& path, std::span<const Setting> table);

[[nodiscard]] std::string describe_flags(std::span<const Setting> table);

// Reads [NAME=]SOURCE.
[[nodiscard]] ModelSettings parse_model(std::string_view text);

}  // namespace tokserve::config
