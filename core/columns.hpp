#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/request_options.hpp"
#include "tokenizers/batch/encoded_batch.hpp"

// What the keys of an answer hold. A format only lays these values out.
namespace tokserve::core {

// The label of a token that a model is not trained on, as PyTorch's loss has it.
inline constexpr std::int32_t kIgnoredLabel = -100;

// The numbers of a run's tokens: each has its own, or all share one, which may be null or negative.
struct RunNumbers {
  const std::uint32_t* each = nullptr;
  std::optional<std::int64_t> shared = {};

  // Only for a column that has no nulls. A negative number comes in two's complement.
  [[nodiscard]] std::uint32_t operator[](std::size_t index) const noexcept {
    return each != nullptr ? each[index] : static_cast<std::uint32_t>(shared.value_or(0));
  }
};

// The offsets of a run's tokens. Without `rest`, all are (0, 0).
struct RunOffsets {
  Offset first{};
  const Offset* rest = nullptr;

  [[nodiscard]] Offset operator[](std::size_t index) const noexcept {
    return index == 0 || rest == nullptr ? first : rest[index - 1];
  }
};

// Offsets, strings, word ids and labels must have been asked for when the batch was encoded.
namespace columns {

inline RunNumbers input_ids(const tokenizers::EncodedBatch& batch,
                            const tokenizers::Run& run) noexcept {
  if (run.kind != tokenizers::Run::Kind::kText) return {.shared = run.id};
  return {.each = batch.tokens().ids.data() + run.begin};
}

inline RunNumbers token_type_ids(const tokenizers::EncodedBatch& /*batch*/,
                                 const tokenizers::Run& run) noexcept {
  return {.shared = run.type_id};
}

inline RunNumbers attention_mask(const tokenizers::EncodedBatch& /*batch*/,
                                 const tokenizers::Run& run) noexcept {
  return {.shared = run.kind == tokenizers::Run::Kind::kPadding ? 0U : 1U};
}

inline RunNumbers special_tokens_mask(const tokenizers::EncodedBatch& /*batch*/,
                                      const tokenizers::Run& run) noexcept {
  return {.shared = run.kind == tokenizers::Run::Kind::kText ? 0U : 1U};
}

inline RunNumbers assistant_masks(const tokenizers::EncodedBatch& /*batch*/,
                                  const tokenizers::Run& run) noexcept {
  return {.shared = run.is_labelled ? 1 : 0};
}

inline RunNumbers labels(const tokenizers::EncodedBatch& batch,
                         const tokenizers::Run& run) noexcept {
  return run.is_labelled ? input_ids(batch, run) : RunNumbers{.shared = kIgnoredLabel};
}

inline RunNumbers word_ids(const tokenizers::EncodedBatch& batch,
                           const tokenizers::Run& run) noexcept {
  if (run.kind != tokenizers::Run::Kind::kText) return {};
  return {.each = batch.tokens().word_ids.data() + run.begin};
}

inline RunNumbers sequence_ids(const tokenizers::EncodedBatch& /*batch*/,
                               const tokenizers::Run& run) noexcept {
  return {.shared = run.sequence_id};
}

inline RunOffsets offsets(const tokenizers::EncodedBatch& batch,
                          const tokenizers::Run& run) noexcept {
  if (run.kind != tokenizers::Run::Kind::kText) return {};
  return {run.first_offset, batch.tokens().offsets.data() + run.begin + 1};
}

inline std::string_view token(const tokenizers::EncodedBatch& batch, const tokenizers::Run& run,
                              std::size_t index) {
  return run.kind == tokenizers::Run::Kind::kText ? batch.token_string(run.begin + index)
                                                  : run.token;
}

inline std::size_t length(const tokenizers::EncodedBatch& batch,
                          const tokenizers::EncodedBatch::Row& row) noexcept {
  return batch.length(row);
}

inline std::size_t sample(const tokenizers::EncodedBatch& /*batch*/,
                          const tokenizers::EncodedBatch::Row& row) noexcept {
  return row.sample;
}

inline std::size_t truncated(const tokenizers::EncodedBatch& /*batch*/,
                             const tokenizers::EncodedBatch::Row& row) noexcept {
  return row.truncated ? 1 : 0;
}

}  // namespace columns

struct Column {
  enum class Type : std::uint8_t { kInt32, kInt8, kMask, kBoolean, kOffsets, kString };
  enum class Per : std::uint8_t { kToken, kRow, kText };  // A text's value is its first row's.

  std::string_view name;
  std::optional<bool> RequestOptions::* option;  // Null if it is always there.
  Type type;
  Per per;
  std::size_t likely_bytes;  // Of a value in print, with a comma.
  // Offsets and strings have neither.
  RunNumbers (*of_run)(const tokenizers::EncodedBatch&, const tokenizers::Run&) = nullptr;
  std::size_t (*of_row)(const tokenizers::EncodedBatch&,
                        const tokenizers::EncodedBatch::Row&) = nullptr;

  [[nodiscard]] bool is_wanted(const RequestOptions& options) const noexcept {
    return option == nullptr || options.*option == true;
  }
};

// In the order of an answer.
inline constexpr auto kColumns = [] {
  using enum Column::Type;
  using enum Column::Per;
  using Options = RequestOptions;
  return std::to_array<Column>({
      {"input_ids", nullptr, kInt32, kToken, 6, columns::input_ids},
      {"token_type_ids", &Options::return_token_type_ids, kInt32, kToken, 2,
       columns::token_type_ids},
      {"attention_mask", &Options::return_attention_mask, kMask, kToken, 2,
       columns::attention_mask},
      {"special_tokens_mask", &Options::return_special_tokens_mask, kMask, kToken, 2,
       columns::special_tokens_mask},
      {"assistant_masks", &Options::return_assistant_tokens_mask, kMask, kToken, 2,
       columns::assistant_masks},
      {"labels", &Options::return_labels, kInt32, kToken, 6, columns::labels},
      {"offset_mapping", &Options::return_offsets_mapping, kOffsets, kToken, 20},
      {"tokens", &Options::return_tokens, kString, kToken, 12},
      {"word_ids", &Options::return_word_ids, kInt32, kToken, 8, columns::word_ids},
      {"sequence_ids", &Options::return_sequence_ids, kInt8, kToken, 2, columns::sequence_ids},
      {"length", &Options::return_length, kInt32, kRow, 6, nullptr, columns::length},
      {"overflow_to_sample_mapping", &Options::return_overflowing_tokens, kInt32, kRow, 6, nullptr,
       columns::sample},
      {"truncated", &Options::return_truncated, kBoolean, kText, 6, nullptr, columns::truncated},
  });
}();

// Whether the row is the first window of its text.
[[nodiscard]] inline bool starts_sample(const tokenizers::EncodedBatch& batch,
                                        std::size_t row) noexcept {
  return row == 0 || batch.rows()[row].sample != batch.rows()[row - 1].sample;
}

}  // namespace tokserve::core
