#pragma once

#include <string>
#include <vector>

#include "config/settings.hpp"

// Which settings a reload applies, and which must wait for a restart.
namespace tokserve {

// The running settings, with those of `wanted` that can change while the server runs.
[[nodiscard]] Settings applicable_settings(const Settings& running, const Settings& wanted);

// The keys in which they differ, as the config file spells them. Models and the API key are not
// compared.
[[nodiscard]] std::vector<std::string> differing_keys(Settings one, Settings other);

}  // namespace tokserve
