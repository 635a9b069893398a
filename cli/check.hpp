#pragma once

#include "config/resources.hpp"
#include "config/settings.hpp"

namespace tokserve::cli {

// For serve --check. Loads every model as a start would, prints what it found, and returns whether
// the server would start. It opens no port, so it can run beside the server that is to be replaced.
[[nodiscard]] bool check_start(const config::Settings& settings,
                               const config::Resources& resources);

}  // namespace tokserve::cli
