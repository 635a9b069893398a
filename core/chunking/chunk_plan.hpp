#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "tokenizers/options.hpp"

namespace tokserve {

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
  const Tokenizer* tokenizer = nullptr;
  EncodeOptions options;
  std::string_view prefix;
  std::size_t max_tokens = 0;
  std::size_t overlap_tokens = 0;
  std::size_t max_chunks = 0;  // Of each text.
};

// Throws InputError.
[[nodiscard]] ChunkPlan plan_chunking(const ChunkRequest& request);

// Only those of the options that decide the tokens of a whole text: none that cuts, pads or asks
// for more than ids.
[[nodiscard]] RequestOptions options_for_counting(const RequestOptions& options);
// No tokens are sent with a count, so there may be any number.
[[nodiscard]] Limits limits_for_counting(Limits limits) noexcept;

}  // namespace tokserve
