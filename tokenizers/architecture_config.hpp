#pragma once

#include <cstddef>
#include <optional>

namespace tokserve::tokenizers {

// What config.json says about the network that the tokenizer feeds. None of it changes an encoding.
struct ArchitectureConfig {
  // The ids that the network can emit, or 0 if unknown. Embeddings are often padded, so the
  // tokenizer may have fewer.
  std::size_t vocab_size = 0;
  // Positions in all, as vLLM derives them.
  std::optional<std::size_t> context_length;
  // Whether an encoder learned its positions, of which the tokenizer's own length may allow fewer.
  bool has_absolute_positions = false;
  // Positions for tokens, as Text Embeddings Inference derives them.
  std::optional<std::size_t> input_positions;
  // Whether its authors' own code ends each text with <|endoftext|>, as gte-Qwen2's does.
  bool expects_end_token = false;
};

}  // namespace tokserve::tokenizers
