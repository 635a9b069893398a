#include "server/native/tensor_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

#include "server/json/writer.hpp"
#include "server/native/run_part.hpp"
#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

// Ids and offsets are copied as they lie in memory.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(TokenId) == 4 && sizeof(Offset) == 8);

constexpr std::int8_t kNoValue = -1;

template <typename T>
void pack(Output& out, std::span<const T> values) {
  out.append({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

template <typename T>
void pack(Output& out, T value, std::size_t count = 1) {
  char* end = out.room(count * sizeof value);
  for (; count > 0; --count, end += sizeof value) std::memcpy(end, &value, sizeof value);
  out.set_end(end);
}

void pack_ids(Output& out, const RunPart& part) {
  if (part.is_text()) return pack(out, part.of(part.batch.tokens().ids));
  pack(out, part.run.id, part.size);
}

void pack_type_ids(Output& out, const RunPart& part) { pack(out, part.run.type_id, part.size); }

void pack_offsets(Output& out, const RunPart& part) {
  if (!part.is_text()) return pack(out, Offset{}, part.size);
  const std::span<const Offset> offsets = part.of(part.batch.tokens().offsets);
  pack(out, part.from == 0 ? part.run.first_offset : offsets.front());
  pack(out, offsets.subspan(1));
}

void pack_word_ids(Output& out, const RunPart& part) {
  if (part.is_text()) return pack(out, part.of(part.batch.tokens().word_ids));
  pack(out, std::int32_t{kNoValue}, part.size);
}

void pack_attention_mask(Output& out, const RunPart& part) {
  pack(out, part.run.kind != Run::Kind::kPadding, part.size);
}

void pack_special_tokens_mask(Output& out, const RunPart& part) {
  pack(out, !part.is_text(), part.size);
}

void pack_sequence_ids(Output& out, const RunPart& part) {
  const std::optional<std::uint32_t> id = part.run.sequence_id;
  pack(out, id ? static_cast<std::int8_t>(*id) : kNoValue, part.size);
}

void pack_length(Output& out, const EncodedBatch& batch, std::size_t row) {
  pack(out, static_cast<std::uint32_t>(batch.length(batch.rows()[row])));
}

void pack_sample(Output& out, const EncodedBatch& batch, std::size_t row) {
  pack(out, batch.rows()[row].sample);
}

void pack_truncated(Output& out, const EncodedBatch& batch, std::size_t row) {
  if (starts_sample(batch, row)) pack(out, batch.rows()[row].truncated);
}

[[noreturn]] void refuse_strings(const std::string& field) {
  throw InputError(field + " cannot be set when the answer is " +
                       std::string(TensorWriter::kMediaType) + ", which holds no strings",
                   field);
}

}  // namespace

// One key of the answer. It has values for each token, or else at most one for each row.
struct TensorWriter::Tensor {
  std::string_view name;
  std::string_view type;
  std::size_t value_bytes = 0;                             // 8 for a pair.
  std::optional<bool> RequestOptions::* option = nullptr;  // Null if the key is always there.
  void (*pack_part)(Output&, const RunPart&) = nullptr;
  void (*pack_row)(Output&, const EncodedBatch&, std::size_t row) = nullptr;

  [[nodiscard]] bool is_wanted(const EncodeRequest& request) const noexcept {
    return option == nullptr || request.options.*option == true;
  }

  [[nodiscard]] std::size_t values(const EncodedBatch& batch) const noexcept {
    if (pack_part != nullptr) return batch.total_length();
    if (pack_row != pack_truncated || batch.rows().empty()) return batch.rows().size();
    return batch.rows().back().sample + std::size_t{1};
  }
};

std::span<const TensorWriter::Tensor> TensorWriter::tensors() noexcept {
  using Options = RequestOptions;
  // The format allows no gaps, so the wide ones come first, where they are aligned.
  static constexpr auto kTensors = std::to_array<Tensor>({
      {"input_ids", "I32", 4, nullptr, pack_ids},
      {"token_type_ids", "I32", 4, &Options::return_token_type_ids, pack_type_ids},
      {"offset_mapping", "I32", 8, &Options::return_offsets_mapping, pack_offsets},
      {"word_ids", "I32", 4, &Options::return_word_ids, pack_word_ids},
      {"length", "I32", 4, nullptr, nullptr, pack_length},
      {"overflow_to_sample_mapping", "I32", 4, &Options::return_overflowing_tokens, nullptr,
       pack_sample},
      {"attention_mask", "U8", 1, &Options::return_attention_mask, pack_attention_mask},
      {"special_tokens_mask", "U8", 1, &Options::return_special_tokens_mask,
       pack_special_tokens_mask},
      {"sequence_ids", "I8", 1, &Options::return_sequence_ids, pack_sequence_ids},
      {"truncated", "BOOL", 1, &Options::return_truncated, nullptr, pack_truncated},
  });
  return kTensors;
}

void TensorWriter::check(const EncodeRequest& request) {
  if (request.options.return_tokens == true) refuse_strings("return_tokens");
  if (request.return_text) refuse_strings("return_text");
}

void TensorWriter::start(const EncodeRequest& request, const EncodedBatch& batch) noexcept {
  *this = {};
  request_ = &request;
  batch_ = &batch;
}

bool TensorWriter::step(Output& out, std::size_t values) {
  if (!has_header_) write_header(out);
  has_header_ = true;
  for (; tensor_ < tensors().size(); ++tensor_) {
    const Tensor& tensor = tensors()[tensor_];
    if (tensor.is_wanted(*request_) && !write_tensor(tensor, out, values)) return false;
  }
  return true;
}

// Its length in 8 bytes, then JSON that says where each tensor lies in what follows.
void TensorWriter::write_header(Output& out) const {
  const std::size_t length_at = out.size();
  pack(out, std::uint64_t{0});
  std::size_t data_bytes = 0;
  for (const Tensor& tensor : tensors()) {
    if (!tensor.is_wanted(*request_)) continue;
    const std::size_t values = tensor.values(*batch_);
    append(out, &tensor == tensors().data() ? R"({")" : R"(,")");
    append(out, tensor.name);
    append(out, R"(":{"dtype":")");
    append(out, tensor.type);
    append(out, R"(","shape":[)");
    append_number(out, values);
    if (tensor.value_bytes == sizeof(Offset)) append(out, ",2");
    append(out, R"(],"data_offsets":[)");
    append_number(out, data_bytes);
    out.push_back(',');
    data_bytes += values * tensor.value_bytes;
    append_number(out, data_bytes);
    append(out, "]}");
  }
  out.push_back('}');
  while ((out.size() - length_at) % sizeof(std::uint64_t) != 0) out.push_back(' ');

  const std::uint64_t length = out.size() - length_at - sizeof(std::uint64_t);
  std::memcpy(out.data() + length_at, &length, sizeof length);
}

bool TensorWriter::write_tensor(const Tensor& tensor, Output& out, std::size_t& budget) {
  for (; row_ < batch_->rows().size(); ++row_) {
    if (budget == 0) return false;
    if (tensor.pack_row != nullptr) {
      tensor.pack_row(out, *batch_, row_);
    } else {
      const EncodedBatch::Row& row = batch_->rows()[row_];
      const std::size_t length = batch_->length(row);
      const std::size_t end = token_ + std::min(length - token_, budget);
      for_each_part(*batch_, row, token_, end,
                    [&](const RunPart& part) { tensor.pack_part(out, part); });
      budget -= end - token_;
      token_ = end;
      if (end < length) return false;
      token_ = 0;
    }
    if (budget > 0) --budget;  // An empty row takes time too.
  }
  row_ = 0;
  return true;
}

}  // namespace tokserve
