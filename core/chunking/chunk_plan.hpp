#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/chunk_options.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::core {

// Texts to chunk, and how.
struct ChunkRequest {
  Model* model = nullptr;
  RequestOptions options;               // It starts as a copy of model->defaults().
  std::vector<std::string_view> texts;  // Valid UTF-8.
  bool is_batch = false;
  ChunkOptions chunking = {};
};

// A request, checked and with its defaults filled in.
struct ChunkPlan {
  tokenizers::EncodeOptions options;
  ChunkFormat format = ChunkFormat::kText;
  std::string_view prefix;  // It points into the request.
  std::size_t max_tokens = 0;
  std::size_t overlap_tokens = 0;
  std::size_t max_chunks = 0;  // Of each text.
  bool return_input_ids = false;
};

// Throws InputError.
[[nodiscard]] ChunkPlan plan_chunking(const ChunkRequest& request);
// What is left of max_tokens once the prefix and the special tokens have `taken` theirs. Throws
// InputError unless that is more than the overlap.
[[nodiscard]] std::size_t room_for_text(const ChunkPlan& plan, std::size_t taken);

}  // namespace tokserve::core
