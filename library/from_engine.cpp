#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "library/bridge.hpp"

namespace tokserve::library {
namespace {

template <auto OfRun, typename T>
void fill_numbers(const tokenizers::EncodedBatch& batch, const tokenizers::EncodedBatch::Row& row,
                  std::vector<T>& column) {
  column.reserve(batch.length(row));
  batch.for_each_run(row, [&](const tokenizers::Run& run) {
    const core::RunNumbers numbers = OfRun(batch, run);
    if (numbers.each != nullptr) {
      column.insert(column.end(), numbers.each, numbers.each + run.size);
    } else if constexpr (std::is_integral_v<T>) {
      column.insert(column.end(), run.size, static_cast<T>(numbers[0]));
    } else {
      column.insert(column.end(), run.size, numbers.shared ? T(numbers[0]) : T());
    }
  });
}

void fill_offsets(const tokenizers::EncodedBatch& batch, const tokenizers::EncodedBatch::Row& row,
                  std::vector<v1::Offset>& column) {
  column.resize(batch.length(row));
  v1::Offset* out = column.data();
  batch.for_each_run(row, [&](const tokenizers::Run& run) {
    const core::RunOffsets offsets = core::columns::offsets(batch, run);
    for (std::size_t i = 0; i < run.size; ++i) *out++ = {offsets[i].start, offsets[i].end};
  });
}

void fill_tokens(const tokenizers::EncodedBatch& batch, const tokenizers::EncodedBatch::Row& row,
                 std::vector<std::string>& column) {
  column.reserve(batch.length(row));
  batch.for_each_run(row, [&](const tokenizers::Run& run) {
    for (std::size_t i = 0; i < run.size; ++i)
      column.emplace_back(core::columns::token(batch, run, i));
  });
}

void fill_row(const tokenizers::EncodedBatch& batch, const tokenizers::EncodedBatch::Row& row,
              const core::RequestOptions& options, v1::Encoding& out) {
  out.truncated = row.truncated;
  fill_numbers<core::columns::input_ids>(batch, row, out.input_ids);
  if (options.return_token_type_ids == true) {
    fill_numbers<core::columns::token_type_ids>(batch, row, out.token_type_ids);
  }
  if (options.return_attention_mask == true) {
    fill_numbers<core::columns::attention_mask>(batch, row, out.attention_mask);
  }
  if (options.return_special_tokens_mask == true) {
    fill_numbers<core::columns::special_tokens_mask>(batch, row, out.special_tokens_mask);
  }
  if (options.return_assistant_tokens_mask == true) {
    fill_numbers<core::columns::assistant_masks>(batch, row, out.assistant_masks);
  }
  if (options.return_labels == true) fill_numbers<core::columns::labels>(batch, row, out.labels);
  if (options.return_offsets_mapping == true) fill_offsets(batch, row, out.offset_mapping);
  if (options.return_tokens == true) fill_tokens(batch, row, out.tokens);
  if (options.return_word_ids == true)
    fill_numbers<core::columns::word_ids>(batch, row, out.word_ids);
  if (options.return_sequence_ids == true) {
    fill_numbers<core::columns::sequence_ids>(batch, row, out.sequence_ids);
  }
}

}  // namespace

void fill_encodings(const tokenizers::EncodedBatch& batch, const core::RequestOptions& options,
                    std::span<v1::Encoding> encodings) {
  for (std::size_t index = 0; index < batch.rows().size(); ++index) {
    const tokenizers::EncodedBatch::Row& row = batch.rows()[index];
    v1::Encoding& first = encodings[row.sample];
    fill_row(batch, row, options,
             core::starts_sample(batch, index) ? first : first.overflowing.emplace_back());
  }
}

std::vector<v1::TextChunk> public_chunks(const core::ChunkRequest& request,
                                         const core::ChunkedTexts& result) {
  std::vector<v1::TextChunk> chunks;
  chunks.reserve(result.chunks.size());
  result.for_each_chunk(request, 0, [&](const core::ChunkView& view) {
    v1::TextChunk& chunk = chunks.emplace_back();
    chunk.text = view.text;
    chunk.offset = {view.offset.start, view.offset.end};
    chunk.count = view.count;
    if (view.ids) chunk.input_ids.assign(view.ids->begin(), view.ids->end());
    if (view.headings) chunk.headings.assign(view.headings->begin(), view.headings->end());
  });
  return chunks;
}

}  // namespace tokserve::library
