#include "cli/bulk/npy_columns.hpp"

#include <array>
#include <cstdint>

#include "server/json/writer.hpp"

namespace tokserve {
namespace {

constexpr std::uint32_t kNullValue = UINT32_MAX;

bool is_text_run(const Run& run) noexcept { return run.kind == Run::Kind::kText; }

void put_copies(Output& out, std::uint32_t value, std::size_t count) {
  append(out, bytes_of(&value, 1));
  repeat_last(out, sizeof value, count);
}

void put_ids(Output& out, const EncodedBatch& batch, const Run& run) {
  if (!is_text_run(run)) return put_copies(out, run.id, run.size);
  append(out, bytes_of(&batch.tokens().ids[run.begin], run.size));
}

void put_type_ids(Output& out, const EncodedBatch& /*batch*/, const Run& run) {
  put_copies(out, run.type_id, run.size);
}

void put_attention_mask(Output& out, const EncodedBatch& /*batch*/, const Run& run) {
  put_copies(out, run.kind == Run::Kind::kPadding ? 0 : 1, run.size);
}

void put_special_tokens_mask(Output& out, const EncodedBatch& /*batch*/, const Run& run) {
  put_copies(out, is_text_run(run) ? 0 : 1, run.size);
}

void put_offsets(Output& out, const EncodedBatch& batch, const Run& run) {
  if (!is_text_run(run)) return put_copies(out, 0, 2 * run.size);
  append(out, bytes_of(&run.first_offset, 1));
  append(out, bytes_of(&batch.tokens().offsets[run.begin] + 1, run.size - 1));
}

void put_word_ids(Output& out, const EncodedBatch& batch, const Run& run) {
  if (!is_text_run(run)) return put_copies(out, kNullValue, run.size);
  append(out, bytes_of(&batch.tokens().word_ids[run.begin], run.size));
}

void put_sequence_ids(Output& out, const EncodedBatch& /*batch*/, const Run& run) {
  put_copies(out, run.sequence_id.value_or(kNullValue), run.size);
}

constexpr auto kNpyColumns = std::to_array<NpyColumn>({
    {"input_ids", nullptr, 1, put_ids},
    {"token_type_ids", &RequestOptions::return_token_type_ids, 1, put_type_ids},
    {"attention_mask", &RequestOptions::return_attention_mask, 1, put_attention_mask},
    {"special_tokens_mask", &RequestOptions::return_special_tokens_mask, 1,
     put_special_tokens_mask},
    {"offset_mapping", &RequestOptions::return_offsets_mapping, 2, put_offsets},
    {"word_ids", &RequestOptions::return_word_ids, 1, put_word_ids},
    {"sequence_ids", &RequestOptions::return_sequence_ids, 1, put_sequence_ids},
});

}  // namespace

std::span<const NpyColumn> npy_columns() noexcept { return kNpyColumns; }

}  // namespace tokserve
