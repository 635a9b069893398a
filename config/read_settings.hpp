#pragma once

#include <span>
#include <string>

#include "config/environment.hpp"
#include "config/resources.hpp"
#include "config/settings.hpp"

namespace tokserve::config {

// Reads the flags that follow a command's name, the TOKSERVE_* variables and the config file.
// A flag beats a variable, which beats the file. There may be no model, since not every command
// needs one. Throws SettingsError.
[[nodiscard]] Settings read_settings(
    std::span<const std::string> flags,
    const Environment& environment = Environment::of_this_process(),
    const Resources& resources = Resources::of_this_process());

// The same for a command that serves nothing. It ignores TOKSERVE_ALIAS, which may be there for a
// server with other models.
[[nodiscard]] Settings read_command_settings(std::span<const std::string> flags);

// Other variables are ignored when they are empty or misspelt. With the key's, that would open a
// server to all, so this throws SettingsError. `settings` were read from `environment`.
void check_key_variables(const Settings& settings, const Environment& environment);

// Whether -h or --help is among the flags. Ask before read_settings(), which refuses them.
[[nodiscard]] bool asks_for_help(std::span<const std::string> flags) noexcept;

// Describes every flag, to print below a command's usage line.
[[nodiscard]] std::string settings_help();

}  // namespace tokserve::config
