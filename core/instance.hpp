#pragma once

#include <cstddef>

#include "tokenizers/batch_encoder.hpp"
#include "tokenizers/options.hpp"
#include "tokenizers/scratch.hpp"
#include "tokenizers/word_cache.hpp"

namespace tokserve {

// The half of a tokenizer that a call changes: truncation, padding and buffers. The other half is
// the shared Tokenizer. Only the holder of its Lease may use it.
class Instance {
 public:
  // Sets all of the state that can change an answer, so none is left from an earlier lease.
  void configure(const Truncation& truncation, const Padding& padding) noexcept {
    truncation_ = truncation;
    padding_ = padding;
  }

  // Runs one step of the encoder, and returns whether its result is complete.
  bool step(BatchEncoder& encoder, WordCache& cache, std::size_t bytes) {
    return encoder.step({truncation_, padding_, scratch_, cache}, bytes);
  }

  void release_memory_above(std::size_t bytes) noexcept {
    if (scratch_.allocated_bytes() > bytes) scratch_.release();
  }

 private:
  Truncation truncation_;
  Padding padding_;
  Scratch scratch_;
};

}  // namespace tokserve
