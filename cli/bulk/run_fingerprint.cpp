#include "cli/bulk/run_fingerprint.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/hash.hpp"
#include "base/version.hpp"
#include "bulk/checkpoints.hpp"

namespace tokserve::cli {
namespace {

// Any flag that is not listed counts, so to forget one costs time and never a wrong result. What
// the model's source and the config file come to counts in their place, and a checkpoint knows
// whether --on-error has mattered.
constexpr auto kFlagsWithoutEffect = std::to_array<std::string_view>(
    {"block-bytes", "cache-bytes", "cache-dir", "compiled-cache", "config", "kernel", "model",
     "on-error", "output", "pool-size", "quiet", "resume", "sync", "workers"});

}  // namespace

std::uint64_t fingerprint_of_run(const BulkFlags& flags, const config::Settings& settings,
                                 const core::Model& model) {
  std::uint64_t hash = 0;
  const auto add = [&](std::string_view text) { hash = hash_words(hash, hash_bytes(text)); };
  add(version());
  add(flags.command);

  auto given = flags.given;
  std::ranges::stable_sort(given, {}, &BulkFlags::Given::name);
  for (const auto& [name, value] : given) {
    if (std::ranges::count(kFlagsWithoutEffect, name) > 0) continue;
    add(name);
    hash = bulk::stamp_file(hash, value);  // It may name a file, whose content then counts.
  }

  const config::ModelSettings& own = settings.models.front();
  add(model.hash());
  add(own.request_defaults);
  add(std::to_string(own.model_max_length.value_or(0)));
  add(own.rank_file.encoding);
  add(own.rank_file.pattern);
  for (const auto& [token, id] : own.rank_file.special_tokens) add(token + std::to_string(id));
  add(std::to_string(settings.limits.max_output_tokens));
  return bulk::stamp_file(hash, own.chat_template);
}

}  // namespace tokserve::cli
