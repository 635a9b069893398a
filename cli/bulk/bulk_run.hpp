#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "bulk/bulk_pipeline.hpp"
#include "bulk/output_set.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/interruption.hpp"
#include "core/model.hpp"

namespace tokserve {

// What `encode` and `decode` share: the inputs, the model, the passes and the report.
// Make it before any other thread starts. Its calls throw SettingsError, LoadError or BulkError.
class BulkRun {
 public:
  using MakeConverter = std::function<std::unique_ptr<RecordConverter>()>;
  using Store = std::function<void(const BlockOutput&)>;

  // `flags` must outlive it.
  BulkRun(const BulkFlags& flags, InputList inputs);

  [[nodiscard]] const Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] Model& model() noexcept { return *model_; }
  [[nodiscard]] OutputSet& outputs() noexcept { return outputs_; }

  // A pass over all shards that writes nothing. Records that are skipped go unmentioned.
  void survey(const MakeConverter& make_converter, const Store& store);
  // The pass over this shard. `complete` runs just before the outputs move to their places.
  void convert(const MakeConverter& make_converter, const Store& store,
               const std::function<void()>& complete);

 private:
  BulkTotals run_pass(BulkPass pass, Shard shard, std::string_view label, bool prints_notes);
  void spool();
  void check_empty_output(const BulkTotals& totals) const;
  [[nodiscard]] bool reports_progress() const noexcept;

  const BulkFlags& flags_;
  Settings settings_;
  std::vector<InputFile> files_;
  OutputSet outputs_;
  InterruptionWatch watch_{outputs_};
  std::unique_ptr<Model> model_;
  Clock::time_point start_;
  IdleTimes idle_;
};

// The files that the arguments name, or standard input if there are none and it is no terminal.
[[nodiscard]] InputList inputs_named(std::span<const std::string> arguments, bool takes_any_name);

}  // namespace tokserve
