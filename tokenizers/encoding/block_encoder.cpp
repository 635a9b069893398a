#include "tokenizers/encoding/block_encoder.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "tokenizers/encoding/filtered_words.hpp"
#include "tokenizers/encoding/word_encoder.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {
namespace {

// Takes one block through the stages, down to its words.
class BlockEncoder {
 public:
  // With `filters_words`, what the model makes must pass the control filter too.
  BlockEncoder(const EncodeContext& context, const TextCursor& start, bool filters_words)
      : context_(context),
        pipeline_(context.pipeline),
        workspace_(context.workspace),
        start_(start),
        words_(start.words),
        filters_words_(filters_words) {
    const ControlTokens* control = context.options.control_tokens;
    const bool filters_normalized =
        control != nullptr && control->has_normalized() && !pipeline_.normalizers.empty();
    call_.track_origins = context.tracks || filters_words || filters_normalized ||
                          context.labels != nullptr ||
                          (pipeline_.looks_at_origins && start.cut.position == 0);
    call_.add_prefix_space = context.options.add_prefix_space;
  }

  void encode(std::string_view text, std::size_t end) {
    const std::size_t begin = start_.cut.position;
    // Copies of the text, its words and its tokens, and with tracking their origins.
    context_.expect_scratch(end - begin, call_.track_origins ? 24 : 8);
    const TextView block = block_ = workspace_.block.hold(text.substr(begin, end - begin));
    if (const ControlTokens* control = context_.options.control_tokens) {
      filter_.emplace(
          ControlFilter{*control, block.bytes, context_.options.authors_of(text) + begin});
    }
    workspace_.queue.clear();
    workspace_.parts.clear();
    if (begin == 0) call_.first_char_bytes = utf8::size_from_lead(text[0]);

    split_segments(pipeline_.added_tokens->in_raw_text(), block, workspace_.raw_segments);
    // Where segments are short, even stages that do nothing take a good share of the time.
    const bool only_cuts_words = pipeline_.bpe_cuts && pipeline_.normalizers.empty() &&
                                 pipeline_.block_stages.empty() && !filters_words_ &&
                                 pipeline_.added_tokens->in_normalized_text().empty();
    for (const auto [span, token] : workspace_.raw_segments) {
      if (token != nullptr) {
        add_token(*token, block.slice(span));
        continue;
      }
      if (only_cuts_words) {
        if (span.begin == 0 && start_.cut.continues_word) --words_;
        queue_parts(block, {&span, 1}, 0);
        continue;
      }
      const Edges edges{begin == 0 || span.begin > 0,
                        end == text.size() || span.end < block.size()};
      const Normalized normalized = normalize(pipeline_.normalizers, block.slice(span), edges,
                                              call_.track_origins, workspace_.normalized);
      if (begin == 0 && span.begin == 0) follow_deleted_start(normalized);
      add_normalized(normalized.text, !edges.start);
    }
    flush_queue(block);
  }

  [[nodiscard]] std::uint32_t words() const noexcept { return words_; }

  // Whether the model made a control token of its own accord, as Unigram does of "</s>".
  [[nodiscard]] bool needs_word_filter(std::span<const TokenId> ids) const {
    if (!filter_ || filters_words_ || !filter_->tokens.has_model_tokens()) return false;
    const auto is_control = [this](TokenId id) { return filter_->tokens.contains(id); };
    return std::ranges::count_if(ids, is_control) > matched_control_tokens_;
  }

 private:
  // A prefix for the start of the text goes where the reference puts it, or the ids would differ.
  void follow_deleted_start(const Normalized& normalized) {
    std::size_t& end = call_.first_char_bytes;
    if (!normalized.deleted_start || *normalized.deleted_start >= end) return;
    end = normalized.first_left + 1;
    while (end < block_.size() && utf8::is_continuation(block_.bytes[end])) ++end;
  }

  void split_segments(const TokenFinder& finder, const TextView& text,
                      Buffer<Segment>& segments) const {
    finder.split(text, {context_.options.split_special_tokens, filter_ ? &*filter_ : nullptr},
                 segments);
  }

  void add_normalized(const TextView& text, bool follows_cut) {
    split_segments(pipeline_.added_tokens->in_normalized_text(), text,
                   workspace_.normalized_segments);
    for (const auto [span, token] : workspace_.normalized_segments) {
      if (token != nullptr) {
        add_token(*token, text.slice(span));
      } else {
        add_text(text.slice(span), follows_cut && span.begin == 0 ? start_.cut : Cut{});
      }
    }
  }

  void append_token(const AddedToken& token, const TextView& text) {
    if (context_.tracks) track_token(token, text);
    context_.tokens.ids.push_back(token.id);
    if (context_.labels != nullptr) {
      context_.label_token({text.origin(0), text.origin(text.size() - 1)});
    }
    if (filter_ && filter_->tokens.contains(token.id)) ++matched_control_tokens_;
  }

  void track_token(const AddedToken& token, const TextView& text) {
    Tokens& tokens = context_.tokens;
    if (context_.spells && pipeline_.token(token.id) != text.bytes) {
      // Blank tokens that strip whitespace overlap, so each may be spelled as the rest of a run.
      spelled_bytes_ += text.size();
      if (spelled_bytes_ > (1U << 24U) + 128 * workspace_.block.size()) {
        throw InputError("the strings of a text's overlapping added tokens are too long", "text");
      }
      tokens.spellings.push_back({tokens.size(), std::string(text.bytes)});
    }
    tokens.offsets.push_back({text.origin(0), text.origin(text.size() - 1)});
    tokens.word_ids.push_back(words_++);
  }

  void add_text(const TextView& text, const Cut& cut_before) {
    Pieces& pieces = workspace_.block_pieces;
    pieces.start(text);
    workspace_.model.running_score = cut_before.position > 0 ? start_.running_score : 0;
    if (pipeline_.word_parts && !filters_words_) return add_parts(*pipeline_.word_parts, text);
    for (std::size_t i = 0; i < pipeline_.block_stages.size(); ++i) {
      call_.continues_piece = i < cut_before.continued_stages;
      pipeline_.block_stages[i]->apply(pieces, call_);
    }
    if (pipeline_.bpe_cuts && cut_before.continues_word) --words_;
    if (filters_words_ && filter_) return add_filtered(*filter_, pieces);
    if (!pipeline_.bpe_cuts) {
      words_ = WordEncoder(context_, pieces.text, pieces.spans)
                   .append(pieces.spans.size(), words_, false);
      return;
    }
    if (is_in_block(pieces.text)) {
      queue_parts(block_, pieces.spans, pieces.text.base);
    } else {
      flush_queue(block_);
      queue_parts(pieces.text, pieces.spans, 0);
      flush_queue(pieces.text);
    }
  }

  void add_parts(const WordParts& word_parts, const TextView& text) {
    Tokens& tokens = context_.tokens;
    Buffer<Span>& parts = workspace_.parts;
    const std::size_t first = tokens.size();
    word_parts.cuts().split(text.bytes, Span::of(0, text.size()), parts);
    WordEncoder(context_, text, parts).append(parts.size(), 0, true);
    parts.clear();
    if (context_.tracks)
      words_ = word_parts.number_words(std::span(tokens.ids).subspan(first),
                                       &tokens.word_ids[first], words_);
  }

  void add_filtered(const ControlFilter& filter, const Pieces& pieces) {
    if (!pipeline_.bpe_cuts) {
      words_ = append_filtered_words(context_, filter, pieces.text, pieces.spans, words_, false);
      return;
    }
    Buffer<Span>& parts = workspace_.parts;
    for (const Span word : pieces.spans) {
      pipeline_.bpe_cuts->split(pieces.text.bytes, word, parts);
      words_ = append_filtered_words(context_, filter, pieces.text, parts, words_, true);
      parts.clear();
    }
  }

  // Where newlines are added tokens, a text is many short segments. Their words wait in a queue,
  // so that they are looked up together; but only while no buffer that they lie in is reused.
  [[nodiscard]] bool is_in_block(const TextView& text) const noexcept {
    return text.origins == nullptr && text.base < block_.size() &&
           text.bytes.data() == block_.bytes.data() + text.base;
  }

  void queue_parts(const TextView& text, std::span<const Span> words, std::uint32_t shift) {
    Buffer<Span>& parts = workspace_.parts;
    for (const Span word : words) {
      const std::size_t before = parts.size();
      pipeline_.bpe_cuts->split(text.bytes, {word.begin + shift, word.end + shift}, parts);
      workspace_.queue.push_back({static_cast<std::uint32_t>(parts.size() - before), {}, nullptr});
    }
  }

  void add_token(const AddedToken& token, const TextView& text) {
    if (!workspace_.queue.empty() && is_in_block(text)) {
      workspace_.queue.push_back({0, Span::of(text.base, text.base + text.size()), &token});
    } else {
      flush_queue(block_);
      append_token(token, text);
    }
  }

  void flush_queue(const TextView& text) {
    WordEncoder parts(context_, text, workspace_.parts);
    for (const QueuedPiece& piece : workspace_.queue) {
      if (piece.token != nullptr) {
        append_token(*piece.token, text.slice(piece.span));
      } else {
        words_ = parts.append(piece.parts, words_, true);
      }
    }
    workspace_.queue.clear();
    workspace_.parts.clear();
  }

  const EncodeContext& context_;
  const Pipeline& pipeline_;
  Workspace& workspace_;
  const TextCursor& start_;
  TextView block_;
  PreTokenizerCall call_;
  std::uint32_t words_;
  std::size_t spelled_bytes_ = 0;
  bool filters_words_;
  std::optional<ControlFilter> filter_;
  std::ptrdiff_t matched_control_tokens_ = 0;
};

// With tracking, the offsets that it appends are still origins.
void append_block(const EncodeContext& context, std::string_view text, Cut end,
                  TextCursor& cursor) {
  const std::size_t first_token = context.tokens.size();
  for (const bool filters_words : {false, true}) {
    BlockEncoder encoder(context, cursor, filters_words);
    encoder.encode(text, end.position);
    if (!encoder.needs_word_filter(std::span(context.tokens.ids).subspan(first_token))) {
      cursor.words = encoder.words();
      return;
    }
    context.tokens.erase(first_token, context.tokens.size());
  }
}

void append_labelled_block(EncodeContext context, std::string_view text, Cut end,
                           TextCursor& cursor) {
  const std::size_t begin = cursor.cut.position;
  const BlockLabels labels(context.options, text.substr(begin, end.position - begin));
  if (!context.tracks) {
    context.labels = &labels;
    return append_block(context, text, end, cursor);
  }
  append_block(context, text, end, cursor);
  Tokens& tokens = context.tokens;
  for (const Offset origins : std::span(tokens.offsets).subspan(tokens.labels.size())) {
    tokens.labels.push_back(labels.is_labelled(origins) ? 1 : 0);
  }
}

}  // namespace

void encode_block(const EncodeContext& context, std::string_view text, Cut end,
                  TextCursor& cursor) {
  const std::size_t begin = cursor.cut.position;
  const std::size_t first_token = context.tokens.size();
  if (context.options.labelled) {
    append_labelled_block(context, text, end, cursor);
  } else {
    append_block(context, text, end, cursor);
  }
  cursor.cut = end;
  cursor.running_score = context.workspace.model.running_score;
  if (!context.tracks) return;
  cursor.characters = context.pipeline.kernel->resolve_origins(
      std::span(context.tokens.offsets).subspan(first_token),
      text.substr(begin, cursor.cut.position - begin), cursor.characters,
      context.workspace.character_at);
}

}  // namespace tokserve::tokenizers
