#include "tokenizers/batch/row_maker.hpp"

#include <algorithm>
#include <string>

#include "tokenizers/batch/end_token.hpp"
#include "tokenizers/encoding/offsets.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {

void RowMaker::start(const Tokenizer& tokenizer, const EncodeOptions& options,
                     EncodedBatch& batch) {
  options_ = options;
  longest_first_row_ = row_count_ = next_row_ = 0;
  batch.tokenizer_ = &tokenizer;
  batch.layouts_ = {&layout_for(tokenizer.pipeline(), options, false),
                    &layout_for(tokenizer.pipeline(), options, true)};
  batch.tokens_.clear();
  batch.rows_.clear();
  batch.padded_length_ = batch.total_length_ = 0;
}

void RowMaker::add_sample(const EncodedSample& sample, const Truncation& truncation,
                          EncodedBatch& batch) {
  const Layout& layout = *batch.layouts_[sample.is_pair ? 1 : 0];
  const bool truncates = truncation.strategy != Truncation::Strategy::kNone;
  Lengths kept = sample.lengths;
  if (const std::size_t room =
          truncates ? room_for_text(truncation, layout.special_count) : SIZE_MAX;
      kept[0] + kept[1] > room) {
    kept = kept_lengths(kept, sample.is_pair, room, truncation.strategy);
  }
  const std::array windows{Windows(sample.lengths[0], kept[0], truncation),
                           Windows(sample.lengths[1], kept[1], truncation)};
  count_tokens(windows, layout, batch);

  Tokens& tokens = batch.tokens_;
  std::size_t begin = tokens.size() - sample.lengths[0] - sample.lengths[1];
  row_ = {sample.index, sample.is_pair, kept != sample.lengths, {}};
  for (std::size_t input = 0; input < 2; ++input) {
    // What no window holds is dropped, so that a batch of long texts takes only what it returns.
    const Span held =
        truncation.keep_overflow ? Span::of(0, sample.lengths[input]) : windows[input][0];
    tokens.erase(begin + held.end, begin + sample.lengths[input]);
    tokens.erase(begin, begin + held.begin);
    windows_[input].clear();
    for (std::size_t i = 0; i < windows[input].count(); ++i) {
      const Span window = windows[input][i];
      windows_[input].push_back(
          {static_cast<std::uint32_t>(begin + window.begin - held.begin), window.size(), {}});
    }
    if (options_.offsets && held.size() > 0)
      finish_offsets(sample, input, Span::of(begin, begin + held.size()), batch);
    begin += held.size();
    row_.windows[input] = windows_[input][0];
  }

  const std::size_t length = batch.unpadded_length(row_);
  if (truncates && length > truncation.max_length) {
    throw InputError(
        "this model's template repeats a sequence, which makes a row longer than max_length",
        "max_length");
  }
  longest_first_row_ = std::max(longest_first_row_, length);
  const auto leading = std::ranges::find_if(
      layout.items, [](const Layout::Item& item) { return item.input.has_value(); });
  leading_input_ = leading != layout.items.end() ? leading->input.value_or(0) : 0;
  row_count_ = windows[0].count() * windows[1].count();
  next_row_ = 0;
}

void RowMaker::count_tokens(const std::array<Windows, 2>& windows, const Layout& layout,
                            EncodedBatch& batch) const {
  __uint128_t total = batch.total_length_;
  for (const Layout::Item& item : layout.items) {
    total += item.input
                 ? __uint128_t{windows[*item.input].total_size()} * windows[1 - *item.input].count()
                 : __uint128_t{windows[0].count()} * windows[1].count();
  }
  check_output(total);
  // A template that leaves out the sequences makes rows without tokens.
  if (layout.items.empty()) check_output(__uint128_t{windows[0].count()} * windows[1].count() - 1);
  batch.total_length_ = static_cast<std::size_t>(total);
}

void RowMaker::finish_offsets(const EncodedSample& sample, std::size_t input, Span tokens,
                              EncodedBatch& batch) {
  const auto& items = batch.layouts_[sample.is_pair ? 1 : 0]->items;
  const auto item = std::ranges::find(items, input, &Layout::Item::input);
  const auto trims = item != items.end() ? std::span(item->trims) : std::span<const Layout::Trim>();
  Tokens& all = batch.tokens_;
  UnitCounter counter({}, options_.offset_unit);
  const auto finished = [&](std::size_t i, bool starts_row) {
    Offset offset = all.offsets[i];
    if (!trims.empty())
      offset =
          trim_offset(offset, batch.token_string(i), starts_row, trims, options_.add_prefix_space);
    if (options_.offset_unit == OffsetUnit::kChar) return offset;
    const std::string_view text = sample.texts[input][sample.pre_split ? all.word_ids[i] : 0];
    if (text.data() != counter.text().data() || text.size() != counter.text().size()) {
      counter = UnitCounter(text, options_.offset_unit);
    }
    return counter.convert(offset);
  };
  for (EncodedBatch::Window& window : windows_[input])
    window.first_offset = finished(window.begin, true);
  if (trims.empty() && options_.offset_unit == OffsetUnit::kChar) return;
  // Many tokens can share one long offset, which is then converted once.
  Offset previous{UINT32_MAX, 0};
  for (std::size_t i = tokens.begin; i < tokens.end; ++i) {
    const bool repeats = std::exchange(previous, all.offsets[i]) == all.offsets[i] &&
                         trims.empty() && all.word_ids[i] == all.word_ids[i - 1];
    all.offsets[i] = repeats ? all.offsets[i - 1] : finished(i, false);
  }
}

void RowMaker::add_row(EncodedBatch& batch) {
  // The reference's order: both first windows; each later window of the leading sequence with
  // every window of the other; then its first window with the other's later ones.
  const Buffer<EncodedBatch::Window>& leading = windows_[leading_input_];
  const Buffer<EncodedBatch::Window>& other = windows_[1 - leading_input_];
  if (const std::size_t row = next_row_++; row > 0) {
    std::size_t pairing = row - 1 + other.size();
    if (pairing >= row_count_) pairing -= row_count_ - 1;
    row_.windows[leading_input_] = leading[pairing / other.size()];
    row_.windows[1 - leading_input_] = other[pairing % other.size()];
  }
  batch.rows_.push_back(row_);
}

void RowMaker::finish(const Padding& padding, EncodedBatch& batch) const {
  batch.padding_ = padding;
  if (padding.strategy == Padding::Strategy::kNone || batch.rows_.empty()) return;
  __uint128_t length =
      padding.strategy == Padding::Strategy::kFixed ? padding.length : longest_first_row_;
  if (padding.multiple_of > 0)
    length = (length + padding.multiple_of - 1) / padding.multiple_of * padding.multiple_of;
  check_output(length * batch.rows_.size());
  batch.padded_length_ = static_cast<std::size_t>(length);
  batch.total_length_ = 0;
  for (const EncodedBatch::Row& row : batch.rows_) batch.total_length_ += batch.length(row);
  check_output(batch.total_length_);
}

void RowMaker::check_output(__uint128_t tokens) const {
  // Rows point at their tokens with 32 bits.
  const std::size_t most = std::min<std::size_t>(options_.max_output_tokens, INT32_MAX);
  if (tokens > most) {
    throw InputError(ErrorCause::kOverLimit, "the answer would hold more than the limit of " +
                                                 std::to_string(most) +
                                                 " tokens, padding and windows included");
  }
}

}  // namespace tokserve::tokenizers
