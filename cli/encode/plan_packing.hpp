#pragma once

#include <optional>

#include "bulk/packing.hpp"
#include "cli/encode/encode_flags.hpp"
#include "core/model.hpp"

namespace tokserve::cli {

// Nothing without --pack. With it, `options` become those of the documents, which are never padded
// and are cut only if that was `asked`. Throws SettingsError or InputError.
[[nodiscard]] std::optional<bulk::Packing> plan_packing(const EncodeFlags& flags,
                                                        const core::RequestOptions& asked,
                                                        const core::Model& model,
                                                        const config::Limits& limits,
                                                        core::RequestOptions& options);

}  // namespace tokserve::cli
