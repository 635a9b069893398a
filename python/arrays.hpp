#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

#include "base/buffer.hpp"
#include "core/columns.hpp"
#include "core/task_context.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

// Lays a batch's columns out as NumPy's arrays. It has two steps, since only the second needs the
// interpreter lock.
namespace tokserve::python {

namespace nb = nanobind;

// The rows end to end, with -1 for a null. The column must not be of strings.
template <typename Number>
[[nodiscard]] Buffer<Number> numbers_of_column(const tokenizers::EncodedBatch& batch,
                                               const core::Column& column,
                                               core::TaskContext& context);

// These take the numbers over. Rows of different lengths make an array of arrays.
[[nodiscard]] nb::object array_of_column(Buffer<std::int64_t> numbers,
                                         const tokenizers::EncodedBatch& batch,
                                         const core::Column& column);
template <typename Number>
[[nodiscard]] nb::object flat_array(Buffer<Number> numbers);

}  // namespace tokserve::python
