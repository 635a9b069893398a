#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/output.hpp"
#include "core/arrow/data.hpp"
#include "core/columns.hpp"

namespace tokserve::core {

// The bytes of an integer of this column in Arrow. Masks and sequence ids have one.
[[nodiscard]] constexpr std::size_t arrow_integer_bytes(const Column& column) noexcept {
  return column.type == Column::Type::kMask || column.type == Column::Type::kInt8 ? 1 : 4;
}

// A list for each row of a column that has a value for each token. `values` are as
// append_run_as_integers() lays them out, with 4 bytes or with arrow_integer_bytes(); or they are
// strings end to end, of `token_sizes`. An offset becomes a list of two. Throws InputError.
[[nodiscard]] ArrowData token_lists(const Column& column, Output values,
                                    std::span<const std::uint32_t> token_sizes,
                                    std::span<const std::uint32_t> row_lengths);

}  // namespace tokserve::core
