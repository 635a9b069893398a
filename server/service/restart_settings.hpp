#pragma once

#include <string>
#include <vector>

#include "config/settings.hpp"

// Which settings a reload applies, and which must wait for a restart.
namespace tokserve::service {

// The running settings, with those of `wanted` that can change while the server runs.
[[nodiscard]] config::Settings applicable_settings(const config::Settings& running,
                                                   const config::Settings& wanted);

// The keys in which they differ, as the config file spells them. Models and the API key are not
// compared.
[[nodiscard]] std::vector<std::string> differing_keys(config::Settings one, config::Settings other);

}  // namespace tokserve::service
