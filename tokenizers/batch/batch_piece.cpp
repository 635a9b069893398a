#include "tokenizers/batch/batch_piece.hpp"

#include <exception>
#include <new>
#include <utility>

#include "tokenizers/batch/end_token.hpp"
#include "tokenizers/batch/step_context.hpp"
#include "tokenizers/batch/truncation.hpp"

namespace tokserve::tokenizers {
namespace {

// A sequence that has to stay whole is left out if it is longer than so many pieces, which bounds
// the memory of a piece.
constexpr std::size_t kLongestInPieces = 8;

}  // namespace

bool BatchPiece::step(const StepResources& resources, std::size_t bytes) noexcept {
  try {
    const ScratchGuard refuse = [](std::size_t /*bytes*/) { throw std::bad_alloc(); };
    const EncodeContext context = step_context(*pipeline_, options_, resources, tokens_, refuse);
    for (std::size_t work = 0; encoded_ < stretches_.size();) {
      if (work >= bytes) return false;
      Stretch& stretch = stretches_[encoded_];
      stretch.encoder.set_first_token(stretch.first_token);
      work += stretch.encoder.advance(context, bytes) + kLeastWork;
      if (!stretch.encoder.is_done() && stretch.encoder.position() < stretch.end) continue;
      stretch.end_token = tokens_.size();
      if (++encoded_ < stretches_.size()) stretches_[encoded_].first_token = tokens_.size();
    }
  } catch (const std::exception&) {
    stretches_.resize(encoded_);
  }
  return true;
}

const BatchPiece::Stretch* BatchPiece::seek(std::size_t sequence, std::size_t position) noexcept {
  for (; passed_ < encoded_; ++passed_) {
    const Stretch& stretch = stretches_[passed_];
    if (std::pair(stretch.sequence, stretch.begin) >= std::pair(sequence, position))
      return &stretch;
  }
  return nullptr;
}

BatchCutter::BatchCutter(const Tokenizer& tokenizer, const BatchInput& input,
                         const EncodeOptions& options, const Truncation& truncation,
                         std::size_t step_bytes, std::size_t piece_bytes) noexcept
    : pipeline_(tokenizer.pipeline()),
      input_(input),
      options_(options),
      truncation_(truncation),
      step_bytes_(step_bytes),
      piece_bytes_(piece_bytes) {}

void BatchCutter::cut(BatchPiece& piece) {
  piece.pipeline_ = &pipeline_;
  piece.options_ = options_;
  piece.stretches_.clear();
  piece.encoded_ = piece.passed_ = 0;
  piece.tokens_.clear();
  for (std::size_t work = 0; work < piece_bytes_ && !is_done();) {
    work += add_stretch(piece, piece_bytes_ - work);
  }
}

std::size_t BatchCutter::add_stretch(BatchPiece& piece, std::size_t room) {
  const BatchInput::Sample& sample = input_.samples[sequence_ / 2];
  const std::span<const std::string_view> texts = input_.texts_of(sample, sequence_ % 2);
  const Layout& layout = layout_for(pipeline_, options_, sample.second.has_value());
  // Where the special tokens do not fit, the encoder has an error to report.
  const bool has_room = truncation_.strategy == Truncation::Strategy::kNone ||
                        truncation_.max_length >= layout.special_count;
  if (texts.empty() || !has_room) {
    ++sequence_;
    return 0;
  }

  const std::size_t wanted = tokens_wanted(truncation_, layout.special_count);
  if (!input_.pre_split && texts[0].size() < wanted && pipeline_.running_score == nullptr)
    return add_blocks(piece, texts, room);

  SequenceEncoder encoder;
  encoder.start(texts, input_.pre_split, 0, wanted, truncation_.side);
  const std::size_t work = encoder.likely_work();
  if (work <= kLongestInPieces * piece_bytes_) {
    piece.stretches_.push_back({.sequence = sequence_, .end = SIZE_MAX, .encoder = encoder});
  }
  ++sequence_;
  return work;
}

// The blocks are those that the encoder would make, so after any that it did itself, it still
// comes to the start of the next stretch.
std::size_t BatchCutter::add_blocks(BatchPiece& piece, std::span<const std::string_view> text,
                                    std::size_t room) {
  const std::size_t begin = cut_.position;
  SequenceEncoder encoder;
  encoder.start_at(text, cut_);
  do {
    cut_ = SequenceEncoder::block_end(pipeline_, options_, text[0], cut_, step_bytes_);
  } while (cut_.position < text[0].size() && cut_.position - begin < room);

  const std::size_t end = cut_.position;
  piece.stretches_.push_back(
      {.sequence = sequence_, .begin = begin, .end = end, .encoder = encoder});
  if (end == text[0].size()) {
    ++sequence_;
    cut_ = {};
  }
  return end - begin + kLeastWork;
}

}  // namespace tokserve::tokenizers
