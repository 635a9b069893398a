#include "core/chunking/chunker.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace tokserve::core {
namespace {

constexpr auto kSentences = static_cast<std::size_t>(BreakKind::kSentence);
// A text with more for each token of room is unlikely to be one chunk.
constexpr std::size_t kHopefulBytesPerToken = 6;
// So short a rest of an overlong piece is counted anew for every chunk.
constexpr std::size_t kCheapBytes = 256;
// What a cut may save, by changing the tokens beside it.
constexpr std::size_t kTokensPerCut = 2;
// Halving never needs as many recounts of each byte. A rest whose count does not fall as it is cut
// would, such as a word so long that WordPiece takes it for one unknown token.
constexpr std::size_t kMostRecounts = 32;

}  // namespace

void Chunker::start(const ChunkPlan& plan, const tokenizers::ScratchGuard& guard) {
  plan_ = &plan;
  counter_.start(*plan.tokenizer, plan.options, plan.prefix, guard);
  tokenizers::EncodeOptions bare = plan.options;
  bare.add_special_tokens = false;
  bare_counter_.start(*plan.tokenizer, bare, {}, guard);
}

bool Chunker::measure_room(const tokenizers::StepResources& resources) {
  const std::optional<std::size_t> taken = counter_.count("", resources);
  if (!taken) return false;
  if (*taken >= plan_->max_tokens) {
    std::string message = "max_tokens (" + std::to_string(plan_->max_tokens) + ") leaves no room";
    message += *taken == 0 ? " for text"
                           : " for text, as the prefix and the special tokens take " +
                                 std::to_string(*taken);
    throw InputError(message, "max_tokens");
  }
  room_ = plan_->max_tokens - *taken;
  if (plan_->overlap_tokens >= room_) {
    throw InputError("overlap_tokens (" + std::to_string(plan_->overlap_tokens) +
                         ") leaves no room for new text: it must be less than the " +
                         std::to_string(room_) + " tokens that max_tokens leaves for text",
                     "overlap_tokens");
  }
  return true;
}

void Chunker::begin_text(std::string_view text, std::string name) {
  text_ = text;
  name_ = std::move(name);
  for (BreakList& breaks : breaks_) breaks.start(text);
  overlong_ = {};
  recounted_bytes_ = position_ = overlap_limit_ = 0;
  overlap_search_.reset();
  end_search_.reset();
  begin_chunk();
  if (text.size() <= kHopefulBytesPerToken * room_) phase_ = Phase::kWholeText;
}

std::optional<Chunker::Chunk> Chunker::step(const tokenizers::StepResources& resources) {
  switch (phase_) {
    case Phase::kWholeText: try_whole_text(resources); break;
    case Phase::kFirstPiece: find_first_piece(resources); break;
    case Phase::kOverlap: add_overlap(resources); break;
    case Phase::kMorePieces: add_pieces(resources); break;
    case Phase::kComplete: end_chunk(); return chunk_;
  }
  return std::nullopt;
}

std::size_t Chunker::allocated_bytes() const noexcept {
  std::size_t bytes = counter_.allocated_bytes() + bare_counter_.allocated_bytes();
  for (const BreakList& breaks : breaks_) bytes += breaks.allocated_bytes();
  return bytes;
}

void Chunker::try_whole_text(const tokenizers::StepResources& resources) {
  const std::optional<std::size_t> count = counter_.count(text_, resources);
  if (!count) return;
  chunk_ = {0, text_.size(), *count};
  phase_ = *count <= plan_->max_tokens ? Phase::kComplete : Phase::kFirstPiece;
}

void Chunker::begin_chunk() noexcept {
  phase_ = Phase::kFirstPiece;
  kind_ = kSentences;
  limit_ = {text_.size() + 1, 0};
}

void Chunker::find_first_piece(const tokenizers::StepResources& resources) {
  const Overlong& known = overlong_[kind_];
  if (is_still_too_long(known)) return try_finer_kind(known);

  BreakList& breaks = breaks_[kind_];
  if (!breaks.prepare(position_, limit_.end)) return;
  const std::optional<std::size_t> end = breaks.nearest(position_, position_, limit_.end);
  if (!end) return try_finer_kind(limit_);
  const std::optional<std::size_t> count = counter_.count(slice(position_, *end), resources);
  if (!count) return;

  if (*end == known.end && *end - position_ > kCheapBytes) recounted_bytes_ += *end - position_;
  if (*count > plan_->max_tokens) return try_finer_kind({*end, (*count - plan_->max_tokens) / 2});
  chunk_ = {position_, *end, *count};
  begin_overlap();
}

bool Chunker::is_still_too_long(const Overlong& piece) const noexcept {
  return piece.end > position_ + kCheapBytes &&
         (piece.tokens_to_wait > 0 || recounted_bytes_ > kMostRecounts * piece.end);
}

void Chunker::try_finer_kind(const Overlong& piece) {
  limit_ = overlong_[kind_] = piece;
  if (++kind_ < kKinds) return;
  throw InputError("max_tokens (" + std::to_string(plan_->max_tokens) +
                       ") is too few for the character at byte " + std::to_string(position_) +
                       " of " + name_ + ", with any prefix and special tokens",
                   "max_tokens");
}

void Chunker::begin_overlap() noexcept {
  if (overlap_limit_ == position_) return begin_more_pieces();
  phase_ = Phase::kOverlap;
  overlap_search_.start(plan_->overlap_tokens, {}, position_ - overlap_limit_);
}

void Chunker::add_overlap(const tokenizers::StepResources& resources) {
  const std::optional<std::size_t> begin = breaks_[kSentences].nearest(
      position_ - overlap_search_.too_long(), position_ - overlap_search_.guess(), chunk_.begin);
  if (!begin) return begin_more_pieces();
  std::optional<std::size_t> tokens = bare_counter_.count(slice(*begin, position_), resources);
  if (!tokens) return;

  if (*tokens <= plan_->overlap_tokens) {
    const std::optional<std::size_t> count = counter_.count(slice(*begin, chunk_.end), resources);
    if (!count) return;
    if (*count <= plan_->max_tokens) {
      chunk_ = {*begin, chunk_.end, *count};
    } else {
      tokens = plan_->overlap_tokens + (*count - plan_->max_tokens);
    }
  }
  overlap_search_.record({position_ - *begin, *tokens});
}

void Chunker::begin_more_pieces() noexcept {
  phase_ = Phase::kMorePieces;
  end_search_.start(room_, {chunk_.end - chunk_.begin, tokens_of_text(chunk_.count)},
                    limit_.end - chunk_.begin);
}

void Chunker::add_pieces(const tokenizers::StepResources& resources) {
  BreakList& breaks = breaks_[kind_];
  const std::size_t target = chunk_.begin + end_search_.guess();
  const std::size_t too_far = chunk_.begin + end_search_.too_long();
  if (!breaks.prepare(target, too_far)) return;
  const std::optional<std::size_t> end = breaks.nearest(chunk_.end, target, too_far);
  if (!end) {
    phase_ = Phase::kComplete;
    return;
  }
  const std::optional<std::size_t> count = counter_.count(slice(chunk_.begin, *end), resources);
  if (!count) return;
  end_search_.record({*end - chunk_.begin, tokens_of_text(*count)});
  if (*count <= plan_->max_tokens) chunk_ = {chunk_.begin, *end, *count};
}

void Chunker::end_chunk() noexcept {
  position_ = chunk_.end;
  // Only whole sentences are repeated, and never a whole chunk.
  const bool is_overlapped = plan_->overlap_tokens > 0 && kind_ == kSentences;
  overlap_limit_ = is_overlapped ? chunk_.begin : position_;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    breaks_[kind].forget_up_to(kind == kSentences ? overlap_limit_ : position_);
    std::size_t& tokens = overlong_[kind].tokens_to_wait;
    tokens -= std::min(tokens, tokens_of_text(chunk_.count) + kTokensPerCut);
  }
  begin_chunk();
}

// About how many of a chunk's tokens are its text's. It is above room_ exactly if that is too many.
std::size_t Chunker::tokens_of_text(std::size_t count) const noexcept {
  return count - std::min(count, plan_->max_tokens - room_);
}

}  // namespace tokserve::core
