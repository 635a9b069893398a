#pragma once

#include <span>
#include <string>
#include <vector>

#include "config/setting_table.hpp"

// The flags of a command that also takes other arguments, such as files. Unlike a setting, such a
// flag has no variable and no key, and it may be repeated.
//
//   Setting::value_name   The flag is given as                     and is assigned
//   "FILE"                --name VALUE, --name=VALUE               the value
//   ""                    --name, --no-name, --name false          "true" or "false"
//   "[one|other]"         any of those                             any of those
namespace tokserve::config {

// Assigns the flags in order, and returns the other arguments. Throws SettingsError.
[[nodiscard]] std::vector<std::string> read_command_flags(std::span<const std::string> arguments,
                                                          std::span<const Setting> table);

[[nodiscard]] std::string describe_command_flags(std::span<const Setting> table);

}  // namespace tokserve::config
