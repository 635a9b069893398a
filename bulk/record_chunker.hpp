#pragma once

#include <span>
#include <string>

#include "base/output.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/record_fields.hpp"
#include "config/settings.hpp"
#include "core/chunking/chunk_task.hpp"

namespace tokserve::bulk {

// Cuts each record as POST /chunk does a single text, and writes a line of JSON for each chunk.
class RecordChunker final : public RecordConverter {
 public:
  // What all chunkers of a run share. It must outlive them.
  struct Setup {
    // Without texts. If it has no format, a whole file's name gives one.
    core::ChunkRequest request;
    std::span<const std::string> columns;  // The text, and those kept.
    const config::Settings& settings;
  };

  explicit RecordChunker(const Setup& setup);

  void convert(const Record& record, core::TaskContext& context, BlockOutput& out) override;

 private:
  void enter(const RecordSource& source);

  const Setup& setup_;
  RecordFields fields_;
  core::ChunkRequest request_;
  core::ChunkTask task_;
  const InputFile* file_ = nullptr;
  Output opening_;  // Of each line from that file.
};

}  // namespace tokserve::bulk
