#pragma once

#include <memory>
#include <vector>

#include "bulk/arrow/arrow_library.hpp"
#include "bulk/arrow/json_type.hpp"
#include "bulk/row_block.hpp"
#include "bulk/row_sink.hpp"

namespace tokserve::bulk {

// How a Parquet or Arrow output is written. The kept columns have sources or JSON types.
struct ArrowOutput {
  ArrowLibrary& library;
  ArrowFormat format;
  std::unique_ptr<KeptSources> kept_sources = {};
  std::vector<JsonType> kept_types = {};
};

// `to.arrow` must outlive it. After the kept columns come `own_types`, whose values are in the same
// lines of JSON, and then those of the layout.
[[nodiscard]] std::unique_ptr<RowSink> make_arrow_sink(const RowDestination& to,
                                                       const RowLayout& layout,
                                                       const std::vector<JsonType>& own_types = {});

}  // namespace tokserve::bulk
