#pragma once

#include <cstdint>
#include <memory>

#include "bulk/pack_totals.hpp"
#include "bulk/row_sink.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::bulk {

struct Packing {
  enum class Strategy : std::uint8_t { kWrapped, kBestFit };

  Strategy strategy = Strategy::kWrapped;
  std::uint32_t length = 1;  // Of a full row.
  tokenizers::Padding padding;
  PackTotals totals;  // The packer keeps them.
};

// Puts the rows that it gets together into rows of up to `packing.length`, and hands those to
// `sink`. `layout` is the sink's: all its columns have one number for each token, and the packer
// gets them all but kPositionIds, which must be last. `packing` must outlive it.
[[nodiscard]] std::unique_ptr<RowSink> make_packer(Packing& packing, const RowLayout& layout,
                                                   std::unique_ptr<RowSink> sink);

}  // namespace tokserve::bulk
