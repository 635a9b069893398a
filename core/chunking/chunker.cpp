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

void Chunker::start(Model& model, const ChunkPlan& plan, TaskContext& context) {
  plan_ = &plan;
  context_ = &context;
  counter_.start(model, plan.options, plan.prefix, context);
  tokenizers::EncodeOptions bare = plan.options;
  bare.add_special_tokens = false;
  bare_counter_.start(model, bare, {}, context);

  const std::size_t taken = counter_.count("");
  if (taken >= plan_->max_tokens) {
    std::string message = "max_tokens (" + std::to_string(plan_->max_tokens) + ") leaves no room";
    message += taken == 0 ? " for text"
                          : " for text, as the prefix and the special tokens take " +
                                std::to_string(taken);
    throw InputError(message, "max_tokens");
  }
  room_ = plan_->max_tokens - taken;
  if (plan_->overlap_tokens >= room_) {
    throw InputError("overlap_tokens (" + std::to_string(plan_->overlap_tokens) +
                         ") leaves no room for new text: it must be less than the " +
                         std::to_string(room_) + " tokens that max_tokens leaves for text",
                     "overlap_tokens");
  }
}

void Chunker::begin_text(std::string_view text, std::string name) {
  text_ = text;
  name_ = std::move(name);
  for (BreakList& breaks : breaks_) breaks.start(text);
  overlong_ = {};
  recounted_bytes_ = position_ = overlap_limit_ = 0;
  overlap_search_.reset();
  end_search_.reset();
}

Chunker::Chunk Chunker::next() {
  kind_ = kSentences;
  limit_ = {text_.size() + 1, 0};
  if (!try_whole_text()) {
    find_first_piece();
    if (overlap_limit_ != position_) add_overlap();
    add_pieces();
  }
  end_chunk();
  return chunk_;
}

std::size_t Chunker::allocated_bytes() const noexcept {
  std::size_t bytes = counter_.allocated_bytes() + bare_counter_.allocated_bytes();
  for (const BreakList& breaks : breaks_) bytes += breaks.allocated_bytes();
  return bytes;
}

bool Chunker::try_whole_text() {
  if (position_ > 0 || text_.size() > kHopefulBytesPerToken * room_) return false;
  chunk_ = {0, text_.size(), counter_.count(text_)};
  return chunk_.count <= plan_->max_tokens;
}

void Chunker::find_first_piece() {
  while (const std::optional<Overlong> piece = try_first_piece()) {
    limit_ = overlong_[kind_] = *piece;
    if (++kind_ < kKinds) continue;
    throw InputError("max_tokens (" + std::to_string(plan_->max_tokens) +
                         ") is too few for the character at byte " + std::to_string(position_) +
                         " of " + name_ + ", with any prefix and special tokens",
                     "max_tokens");
  }
}

// Makes the next piece of this kind the chunk, or returns it if it does not fit.
std::optional<Chunker::Overlong> Chunker::try_first_piece() {
  const Overlong& known = overlong_[kind_];
  if (is_still_too_long(known)) return known;
  const std::optional<std::size_t> end = nearest_break(position_, position_, limit_.end);
  if (!end) return limit_;

  const std::size_t count = counter_.count(slice(position_, *end));
  if (*end == known.end && *end - position_ > kCheapBytes) recounted_bytes_ += *end - position_;
  if (count > plan_->max_tokens) return Overlong{*end, (count - plan_->max_tokens) / 2};
  chunk_ = {position_, *end, count};
  return std::nullopt;
}

bool Chunker::is_still_too_long(const Overlong& piece) const noexcept {
  return piece.end > position_ + kCheapBytes &&
         (piece.tokens_to_wait > 0 || recounted_bytes_ > kMostRecounts * piece.end);
}

void Chunker::add_overlap() {
  FitSearch& search = overlap_search_;
  search.start(plan_->overlap_tokens, {}, position_ - overlap_limit_);
  while (const std::optional<std::size_t> begin = breaks_[kSentences].nearest(
             position_ - search.too_long(), position_ - search.guess(), chunk_.begin)) {
    std::size_t tokens = bare_counter_.count(slice(*begin, position_));
    if (tokens <= plan_->overlap_tokens) {
      const std::size_t count = counter_.count(slice(*begin, chunk_.end));
      if (count <= plan_->max_tokens) {
        chunk_ = {*begin, chunk_.end, count};
      } else {
        tokens = plan_->overlap_tokens + (count - plan_->max_tokens);
      }
    }
    search.record({position_ - *begin, tokens});
  }
}

void Chunker::add_pieces() {
  FitSearch& search = end_search_;
  const std::size_t begin = chunk_.begin;
  search.start(room_, {chunk_.end - begin, tokens_of_text(chunk_.count)}, limit_.end - begin);
  while (const std::optional<std::size_t> end =
             nearest_break(chunk_.end, begin + search.guess(), begin + search.too_long())) {
    const std::size_t count = counter_.count(slice(begin, *end));
    search.record({*end - begin, tokens_of_text(count)});
    if (count <= plan_->max_tokens) chunk_ = {begin, *end, count};
  }
}

std::optional<std::size_t> Chunker::nearest_break(std::size_t low, std::size_t target,
                                                  std::size_t high) {
  while (!breaks_[kind_].prepare(target, high)) context_->checkpoint();
  return breaks_[kind_].nearest(low, target, high);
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
}

// About how many of a chunk's tokens are its text's. It is above room_ exactly if that is too many.
std::size_t Chunker::tokens_of_text(std::size_t count) const noexcept {
  return count - std::min(count, plan_->max_tokens - room_);
}

}  // namespace tokserve::core
