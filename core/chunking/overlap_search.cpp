#include "core/chunking/overlap_search.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

#include "base/utf8.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::core {
namespace {

bool may_begin_overlap(BreakKind kind, char32_t first) {
  if (kind == BreakKind::kWord && u_ispunct(static_cast<UChar32>(first)) != 0) return false;
  return kind < BreakKind::kSpace || !tokenizers::unicode::is_whitespace(first);
}

bool has_word(std::string_view text) noexcept {
  for (std::size_t at = 0; at < text.size(); at += utf8::size_from_lead(text[at])) {
    if (u_isalnum(static_cast<UChar32>(utf8::at(text, at).code)) != 0) return true;
  }
  return false;
}

}  // namespace

void OverlapSearch::start(Model& model, const ChunkPlan& plan, TextBreaks& breaks,
                          TaskContext& context) {
  plan_ = &plan;
  breaks_ = &breaks;
  tokenizers::EncodeOptions bare = plan.options;
  bare.add_special_tokens = false;
  counter_.start(model, bare, {}, context);
}

std::size_t OverlapSearch::find(std::size_t begin, std::size_t end, const Excess& excess) {
  if (plan_->overlap_tokens == 0) return end;
  begin_ = begin;
  end_ = end;
  overlap_ = {end, 0};
  const std::size_t content_end =
      tokenizers::unicode::skip_whitespace_back(breaks_->text(), end, begin);

  // The end of a fence without its start reads badly, so an overlap begins in one only if it must.
  if (plan_->format == ChunkFormat::kMarkdown &&
      reach_over_pieces(content_end, /*enters_whole_blocks=*/false, excess)) {
    return overlap_.begin;
  }
  if (reach_over_pieces(content_end, /*enters_whole_blocks=*/true, excess)) return overlap_.begin;
  // A short last line, or the one word in Latin letters that ends a run of Chinese, is too little.
  for (const BreakKind kind :
       {BreakKind::kLine, BreakKind::kFullStop, BreakKind::kSpace, BreakKind::kWord}) {
    list_starts(kind, content_end);
    reach_back(excess);
    if (2 * overlap_.tokens >= plan_->overlap_tokens && repeats_something()) return overlap_.begin;
  }
  // A word is cut only if it is itself more than was asked for.
  const std::size_t last_word = starts_.empty() ? begin : starts_.back();
  if (overlap_.begin == end &&
      counter_.count(breaks_->slice(last_word, end)) > plan_->overlap_tokens) {
    list_starts(BreakKind::kGrapheme, content_end);
    reach_back(excess);
  }
  return overlap_.begin;
}

// Over blocks and their lines, else sentences.
bool OverlapSearch::reach_over_pieces(std::size_t content_end, bool enters_whole_blocks,
                                      const Excess& excess) {
  for (const BreakKind kind : {BreakKind::kBlock, BreakKind::kSentence}) {
    list_starts(kind, content_end);
    if (!enters_whole_blocks) drop_starts_in_whole_blocks();
    reach_back(excess);
    if (repeats_something()) return true;
  }
  return false;
}

// A closing fence or brace alone is too little.
bool OverlapSearch::repeats_something() const noexcept {
  const std::string_view overlap = breaks_->slice(overlap_.begin, end_);
  return plan_->format == ChunkFormat::kText ? !overlap.empty() : has_word(overlap);
}

void OverlapSearch::list_starts(BreakKind kind, std::size_t high) {
  starts_.clear();
  for (const std::uint32_t start : breaks_->between(kind, begin_, high)) {
    if (may_begin_overlap(kind, utf8::at(breaks_->text(), start).code)) starts_.push_back(start);
  }
}

void OverlapSearch::drop_starts_in_whole_blocks() {
  std::span<const Offset> blocks = breaks_->outline().whole_blocks_between(begin_, end_);
  std::size_t covered = 0;
  std::size_t kept = 0;
  for (const std::uint32_t start : starts_) {
    for (; !blocks.empty() && blocks[0].start < start; blocks = blocks.subspan(1)) {
      if (blocks[0].end <= end_) covered = std::max<std::size_t>(covered, blocks[0].end);
    }
    if (start >= covered) starts_[kept++] = start;
  }
  starts_.resize(kept);
}

void OverlapSearch::reach_back(const Excess& excess) {
  if (starts_.empty()) return;
  const std::size_t most = plan_->overlap_tokens;
  search_.start(most, {end_ - overlap_.begin, overlap_.tokens}, end_ - begin_);
  while (const std::optional<std::size_t> begin = nearest_break(
             starts_, end_ - search_.too_long(), end_ - search_.guess(), overlap_.begin)) {
    std::size_t tokens = counter_.count(breaks_->slice(*begin, end_));
    if (tokens <= most) {
      const std::size_t too_many = excess ? excess(*begin) : 0;
      if (too_many == 0) overlap_ = {*begin, tokens};
      if (too_many > 0) tokens = most + too_many;
    }
    search_.record({end_ - *begin, tokens});
  }
}

}  // namespace tokserve::core
