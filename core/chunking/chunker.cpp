#include "core/chunking/chunker.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

// A text with more for each token of room is unlikely to be one chunk.
constexpr std::size_t kHopefulBytesPerToken = 6;
// So short a rest of an overlong piece is counted anew for every chunk.
constexpr std::size_t kCheapBytes = 256;
// What a cut may save, by changing the tokens beside it.
constexpr std::size_t kTokensPerCut = 2;
// Halving never needs as many recounts of each byte. A rest whose count does not fall as it is cut
// would, such as a word so long that WordPiece takes it for one unknown token.
constexpr std::size_t kMostRecounts = 32;
// A chunk is small if it has less than one part in so many of its room.
constexpr std::size_t kPartsOfSmallChunk = 4;
// A guess at the bytes that fit is seldom out by more than one part in so many.
constexpr std::size_t kPartsOfGuessError = 8;
// More than this between spaces is an address, or a script that has none.
constexpr std::size_t kMostWordBytes = 32;

// The overlap shrinks to keep a block, a sentence or a word whole, and to make progress at all.
// What is left of one that has been cut is just cut again.
bool goes_before_overlap(BreakKind kind, bool is_rest, std::size_t bytes) noexcept {
  if (kind >= BreakKind::kGrapheme) return true;
  const bool is_word =
      kind == BreakKind::kWord || (kind == BreakKind::kSpace && bytes <= kMostWordBytes);
  return !is_rest && (kind <= BreakKind::kSentence || is_word);
}

bool is_blank(std::string_view lines) noexcept {
  return without_leading(lines, " \t\r\n>").empty();
}

}  // namespace

void Chunker::start(Model& model, const ChunkPlan& plan, TaskContext& context) {
  plan_ = &plan;
  context_ = &context;
  counter_.start(model, plan.options, plan.prefix, context);
  overlap_.start(model, plan, breaks_, context);
  room_ = room_for_text(plan, counter_.count(""));
}

void Chunker::begin_text(std::string_view text, std::string name) {
  text_ = text;
  name_ = std::move(name);
  breaks_.start(text, plan_->format, *context_);
  overlong_ = {};
  recounted_bytes_ = 0;
  chunk_ = {};
  overlap_.begin_text();
  end_search_.reset();
}

Chunker::Chunk Chunker::next() {
  before_ = chunk_;
  body_ = skip_headings();
  if (try_whole_text()) return chunk_;

  kind_ = plan_->format == ChunkFormat::kText ? BreakKind::kSentence : BreakKind::kBlock;
  limit_ = {text_.size() + 1};
  overlap_begin_ = overlap_.find(before_.begin, before_.end);
  if (!try_whole_block() && !try_comments()) find_first_piece();
  if (kind_ == BreakKind::kBlock) {
    add_blocks();
  } else {
    add_pieces();
  }

  breaks_.forget_up_to(plan_->overlap_tokens > 0 ? chunk_.begin : chunk_.end);
  shorten_waits(tokens_of_text(chunk_.count) + kTokensPerCut);
  return chunk_;
}

std::uint32_t Chunker::heading() const noexcept {
  return outline().heading_at(std::min(body_, chunk_.end - 1));
}

bool Chunker::try_whole_text() {
  if (before_.end > 0 || text_.size() > kHopefulBytesPerToken * room_) return false;
  chunk_ = {0, text_.size(), counter_.count(text_)};
  return chunk_.count <= plan_->max_tokens;
}

// It also skips the blank lines for which the chunk before had no room.
std::size_t Chunker::skip_headings() const noexcept {
  std::size_t position = before_.end;
  if (plan_->format == ChunkFormat::kText) return position;
  const std::size_t next = outline().break_from(position);
  if (next < text_.size() && next - position <= kCheapBytes &&
      is_blank(breaks_.slice(position, next))) {
    position = next;
  }
  return outline().skip_glued(position, room_);
}

// Takes the outermost block around body_ that must stay whole, if it fits after any headings.
bool Chunker::try_whole_block() {
  for (const Offset block : outline().whole_blocks_between(before_.end, body_ + 1)) {
    // A list item that ends in a heading cannot end the chunk.
    if (block.end <= body_ || outline().rank_at(block.end) == kGluedRank) continue;
    const std::size_t next = outline().break_from(block.end);
    const std::size_t line_end = source_line_at(text_, block.end).next;
    // Whitespace that has no room is left to the next chunk.
    for (const std::size_t end : {next, line_end, std::size_t{block.end}}) {
      if (!fits(before_.end, end)) continue;
      take_first_piece(end);
      if (end != next) limit_ = {end + 1};
      return true;
    }
    if (try_blank_lines_before(block)) return true;
  }
  return false;
}

// Takes them alone and without overlap, if the block and its headings fit only without them.
bool Chunker::try_blank_lines_before(Offset block) {
  const std::size_t end = outline().break_from(before_.end + 1);
  if (end > block.start || !fits(before_.end, end) || !is_blank(breaks_.slice(before_.end, end)) ||
      !fits(end, block.end)) {
    return false;
  }
  chunk_ = {before_.end, end, count(before_.end, end)};
  limit_ = {end + 1};
  return true;
}

// Code that fits only without the comments above it is parted from them.
bool Chunker::try_comments() {
  const std::span<const Offset> later = outline().whole_blocks_between(body_ + 1, text_.size());
  if (later.empty()) return false;
  const Offset code = later.front();
  if (outline().rank_at(code.start) != kPoorLineRank || !fits(code.start, code.end)) return false;
  limit_ = {std::size_t{code.start} + 1};
  if (!fits(before_.end, code.start)) return false;
  take_first_piece(code.start);
  return true;
}

void Chunker::find_first_piece() {
  // The chunk must reach past its headings, unless they leave no room at all.
  std::size_t after = before_.end;
  if (body_ > after && fits(after, body_)) {
    const std::size_t first = text_.size() - without_leading(text_.substr(body_), " \t>").size();
    if (first < text_.size() && fits(after, first + utf8::size_from_lead(text_[first])))
      after = first;
  }
  const BreakKind best_kind = kind_;
  const Overlong limit = limit_;
  find_piece_after(after);
  if (kind_ < BreakKind::kSpace || chunk_.begin == overlap_begin_) return;
  // The overlap has given way to a word, which may have made room for more than that word.
  overlap_begin_ = chunk_.begin;
  shorten_waits(plan_->overlap_tokens);
  kind_ = best_kind;
  limit_ = limit;
  find_piece_after(after);
}

// Tries ever worse kinds of break until a piece fits.
void Chunker::find_piece_after(std::size_t after) {
  while (const std::optional<Overlong> piece = try_first_piece(after)) {
    const auto index = static_cast<std::size_t>(kind_);
    limit_ = overlong_[index] = *piece;
    if (kind_ == BreakKind::kCodePoint) {
      throw InputError("max_tokens (" + std::to_string(plan_->max_tokens) +
                           ") is too few for the character at byte " + std::to_string(after) +
                           " of " + name_ + ", with any prefix and special tokens",
                       "max_tokens");
    }
    kind_ = static_cast<BreakKind>(index + 1);
  }
}

// Ends the chunk at the next break of this kind, or returns the piece if it does not fit.
std::optional<Chunker::Overlong> Chunker::try_first_piece(std::size_t after) {
  const Overlong& known = overlong_[static_cast<std::size_t>(kind_)];
  if (is_still_too_long(known, after)) return known;
  const std::optional<std::size_t> end = breaks_.nearest(kind_, after, after, limit_.limit());
  if (!end) return limit_;

  const bool is_rest = *end == known.end;
  const std::size_t begin =
      goes_before_overlap(kind_, is_rest, *end - after) ? before_.end : overlap_begin_;
  const std::size_t encoded = counter_.encoded_bytes();
  const std::size_t tokens = count(begin, *end);
  if (is_rest && *end - after > kCheapBytes) recounted_bytes_ += counter_.encoded_bytes() - encoded;
  if (tokens > plan_->max_tokens) {
    return Overlong{*end, (tokens - plan_->max_tokens) / 2, begin < before_.end};
  }
  take_first_piece(*end);
  return std::nullopt;
}

bool Chunker::is_still_too_long(const Overlong& piece, std::size_t after) const noexcept {
  return piece.end > after + kCheapBytes &&
         (piece.tokens_to_wait > 0 || recounted_bytes_ > kMostRecounts * piece.end);
}

void Chunker::shorten_waits(std::size_t tokens) noexcept {
  for (Overlong& piece : overlong_) piece.tokens_to_wait -= std::min(piece.tokens_to_wait, tokens);
}

// The piece fits with the whole overlap, or else without any.
void Chunker::take_first_piece(std::size_t end) {
  const auto excess = [&](std::size_t begin) {
    return std::max(count(begin, end), plan_->max_tokens) - plan_->max_tokens;
  };
  const std::size_t begin = excess(overlap_begin_) == 0
                                ? overlap_begin_
                                : overlap_.find(before_.begin, before_.end, excess);
  chunk_ = {begin, end, count(begin, end)};
}

void Chunker::add_pieces() {
  FitSearch& search = end_search_;
  const std::size_t begin = chunk_.begin;
  search.start(room_, {chunk_.end - begin, tokens_of_text(chunk_.count)}, limit_.limit() - begin);
  while (const std::optional<std::size_t> end = breaks_.nearest(
             kind_, chunk_.end, begin + search.guess(), begin + search.too_long())) {
    const std::size_t tokens = count(begin, *end);
    search.record({*end - begin, tokens_of_text(tokens)});
    if (tokens <= plan_->max_tokens) chunk_ = {begin, *end, tokens};
  }
}

// A block's own break is better than any inside it, so this cuts none that a later chunk can hold.
void Chunker::add_blocks() {
  std::size_t limit = reach_best_break(outline().rank_at(chunk_.end), limit_.limit());
  while (tokens_of_text(chunk_.count) * kPartsOfSmallChunk < room_) {
    const Chunk small = chunk_;
    limit = reach_best_break(kGluedRank - 1, limit);
    if (chunk_.end > small.end && may_fill_up(small.end, chunk_.end)) continue;
    chunk_ = small;
    return;
  }
}

// Goes on to the last of the best breaks that fit, unless they are worse than `rank`. Returns a
// place that is too far, as `limit` is.
std::size_t Chunker::reach_best_break(BreakRank rank, std::size_t limit) {
  FitSearch& search = end_search_;
  const std::size_t begin = chunk_.begin;
  search.start(room_, {chunk_.end - begin, tokens_of_text(chunk_.count)}, limit - begin);
  while (const std::optional<std::size_t> end = break_to_try(rank)) {
    const std::size_t tokens = count(begin, *end);
    search.record({*end - begin, tokens_of_text(tokens)});
    if (tokens > plan_->max_tokens || outline().rank_at(*end) > rank) continue;
    chunk_ = {begin, *end, tokens};
    rank = outline().rank_at(*end);
  }
  return begin + search.too_long();
}

// Most chunks take two trials: the best break within the guess, and then one that shows the next
// as good to be too far. Just how much would fit does not matter.
std::optional<std::size_t> Chunker::break_to_try(BreakRank rank) const noexcept {
  const std::size_t guess = end_search_.guess();
  const std::size_t low = chunk_.begin + end_search_.fitting();
  const std::size_t target = chunk_.begin + guess;
  const std::size_t high = chunk_.begin + end_search_.too_long();
  if (const auto best = outline().best_break(low, std::min(target + 1, high), rank)) return best;

  const std::size_t horizon = std::min(high, target + guess + 1);
  const std::optional<std::size_t> good = outline().first_break(low, horizon, rank);
  if (!good && horizon == high) return std::nullopt;
  const std::size_t surely_too_far = target + guess / kPartsOfGuessError;
  return good && *good <= surely_too_far ? good
                                         : outline().first_break(surely_too_far, high, kGluedRank);
}

// A small chunk goes on from `end` into a section that must be cut anyway.
bool Chunker::may_fill_up(std::size_t end, std::size_t later) {
  return std::ranges::none_of(outline().whole_blocks_between(end, later),
                              [later](Offset block) { return block.end > later; }) &&
         !fits(end, outline().end_of_part_cut_at(later));
}

// However long the slice is, this costs about as much as a chunk or two.
bool Chunker::fits(std::size_t begin, std::size_t end) {
  // A cut in a word may cost many tokens: WordPiece spells out the start of an unknown one.
  const std::size_t hopeless = plan_->max_tokens + plan_->max_tokens / 4 + kTokensPerCut;
  for (std::size_t bytes = kHopefulBytesPerToken * room_ + 32; 2 * bytes < end - begin;
       bytes *= 2) {
    const std::size_t whole = utf8::end_of_whole_characters(text_.substr(begin, bytes));
    if (count(begin, begin + whole) > hopeless) return false;
  }
  return count(begin, end) <= plan_->max_tokens;
}

// About how many of a chunk's tokens are its text's. It is above room_ exactly if that is too many.
std::size_t Chunker::tokens_of_text(std::size_t count) const noexcept {
  return count - std::min(count, plan_->max_tokens - room_);
}

}  // namespace tokserve::core
