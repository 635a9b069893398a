#pragma once

#include "tokenizers/encoding/block_labels.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/encoding/scratch.hpp"
#include "tokenizers/encoding/tokens.hpp"
#include "tokenizers/encoding/word_table.hpp"
#include "tokenizers/encoding/workspace.hpp"

namespace tokserve::tokenizers {

// All that encoding works with during one step.
struct EncodeContext {
  const Pipeline& pipeline;
  const EncodeOptions& options;
  bool tracks;  // Offsets and word ids are computed.
  bool spells;  // Tokens::spellings are recorded. It implies `tracks`.
  Workspace& workspace;
  WordTable& table;
  Tokens& tokens;
  const ScratchGuard* guard = nullptr;
  // Set within a block whose tokens are labelled as they are made, for want of their offsets.
  const BlockLabels* labels = nullptr;

  // Call it for a token that is appended alone, with the origins of its first and last byte.
  void label_token(Offset origins) const {
    if (labels != nullptr) tokens.labels.push_back(labels->is_labelled(origins) ? 1 : 0);
  }

  // The cache holds no strings, so it cannot give a token that is spelled by its text.
  [[nodiscard]] bool uses_cache() const noexcept {
    return table.is_on() && !(spells && pipeline.model->id_spelled_by_text());
  }

  // Call it before work that takes about `factor` bytes for each of `size`.
  void expect_scratch(std::size_t size, std::size_t factor) const {
    constexpr std::size_t kUnguardedBytes = 2U << 20U;
    if (size * factor > kUnguardedBytes && guard != nullptr && *guard) [[unlikely]] {
      (*guard)(workspace.block.size() + size * factor);
    }
  }
};

}  // namespace tokserve::tokenizers
