#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tokenizers/batch/encoded_batch.hpp"
#include "tokenizers/encoding/options.hpp"
#include "tokenizers/encoding/scratch.hpp"
#include "tokenizers/encoding/word_cache.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

class BatchPiece;

// What to encode. Every text is valid UTF-8 of less than 1 GiB, owned by the caller.
struct BatchInput {
  // A range of `texts`: one text, or any number of words if `pre_split`.
  struct Sequence {
    std::uint32_t begin = 0;
    std::uint32_t count = 0;
  };
  struct Sample {
    Sequence first;
    std::optional<Sequence> second;
  };

  std::vector<std::string_view> texts;
  std::vector<Sample> samples;
  bool pre_split = false;

  // Of the first sequence (side 0), or of the second if there is one.
  [[nodiscard]] std::span<const std::string_view> texts_of(const Sample& sample,
                                                           std::size_t side) const noexcept {
    const Sequence range = side == 0 ? sample.first : sample.second.value_or(Sequence{});
    return std::span(texts).subspan(range.begin, range.count);
  }
};

// What a step borrows. Steps of one batch may borrow different scratch and caches, but the
// truncation and padding must be equal in all.
struct StepResources {
  const Truncation& truncation;
  const Padding& padding;
  Scratch& scratch;
  WordCache& cache;
};

// Encodes a batch in steps of bounded work. Between steps it may move to another thread, or be
// dropped. One encoder can run many batches in turn, and reuses its memory.
class BatchEncoder {
 public:
  BatchEncoder();
  BatchEncoder(BatchEncoder&&) noexcept;
  BatchEncoder& operator=(BatchEncoder&&) noexcept;
  ~BatchEncoder();

  // The tokenizer and the input must outlive the steps and the result.
  void start(const Tokenizer& tokenizer, const BatchInput& input, const EncodeOptions& options,
             ScratchGuard guard = {});

  // Makes room for so many ids at once, and returns the block from malloc() that will hold them.
  void* reserve_ids(std::size_t count);

  // Encodes about `bytes` more of the text (more where it has no safe cut), and returns whether
  // the result is complete. Throws InputError, after which only start() may be called.
  // Given the batch's next complete piece, it adopts those tokens, and stops when they are used up.
  bool step(const StepResources& resources, std::size_t bytes, BatchPiece* piece = nullptr);

  [[nodiscard]] const EncodedBatch& result() const noexcept { return result_; }
  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  struct Progress;

  std::unique_ptr<Progress> progress_;
  EncodedBatch result_;
};

}  // namespace tokserve::tokenizers
