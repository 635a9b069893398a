#pragma once

#include <cstdint>

#include "cli/bulk/bulk_flags.hpp"
#include "config/settings.hpp"
#include "core/model.hpp"

namespace tokserve::cli {

// A hash of all that decides a run's output, but for its inputs.
[[nodiscard]] std::uint64_t fingerprint_of_run(const BulkFlags& flags,
                                               const config::Settings& settings,
                                               const core::Model& model);

}  // namespace tokserve::cli
