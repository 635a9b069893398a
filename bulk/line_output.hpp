#pragma once

#include <memory>
#include <vector>

#include "bulk/arrow/json_type.hpp"
#include "bulk/record_converter.hpp"
#include "bulk/row_sink.hpp"

namespace tokserve::bulk {

// Stores what the workers print. In a Parquet or Arrow output each line is a row, and must be a
// JSON object with the kept columns and `own_types`. Its calls are those of a RowSink.
class LineOutput {
 public:
  LineOutput(const RowDestination& to, const std::vector<JsonType>& own_types);

  void store(const BlockOutput& converted);
  void complete();
  void carry(RunState& state);

 private:
  OutputFile* file_ = nullptr;  // It has this or the sink.
  std::unique_ptr<RowSink> sink_;
  RowBlock rows_;
};

}  // namespace tokserve::bulk
