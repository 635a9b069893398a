#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "core/model.hpp"
#include "core/request_options.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::core {

// Texts to chunk, and how. docs/api.md says what the fields mean.
struct ChunkRequest {
  Model* model = nullptr;
  RequestOptions options;               // It starts as a copy of model->defaults().
  std::vector<std::string_view> texts;  // Valid UTF-8, as is the prefix.
  bool is_batch = false;

  std::string_view prefix;
  std::optional<std::size_t> max_tokens;
  std::size_t overlap_tokens = 0;
  std::optional<std::size_t> max_chunks;
  bool return_input_ids = false;
};

// A request, checked and with its defaults filled in.
struct ChunkPlan {
  tokenizers::EncodeOptions options;
  std::string_view prefix;
  std::size_t max_tokens = 0;
  std::size_t overlap_tokens = 0;
  std::size_t max_chunks = 0;  // Of each text.
};

// Throws InputError.
[[nodiscard]] ChunkPlan plan_chunking(const ChunkRequest& request);

}  // namespace tokserve::core
