#pragma once

#include <nanobind/nanobind.h>

#include <span>

#include "core/columns.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

// Lays a batch's columns out as Python's lists.
namespace tokserve::python {

namespace nb = nanobind;

// A list with a value, or a list of them, for each row.
[[nodiscard]] nb::object list_of_column(const tokenizers::EncodedBatch& batch,
                                        const core::Column& column);
// Only for a column that has a value for each token.
[[nodiscard]] nb::object list_of_row(const tokenizers::EncodedBatch& batch,
                                     const tokenizers::EncodedBatch::Row& row,
                                     const core::Column& column);
[[nodiscard]] nb::object list_of_ids(std::span<const tokenizers::TokenId> ids);

}  // namespace tokserve::python
