#pragma once

#include <cstddef>
#include <span>

#include "bulk/record_source.hpp"
#include "bulk/row_reader.hpp"

namespace tokserve::bulk {

// One record as it is stored: a text, or a row of a batch. RecordFields reads either.
struct Record {
  const RecordSource& source;
  // It is without its line break, may be overwritten, and is followed by RecordBlock::kPadding
  // readable bytes.
  std::span<char> text;
  const RowBatch* batch = nullptr;
  std::size_t row = 0;
};

}  // namespace tokserve::bulk
