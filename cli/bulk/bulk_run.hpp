#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "bulk/arrow/arrow_sink.hpp"
#include "bulk/bulk_pipeline.hpp"
#include "bulk/checkpoints.hpp"
#include "bulk/output_set.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/interruption.hpp"
#include "core/model.hpp"

namespace tokserve::cli {

// What the bulk commands share: the inputs, the model, the passes and the report.
// Make it before any other thread starts. Its calls throw SettingsError, LoadError or BulkError.
class BulkRun {
 public:
  using MakeConverter = std::function<std::unique_ptr<bulk::RecordConverter>()>;
  using Store = std::function<void(const bulk::BlockOutput&)>;

  // `flags` must outlive it.
  BulkRun(const BulkFlags& flags, bulk::InputList inputs);

  [[nodiscard]] const config::Settings& settings() const noexcept { return settings_; }
  [[nodiscard]] core::Model& model() noexcept { return *model_; }
  [[nodiscard]] bulk::OutputSet& outputs() noexcept { return outputs_; }
  // Where the output goes. Call it once: for Parquet or Arrow it finds the types of the kept
  // columns, which may take a pass over all shards.
  [[nodiscard]] bulk::RowDestination destination();

  // For a command that has state of its own, once its files are added: `carry` saves that at each
  // checkpoint, and restores it now if an earlier run goes on, which is what this returns. With
  // `surveys`, the state rests on all of the input. `sample` must be as it was in that run.
  bool start(bulk::Checkpoints::Carry carry, bool surveys, std::string_view sample = {});
  // A pass over all shards that writes nothing. Records that are skipped go unmentioned.
  void survey(const MakeConverter& make_converter, const Store& store);
  // The pass over this shard. `complete` runs just before the outputs move to their places.
  void convert(const MakeConverter& make_converter, const Store& store,
               const std::function<void()>& complete, const bulk::PackTotals* packed = nullptr);

 private:
  bulk::BulkTotals run_pass(bulk::BulkPass pass, std::span<const bulk::InputPart> parts,
                            std::string_view label, bool prints_notes);
  [[nodiscard]] std::vector<bulk::InputPart> parts_of(bulk::Shard shard) const;
  void spool();
  [[nodiscard]] std::vector<bulk::JsonType> find_kept_types();
  void check_empty_output(const bulk::BulkTotals& totals) const;
  [[nodiscard]] bool reports_progress() const noexcept;

  const BulkFlags& flags_;
  config::Settings settings_;
  std::vector<bulk::InputFile> files_;
  bulk::OutputSet outputs_;
  InterruptionWatch watch_{outputs_};
  std::optional<bulk::ArrowOutput> arrow_output_;  // After the watch, as pyarrow starts threads.
  std::unique_ptr<core::Model> model_;
  Clock::time_point start_;
  bulk::IdleTimes idle_;
  std::optional<bulk::Checkpoints> checkpoints_;  // Once a resumable run has started.
  bulk::Checkpoints::Start resumed_;
  bool has_surveyed_ = false;
};

// The files that the arguments name, or standard input if there are none and it is no terminal.
[[nodiscard]] bulk::InputList inputs_named(std::span<const std::string> arguments,
                                           bool takes_any_name);

}  // namespace tokserve::cli
