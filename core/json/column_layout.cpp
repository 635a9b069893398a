#include "core/json/column_layout.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "base/json_writer.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::core {
namespace {

// Ids and offsets are copied as they lie in memory.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(tokenizers::TokenId) == 4 && sizeof(Offset) == 8);

void append_repeated(Output& out, std::string_view element, std::size_t count) {
  append(out, element);
  if (count > 1) repeat_last(out, element.size(), count);
}

void append_filled(Output& out, std::uint8_t byte, std::size_t count) {
  char* const begin = out.room(count);
  std::memset(begin, byte, count);
  out.set_end(begin + count);
}

}  // namespace

void append_run_numbers(Output& out, const RunNumbers& numbers, std::size_t count,
                        tokenizers::Kernel kernel) {
  if (numbers.each != nullptr) return kernel->append_numbers(out, {numbers.each, count});
  if (!numbers.shared) return append_repeated(out, "null,", count);
  if (*numbers.shared >= 0 && *numbers.shared < 10) {  // Masks and type ids.
    const std::array element = {static_cast<char>('0' + *numbers.shared), ','};
    return append_repeated(out, {element.data(), element.size()}, count);
  }
  const std::size_t before = out.size();
  if (*numbers.shared < 0) out.push_back('-');
  const auto magnitude = static_cast<std::uint32_t>(std::abs(*numbers.shared));
  append_numbers(out, {&magnitude, 1});
  if (count > 1) repeat_last(out, out.size() - before, count);
}

void append_run_as_json(Output& out, const Column& column, const tokenizers::EncodedBatch& batch,
                        const tokenizers::Run& run) {
  if (column.of_run != nullptr) {
    return append_run_numbers(out, column.of_run(batch, run), run.size, batch.kernel());
  }
  if (column.type == Column::Type::kOffsets) {
    const RunOffsets offsets = columns::offsets(batch, run);
    if (offsets.rest == nullptr) return append_repeated(out, "[0,0],", run.size);
    append_offsets(out, {&offsets.first, 1});
    return batch.kernel()->append_offsets(out, {offsets.rest, run.size - 1});
  }
  for (std::size_t index = 0; index < run.size; ++index) {
    append_json_string(out, columns::token(batch, run, index));
    out.push_back(',');
  }
}

void append_run_as_integers(Output& out, const Column& column,
                            const tokenizers::EncodedBatch& batch, const tokenizers::Run& run,
                            std::size_t integer_bytes) {
  if (column.type == Column::Type::kOffsets) {
    const RunOffsets offsets = columns::offsets(batch, run);
    if (offsets.rest == nullptr) return append_filled(out, 0, run.size * sizeof(Offset));
    append(out, bytes_of(&offsets.first, 1));
    return append(out, bytes_of(offsets.rest, run.size - 1));
  }
  const RunNumbers numbers = column.of_run(batch, run);
  if (numbers.each != nullptr) return append(out, bytes_of(numbers.each, run.size));
  const auto number = static_cast<std::uint32_t>(numbers.shared.value_or(-1));
  if (integer_bytes == 1) return append_filled(out, static_cast<std::uint8_t>(number), run.size);
  append_repeated(out, bytes_of(&number, 1), run.size);
}

}  // namespace tokserve::core
