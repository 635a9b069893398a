#include <cstdint>
#include <vector>

#include "library/bridge.hpp"

namespace tokserve {
namespace {

// Makes the arrays of one row.
class RowColumns {
 public:
  RowColumns(const EncodedBatch& batch, const EncodedBatch::Row& row) noexcept
      : batch_(batch), row_(row), length_(batch.length(row)) {}

  void fill(const RequestOptions& options, v1::Encoding& encoding) const {
    encoding.truncated = row_.truncated;
    copy(encoding.input_ids, batch_.tokens().ids, [](const Run& run) { return run.id; });
    if (options.return_token_type_ids == true) {
      repeat(encoding.token_type_ids, [](const Run& run) { return run.type_id; });
    }
    if (options.return_attention_mask == true) {
      repeat(encoding.attention_mask,
             [](const Run& run) { return run.kind != Run::Kind::kPadding; });
    }
    if (options.return_special_tokens_mask == true) {
      repeat(encoding.special_tokens_mask, [](const Run& run) { return !is_text(run); });
    }
    if (options.return_offsets_mapping == true) fill_offsets(encoding.offset_mapping);
    if (options.return_tokens == true) fill_tokens(encoding.tokens);
    if (options.return_word_ids == true) {
      copy(encoding.word_ids, batch_.tokens().word_ids, [](const Run&) { return std::nullopt; });
    }
    if (options.return_sequence_ids == true) {
      repeat(encoding.sequence_ids, [](const Run& run) { return run.sequence_id; });
    }
  }

 private:
  static bool is_text(const Run& run) noexcept { return run.kind == Run::Kind::kText; }

  // For a value that all tokens of a run share.
  template <typename T, typename ValueOf>
  void repeat(std::vector<T>& column, ValueOf value_of) const {
    column.reserve(length_);
    batch_.for_each_run(
        row_, [&](const Run& run) { column.insert(column.end(), run.size, T(value_of(run))); });
  }

  // For a value that each token of the text has to itself.
  template <typename T, typename ValueOf>
  void copy(std::vector<T>& column, const Buffer<std::uint32_t>& of_text, ValueOf of_others) const {
    column.reserve(length_);
    batch_.for_each_run(row_, [&](const Run& run) {
      if (is_text(run)) {
        const std::uint32_t* const first = of_text.data() + run.begin;
        column.insert(column.end(), first, first + run.size);
      } else {
        column.insert(column.end(), run.size, T(of_others(run)));
      }
    });
  }

  void fill_offsets(std::vector<v1::Offset>& column) const {
    column.resize(length_);
    v1::Offset* out = column.data();
    batch_.for_each_run(row_, [&](const Run& run) {
      if (is_text(run)) {
        const auto* const offsets = batch_.tokens().offsets.data() + run.begin;
        out[0] = {run.first_offset.start, run.first_offset.end};
        for (std::size_t i = 1; i < run.size; ++i) out[i] = {offsets[i].start, offsets[i].end};
      }
      out += run.size;
    });
  }

  void fill_tokens(std::vector<std::string>& column) const {
    column.reserve(length_);
    batch_.for_each_run(row_, [&](const Run& run) {
      for (std::size_t i = 0; i < run.size; ++i) {
        column.emplace_back(is_text(run) ? batch_.token_string(run.begin + i) : run.token);
      }
    });
  }

  const EncodedBatch& batch_;
  const EncodedBatch::Row& row_;
  std::size_t length_;
};

}  // namespace

void fill_encodings(const EncodedBatch& batch, const RequestOptions& options,
                    std::span<v1::Encoding> encodings) {
  std::optional<std::uint32_t> last_sample;
  for (const EncodedBatch::Row& row : batch.rows()) {
    v1::Encoding& first = encodings[row.sample];
    RowColumns(batch, row)
        .fill(options, row.sample == last_sample ? first.overflowing.emplace_back() : first);
    last_sample = row.sample;
  }
}

}  // namespace tokserve
