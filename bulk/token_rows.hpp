#pragma once

#include <memory>

#include "bulk/row_reader.hpp"

namespace tokserve::bulk {

// As open_rows(), for a .npy, a Megatron data set or a .ds. Its main column is "input_ids", and the
// others are those that `encode` has kept.
[[nodiscard]] std::unique_ptr<RowReader> open_token_rows(const InputPart& part,
                                                         const ReadOptions& options);

}  // namespace tokserve::bulk
