#pragma once

#include <cstddef>

#include "tokenizers/batch/batch_encoder.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/scratch.hpp"
#include "tokenizers/encoding/word_cache.hpp"

namespace tokserve::core {

// The half of a tokenizer that a call changes: truncation, padding and buffers. The other half is
// the shared Tokenizer. Only the holder of its Lease may use it.
class Instance {
 public:
  // Between two looks at the clock: about a slice of the slowest text, and far less of most.
  static constexpr std::size_t kStepBytes = std::size_t{32} << 10U;

  // Sets all of the state that can change an answer, so none is left from an earlier lease.
  void configure(const tokenizers::Truncation& truncation,
                 const tokenizers::Padding& padding) noexcept {
    truncation_ = truncation;
    padding_ = padding;
  }

  // What a step of an encoder borrows.
  [[nodiscard]] tokenizers::StepResources resources(tokenizers::WordCache& cache) noexcept {
    return {truncation_, padding_, scratch_, cache};
  }

  void release_memory_above(std::size_t bytes) noexcept {
    if (scratch_.allocated_bytes() > bytes) scratch_.release();
  }

 private:
  tokenizers::Truncation truncation_;
  tokenizers::Padding padding_;
  tokenizers::Scratch scratch_;
};

}  // namespace tokserve::core
