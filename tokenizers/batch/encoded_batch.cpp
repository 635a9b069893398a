#include "tokenizers/batch/encoded_batch.hpp"

#include <algorithm>
#include <cstring>

#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {

std::string_view EncodedBatch::token_string(std::size_t index) const {
  const auto spelling =
      std::ranges::lower_bound(tokens_.spellings, index, {}, &Tokens::Spelling::index);
  if (spelling != tokens_.spellings.end() && spelling->index == index) return spelling->text;
  return tokenizer_->pipeline().token(tokens_.ids[index]).value_or("");
}

std::size_t EncodedBatch::length(const Row& row) const noexcept {
  return std::max(unpadded_length(row), padded_length_);
}

std::size_t EncodedBatch::unpadded_length(const Row& row) const noexcept {
  std::size_t length = 0;
  for (const Layout::Item& item : layouts_[row.is_pair ? 1 : 0]->items) {
    length += item.input ? row.windows[*item.input].size : 1;
  }
  return length;
}

bool EncodedBatch::has_label(const Row& row) const noexcept {
  const Window& window = row.windows[0];  // A prompt is no pair.
  return !tokens_.labels.empty() &&
         std::memchr(tokens_.labels.data() + window.begin, 1, window.size) != nullptr;
}

void EncodedBatch::skip(Run& run, std::size_t count) const noexcept {
  if (run.kind != Run::Kind::kText) return;
  run.begin += count;
  if (!tokens_.offsets.empty()) run.first_offset = tokens_.offsets[run.begin];
}

void EncodedBatch::cut_where_label_changes(Run& run) const noexcept {
  if (run.kind != Run::Kind::kText) return;
  const std::uint8_t* const labels = tokens_.labels.data() + run.begin;
  run.is_labelled = labels[0] != 0;
  if (const void* change = std::memchr(labels, run.is_labelled ? 0 : 1, run.size)) {
    run.size = static_cast<std::size_t>(static_cast<const std::uint8_t*>(change) - labels);
  }
}

Run EncodedBatch::padding_run(std::size_t size) const noexcept {
  Run run;
  run.kind = Run::Kind::kPadding;
  run.size = size;
  run.id = padding_.id;
  run.token = tokenizer_->pipeline().token(padding_.id).value_or("");
  return run;
}

Run EncodedBatch::item_run(const Row& row, const Layout::Item& item) const noexcept {
  Run run;
  run.type_id = item.type_id;
  run.sequence_id = item.sequence_id;
  if (item.input) {
    const Window& window = row.windows[*item.input];
    run.size = window.size;
    run.begin = window.begin;
    run.first_offset = window.first_offset;
  } else {
    run.kind = Run::Kind::kSpecial;
    run.size = 1;
    run.id = item.id;
    run.token = item.token;
    // It teaches a model to stop, which it must not learn in the middle of an answer.
    const Window& prompt = row.windows[0];
    run.is_labelled = item.is_end_token && !tokens_.labels.empty() && !row.truncated &&
                      prompt.size > 0 && tokens_.labels[prompt.begin + prompt.size - 1] != 0;
  }
  return run;
}

}  // namespace tokserve::tokenizers
