#include "python/lists.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "python/strings.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {
namespace {

// Making and freeing an int takes longer than encoding its token does, so each is made once and
// kept. They are touched only under the interpreter lock.
class KeptInts {
 public:
  // Threads that shared ints would pull their reference counts from core to core. So they take
  // turns at a few sets, each of which grows to 10 MB at most.
  [[nodiscard]] static KeptInts& of_this_thread() noexcept {
    static std::array<KeptInts, 4> sets;
    static std::size_t threads = 0;
    thread_local KeptInts* const own = &sets[threads++ % sets.size()];
    return *own;
  }

  // A new reference.
  [[nodiscard]] PyObject* get(std::uint32_t number) {
    PyObject* const kept = number < ints_.size() ? ints_[number] : nullptr;
    return kept != nullptr ? Py_NewRef(kept) : make(number);
  }

  // The ints lie far apart, so all of a block's are asked for before the first is touched.
  void put_each(const std::uint32_t* numbers, std::size_t count, PyObject** out) {
    constexpr std::size_t kBlock = 32;
    for (std::size_t begin = 0; begin < count; begin += kBlock) {
      const std::size_t end = std::min(begin + kBlock, count);
      for (std::size_t i = begin; i < end; ++i)
        __builtin_prefetch(ints_[numbers[i] % ints_.size()]);
      for (std::size_t i = begin; i < end; ++i) out[i] = get(numbers[i]);
    }
  }

 private:
  [[gnu::noinline]] PyObject* make(std::uint32_t number) {
    PyObject* const made = checked(PyLong_FromUnsignedLong(number)).release().ptr();
    if (number < ints_.size()) ints_[number] = Py_NewRef(made);
    return made;
  }

  std::array<PyObject*, std::size_t{1} << 18U> ints_;  // Static, and so null at first.
};

nb::object make_list(std::size_t size) {
  return checked(PyList_New(static_cast<Py_ssize_t>(size)));
}

// Its places are null until they are filled, which a list's destructor allows.
PyObject** places_of(nb::handle list) noexcept { return PySequence_Fast_ITEMS(list.ptr()); }

void put_numbers(core::RunNumbers numbers, std::size_t count, PyObject** out) {
  KeptInts& ints = KeptInts::of_this_thread();
  if (numbers.each != nullptr) return ints.put_each(numbers.each, count, out);
  PyObject* const shared = !numbers.shared ? Py_NewRef(Py_None)
                           : *numbers.shared >= 0
                               ? ints.get(numbers[0])
                               : checked(PyLong_FromLongLong(*numbers.shared)).release().ptr();
  Py_SET_REFCNT(shared, Py_REFCNT(shared) + static_cast<Py_ssize_t>(count - 1));
  std::fill_n(out, count, shared);
}

void put_offsets(core::RunOffsets offsets, std::size_t count, PyObject** out) {
  KeptInts& ints = KeptInts::of_this_thread();
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = checked(PyTuple_New(2)).release().ptr();
    PyTuple_SET_ITEM(out[i], 0, ints.get(offsets[i].start));
    PyTuple_SET_ITEM(out[i], 1, ints.get(offsets[i].end));
    PyObject_GC_UnTrack(out[i]);  // As the collector would, on finding only ints in it.
  }
}

}  // namespace

nb::object list_of_row(const tokenizers::EncodedBatch& batch,
                       const tokenizers::EncodedBatch::Row& row, const core::Column& column) {
  nb::object list = make_list(batch.length(row));
  PyObject** out = places_of(list);
  batch.for_each_run(row, [&](const tokenizers::Run& run) {
    if (column.of_run != nullptr) {
      put_numbers(column.of_run(batch, run), run.size, out);
    } else if (column.type == core::Column::Type::kOffsets) {
      put_offsets(core::columns::offsets(batch, run), run.size, out);
    } else {
      for (std::size_t i = 0; i < run.size; ++i) {
        out[i] = make_string(core::columns::token(batch, run, i)).release().ptr();
      }
    }
    out += run.size;
  });
  return list;
}

nb::object list_of_column(const tokenizers::EncodedBatch& batch, const core::Column& column) {
  nb::list list;
  SignalChecks checks;
  for (std::size_t index = 0; index < batch.rows().size(); ++index) {
    const tokenizers::EncodedBatch::Row& row = batch.rows()[index];
    if (column.per == core::Column::Per::kText && !core::starts_sample(batch, index)) continue;
    if (column.per == core::Column::Per::kToken) {
      list.append(list_of_row(batch, row, column));
    } else if (column.type == core::Column::Type::kBoolean) {
      list.append(column.of_row(batch, row) != 0);
    } else {
      list.append(column.of_row(batch, row));
    }
    checks.after(1 + batch.length(row));
  }
  return list;
}

nb::object list_of_ids(std::span<const tokenizers::TokenId> ids) {
  nb::object list = make_list(ids.size());
  KeptInts::of_this_thread().put_each(ids.data(), ids.size(), places_of(list));
  return list;
}

}  // namespace tokserve::python
