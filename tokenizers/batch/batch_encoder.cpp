#include "tokenizers/batch/batch_encoder.hpp"

#include <algorithm>
#include <utility>

#include "tokenizers/batch/batch_piece.hpp"
#include "tokenizers/batch/end_token.hpp"
#include "tokenizers/batch/row_maker.hpp"
#include "tokenizers/batch/step_context.hpp"
#include "tokenizers/encoding/sequence_encoder.hpp"

namespace tokserve::tokenizers {

// Each sample goes through its first sequence, its second, and then its rows.
struct BatchEncoder::Progress {
  const BatchInput* input = nullptr;
  EncodeOptions options;
  ScratchGuard guard;
  std::size_t next_sample = 0;

  bool is_encoding = false;
  EncodedSample sample;
  std::size_t first_token = 0;
  std::size_t wanted = 0;  // Of each sequence's tokens.
  bool stopped_early = false;
  std::size_t side = 0;
  SequenceEncoder sequence;
  RowMaker rows;

  void start_sample(const EncodeContext& context, const Truncation& truncation) {
    const BatchInput::Sample& next = input->samples[next_sample];
    sample = {static_cast<std::uint32_t>(next_sample++),
              next.second.has_value(),
              input->pre_split,
              {input->texts_of(next, 0), input->texts_of(next, 1)},
              {}};
    first_token = context.tokens.size();
    const Layout& layout = layout_for(context.pipeline, options, sample.is_pair);
    wanted = tokens_wanted(truncation, layout.special_count);
    stopped_early = false;
    is_encoding = true;
    start_sequence(0, truncation);
  }

  void start_sequence(std::size_t which, const Truncation& truncation) {
    side = which;
    sequence.start(sample.texts[side], input->pre_split, sequence_begin(), wanted, truncation.side);
  }

  [[nodiscard]] std::size_t sequence_begin() const noexcept {
    return first_token + (side == 0 ? 0 : sample.lengths[0]);
  }

  // Adopts the piece's next stretch if it begins here, or encodes a block on the way to it.
  // Returns about how many bytes of text that was.
  std::size_t advance_with(BatchPiece& piece, const EncodeContext& context, std::size_t bytes) {
    const std::size_t here = 2 * std::size_t{sample.index} + side;
    const BatchPiece::Stretch* stretch = piece.seek(here, sequence.position());
    if (stretch == nullptr) return 0;
    if (stretch->sequence != here || stretch->begin != sequence.position()) {
      return sequence.advance(context, bytes);
    }
    const std::size_t first_new = context.tokens.size();
    context.tokens.append(piece.tokens(), stretch->first_token, stretch->end_token);
    sequence.adopt(stretch->encoder, context.tokens, first_new);
    piece.pass_stretch();
    return context.tokens.size() - first_new;
  }

  // With two sequences that are both too long, an odd place goes to the one that is longer in full.
  [[nodiscard]] bool needs_full_lengths(const Truncation& truncation) const noexcept {
    return stopped_early && truncation.strategy == Truncation::Strategy::kLongestFirst &&
           std::ranges::min(sample.lengths) >= wanted && (wanted - 1) % 2 == 1;
  }

  void finish_sequence(const Truncation& truncation, EncodedBatch& batch) {
    sample.lengths[side] = batch.tokens_.size() - sequence_begin();
    stopped_early = stopped_early || sequence.stopped_early();
    if (side == 0 && sample.is_pair) {
      start_sequence(1, truncation);
    } else if (needs_full_lengths(truncation)) {
      batch.tokens_.erase(first_token, batch.tokens_.size());
      wanted = SequenceEncoder::kAll;
      start_sequence(0, truncation);
    } else {
      is_encoding = false;
      rows.add_sample(sample, truncation, batch);
    }
  }
};

BatchEncoder::BatchEncoder() = default;
BatchEncoder::BatchEncoder(BatchEncoder&&) noexcept = default;
BatchEncoder& BatchEncoder::operator=(BatchEncoder&&) noexcept = default;
BatchEncoder::~BatchEncoder() = default;

void BatchEncoder::start(const Tokenizer& tokenizer, const BatchInput& input,
                         const EncodeOptions& options, ScratchGuard guard) {
  if (!progress_) progress_ = std::make_unique<Progress>();
  progress_->input = &input;
  progress_->options = options;
  progress_->guard = std::move(guard);
  progress_->next_sample = 0;
  progress_->is_encoding = false;
  progress_->rows.start(tokenizer, options, result_);
}

void* BatchEncoder::reserve_ids(std::size_t count) {
  result_.tokens_.ids.room(count);
  return result_.tokens_.ids.data();
}

bool BatchEncoder::step(const StepResources& resources, std::size_t bytes, BatchPiece* piece) {
  Progress& progress = *progress_;
  const EncodeContext context = step_context(result_.tokenizer_->pipeline(), progress.options,
                                             resources, result_.tokens_, progress.guard);
  bytes = std::max<std::size_t>(bytes, 1);
  for (std::size_t work = 0;;) {
    if (progress.is_encoding && progress.sequence.is_done()) {
      progress.finish_sequence(resources.truncation, result_);
    } else if (progress.is_encoding) {
      if (work >= bytes || (piece != nullptr && piece->is_used_up())) return false;
      work += kLeastWork + (piece != nullptr ? progress.advance_with(*piece, context, bytes)
                                             : progress.sequence.advance(context, bytes));
    } else if (progress.rows.has_rows()) {
      if (work >= bytes) return false;
      progress.rows.add_row(result_);
      work += kLeastWork;
    } else if (progress.next_sample < progress.input->samples.size()) {
      progress.start_sample(context, resources.truncation);
    } else {
      progress.rows.finish(resources.padding, result_);
      return true;
    }
  }
}

std::size_t BatchEncoder::allocated_bytes() const noexcept {
  return result_.tokens_.allocated_bytes() + result_.rows_.allocated_bytes() +
         (progress_ ? progress_->rows.allocated_bytes() : 0);
}

}  // namespace tokserve::tokenizers
