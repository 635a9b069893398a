#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "core/request_options.hpp"
#include "server/output.hpp"
#include "tokenizers/encoded_batch.hpp"

namespace tokserve {

// A key of the server's answer that has values for each token, as 32-bit integers. Null is -1.
struct NpyColumn {
  std::string_view key;
  std::optional<bool> RequestOptions::* option;  // Null if it is always there.
  std::size_t values_per_token;
  void (*append_run)(Output& out, const EncodedBatch& batch, const Run& run);
};

[[nodiscard]] std::span<const NpyColumn> npy_columns() noexcept;  // The ids come first.

template <typename T>
[[nodiscard]] std::string_view bytes_of(const T* values, std::size_t count) noexcept {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

}  // namespace tokserve
