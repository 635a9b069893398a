#pragma once

#include <cstddef>
#include <string_view>

#include "base/output.hpp"
#include "core/columns.hpp"

// Lays out what a column has for each token of a run.
namespace tokserve::core {

// As elements of a JSON list, each followed by a comma.
void append_run_as_json(Output& out, const Column& column, const tokenizers::EncodedBatch& batch,
                        const tokenizers::Run& run);
void append_run_numbers(Output& out, const RunNumbers& numbers, std::size_t count,
                        tokenizers::Kernel kernel);

// As little-endian integers of 1 or 4 bytes, where null is -1 and an offset is two. Strings have no
// such form, and ids, labels, word ids and offsets need 4 bytes.
void append_run_as_integers(Output& out, const Column& column,
                            const tokenizers::EncodedBatch& batch, const tokenizers::Run& run,
                            std::size_t integer_bytes);

template <typename T>
[[nodiscard]] std::string_view bytes_of(const T* values, std::size_t count) noexcept {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace tokserve::core
