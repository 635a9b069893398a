#include "python/arrays.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>

#include "base/process.hpp"
#include "base/sizes.hpp"
#include "python/strings.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {
namespace {

// At -O2, GCC 12 vectorizes only a loop of a fixed length.
template <typename Number, typename NumberAt>
Number* write_numbers(std::size_t count, const NumberAt& number_at, Number* out) noexcept {
  constexpr std::size_t kBlock = 8;
  std::size_t done = 0;
  for (; done + kBlock <= count; done += kBlock) {
    std::array<Number, kBlock> block{};
    for (std::size_t i = 0; i < kBlock; ++i) block[i] = number_at(done + i);
    std::ranges::copy(block, out + done);
  }
  for (; done < count; ++done) out[done] = number_at(done);
  return out + count;
}

template <typename Number>
Number* write_run(const tokenizers::EncodedBatch& batch, const tokenizers::Run& run,
                  const core::Column& column, Number* out) noexcept {
  if (column.type == core::Column::Type::kOffsets) {
    const core::RunOffsets offsets = core::columns::offsets(batch, run);
    for (std::size_t i = 0; i < run.size; ++i) {
      *out++ = offsets[i].start;
      *out++ = offsets[i].end;
    }
    return out;
  }
  const core::RunNumbers numbers = column.of_run(batch, run);
  if (const std::uint32_t* each = numbers.each) {
    return write_numbers(run.size, [each](std::size_t i) { return each[i]; }, out);
  }
  const auto shared = static_cast<Number>(numbers.shared.value_or(-1));
  return write_numbers(run.size, [shared](std::size_t /*i*/) { return shared; }, out);
}

template <typename Number>
nb::object array_of_shape(Buffer<Number> numbers, std::initializer_list<std::size_t> shape) {
  auto owned = std::make_unique<Buffer<Number>>(std::move(numbers));
  const nb::capsule owner(
      owned.get(), [](void* buffer) noexcept { delete static_cast<Buffer<Number>*>(buffer); });
  Number* const data = owned.release()->data();
  return nb::cast(nb::ndarray<nb::numpy, Number>(data, shape, owner));
}

nb::object array_of_rows(nb::handle flat, const tokenizers::EncodedBatch& batch) {
  nb::object rows = nb::module_::import_("numpy").attr("empty")(batch.rows().size(), "O");
  SignalChecks checks;
  Py_ssize_t index = 0;
  Py_ssize_t begin = 0;
  for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
    const Py_ssize_t end = begin + static_cast<Py_ssize_t>(batch.length(row));
    const nb::object view =
        checked(PySequence_GetSlice(flat.ptr(), std::exchange(begin, end), end));
    if (PySequence_SetItem(rows.ptr(), index++, view.ptr()) != 0) throw nb::python_error();
    checks.after(1);
  }
  return rows;
}

}  // namespace

template <typename Number>
Buffer<Number> numbers_of_column(const tokenizers::EncodedBatch& batch, const core::Column& column,
                                 core::TaskContext& context) {
  const bool is_per_token = column.per == core::Column::Per::kToken;
  const std::size_t width = column.type == core::Column::Type::kOffsets ? 2 : 1;
  Buffer<Number> numbers;
  Number* out = numbers.room(is_per_token ? width * batch.total_length() : batch.rows().size());
  if (numbers.allocated_bytes() >= 4 * kMiB) prefer_huge_pages(out);

  const Number* checked_to = out;
  for (std::size_t index = 0; index < batch.rows().size(); ++index) {
    const tokenizers::EncodedBatch::Row& row = batch.rows()[index];
    if (is_per_token) {
      batch.for_each_run(
          row, [&](const tokenizers::Run& run) { out = write_run(batch, run, column, out); });
    } else if (column.per == core::Column::Per::kRow || core::starts_sample(batch, index)) {
      *out++ = static_cast<Number>(column.of_row(batch, row));
    }
    if (static_cast<std::size_t>(out - checked_to) < kMiB) continue;
    checked_to = out;
    context.checkpoint();
  }
  numbers.set_end(out);
  return numbers;
}

template <typename Number>
nb::object flat_array(Buffer<Number> numbers) {
  const std::size_t size = numbers.size();
  return array_of_shape(std::move(numbers), {size});
}

nb::object array_of_column(Buffer<std::int64_t> numbers, const tokenizers::EncodedBatch& batch,
                           const core::Column& column) {
  if (column.per != core::Column::Per::kToken) return flat_array(std::move(numbers));
  const bool has_pairs = column.type == core::Column::Type::kOffsets;
  const std::size_t rows = batch.rows().size();
  const std::size_t length = rows == 0 ? 0 : batch.length(batch.rows()[0]);
  const auto has_that_length = [&](const auto& row) { return batch.length(row) == length; };
  if (std::ranges::all_of(batch.rows(), has_that_length)) {
    return has_pairs ? array_of_shape(std::move(numbers), {rows, length, 2})
                     : array_of_shape(std::move(numbers), {rows, length});
  }
  return array_of_rows(has_pairs ? array_of_shape(std::move(numbers), {batch.total_length(), 2})
                                 : flat_array(std::move(numbers)),
                       batch);
}

template Buffer<std::int64_t> numbers_of_column(const tokenizers::EncodedBatch&,
                                                const core::Column&, core::TaskContext&);
template Buffer<std::uint32_t> numbers_of_column(const tokenizers::EncodedBatch&,
                                                 const core::Column&, core::TaskContext&);
template nb::object flat_array(Buffer<std::int64_t>);
template nb::object flat_array(Buffer<std::uint32_t>);

}  // namespace tokserve::python
