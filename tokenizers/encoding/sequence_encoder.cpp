#include "tokenizers/encoding/sequence_encoder.hpp"

#include <algorithm>

#include "tokenizers/encoding/history_blocks.hpp"

namespace tokserve::tokenizers {
namespace {

// Small enough that a block's scratch stays in the processor's cache.
constexpr std::size_t kBlockBytes = 32768;

// A generous guess at the text that makes so many tokens.
std::size_t bytes_for(std::size_t tokens) noexcept {
  return 256 + 5 * std::min<std::size_t>(tokens, UINT32_MAX);
}

// Only the encoder of the text before a cut knows how many there are.
std::uint32_t words_assumed_before(const Cut& cut) noexcept { return cut.continues_word ? 1 : 0; }

// The makers' limits are for one text. In a chat prompt they could cut a marker in two.
bool may_pass_limits(const Pipeline& pipeline, const EncodeOptions& options,
                     std::string_view text) noexcept {
  return pipeline.text_limits.may_cut(text.size()) && options.authors == nullptr;
}

}  // namespace

void SequenceEncoder::start(std::span<const std::string_view> texts, bool pre_split,
                            std::size_t first_token, std::size_t wanted, Side side) noexcept {
  *this = {};
  texts_ = texts;
  pre_split_ = pre_split;
  first_token_ = first_token;
  wanted_ = wanted;
  side_ = side;
}

void SequenceEncoder::start_at(std::span<const std::string_view> text, Cut cut) noexcept {
  start(text, /*pre_split=*/false, 0, kAll, Side::kRight);
  cursor_.cut = cut;
  cursor_.words = words_assumed_before(cut);
}

Cut SequenceEncoder::block_end(const Pipeline& pipeline, const EncodeOptions& options,
                               std::string_view text, const Cut& begin, std::size_t bytes) {
  if (options.history != nullptr) return history_block_end(pipeline, options, text, begin.position);
  TextPart part = begin.part;
  if (may_pass_limits(pipeline, options, text)) {
    if (begin.position == part.end)
      part = next_part(pipeline.text_limits, pipeline.normalizers, text, part);
    text = text.substr(0, part.end);
  }
  bytes = std::min(bytes, kBlockBytes);
  // A short rest is not worth a cut.
  const bool is_last = text.size() - begin.position <= bytes + bytes / 4;
  Cut end = is_last ? Cut{text.size()} : find_cut(pipeline, text, begin.position + bytes);
  end.part = part;
  return end;
}

std::size_t SequenceEncoder::likely_work() const noexcept {
  std::size_t work = 0;
  for (const std::string_view text : texts_) work += text.size() + kLeastWork;
  return side_ == Side::kRight ? std::min(work, bytes_for(wanted_)) : work;
}

void SequenceEncoder::adopt(const SequenceEncoder& ahead, Tokens& tokens,
                            std::size_t first_new) noexcept {
  const std::uint32_t characters = cursor_.characters;
  const std::uint32_t words = cursor_.words - words_assumed_before(cursor_.cut);
  if (position() > 0) {
    for (std::size_t i = first_new; i < tokens.offsets.size(); ++i) {
      tokens.offsets[i].start += characters;
      tokens.offsets[i].end += characters;
    }
    for (std::size_t i = first_new; i < tokens.word_ids.size(); ++i) tokens.word_ids[i] += words;
  }
  text_ = ahead.text_;
  cursor_ = ahead.cursor_;
  cursor_.characters += characters;
  cursor_.words += words;
  stopped_early_ = ahead.stopped_early_;
}

std::size_t SequenceEncoder::advance(const EncodeContext& context, std::size_t bytes) {
  Tokens& tokens = context.tokens;
  const std::string_view text = texts_[text_];
  if (side_ == Side::kRight) {
    bytes = std::min(bytes, bytes_for(wanted_ - (tokens.size() - first_token_)));
  } else if (cursor_.cut.position == 0) {
    begin_at_tail(context);
  }

  const std::size_t begin = cursor_.cut.position;
  const std::size_t first_new = tokens.size();
  const Cut end = block_end(context.pipeline, context.options, text, cursor_.cut, bytes);
  const auto encode = context.options.history != nullptr ? recall_or_encode_block : encode_block;
  if (!text.empty()) encode(context, text, end, cursor_);
  const std::size_t taken = cursor_.cut.position - begin;
  if (pre_split_ && context.tracks) {
    std::fill(tokens.word_ids.begin() + first_new, tokens.word_ids.end(),
              static_cast<std::uint32_t>(text_));
  }

  if (cursor_.cut.position == text.size()) finish_text(context);
  if (side_ == Side::kRight && !is_done() && tokens.size() - first_token_ >= wanted_) {
    stopped_early_ = true;
    text_ = texts_.size();
  }
  return taken;
}

void SequenceEncoder::begin_at_tail(const EncodeContext& context) {
  const std::string_view text = texts_[text_];
  // Offsets, word ids, origins, a running score and limits count from the start, so they need all
  // the text.
  if (pre_split_ || context.tracks || context.pipeline.looks_at_origins ||
      context.pipeline.running_score != nullptr ||
      may_pass_limits(context.pipeline, context.options, text)) {
    return;
  }
  tail_bytes_ = std::max(4 * tail_bytes_, bytes_for(wanted_));
  for (; tail_bytes_ < text.size() / 2; tail_bytes_ *= 4) {
    const Cut cut = find_cut(context.pipeline, text, text.size() - tail_bytes_);
    if (cut.position == text.size()) continue;
    cursor_.cut = cut;
    stopped_early_ = true;
    return;
  }
}

void SequenceEncoder::finish_text(const EncodeContext& context) {
  cursor_ = {};
  if (stopped_early_ && context.tokens.size() - first_token_ < wanted_) {
    // The tail had too few tokens, so the next block starts a longer one.
    context.tokens.erase(first_token_, context.tokens.size());
    stopped_early_ = false;
  } else {
    ++text_;
  }
}

}  // namespace tokserve::tokenizers
