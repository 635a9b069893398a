#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/chunk_options.hpp"
#include "core/request_options.hpp"

// Reads Python's values. A function that takes a name throws an InputError about it.
namespace tokserve::python {

namespace nb = nanobind;

[[nodiscard]] inline bool is_string(nb::handle value) noexcept {
  return PyUnicode_Check(value.ptr()) != 0;
}
[[nodiscard]] inline bool is_list_or_tuple(nb::handle value) noexcept {
  return PyList_Check(value.ptr()) != 0 || PyTuple_Check(value.ptr()) != 0;
}
// Only for a tuple.
[[nodiscard]] inline std::span<PyObject* const> items_of(nb::handle tuple) noexcept {
  return {PySequence_Fast_ITEMS(tuple.ptr()), static_cast<std::size_t>(Py_SIZE(tuple.ptr()))};
}
// A list can change whenever Python code runs, as it may in any allocation. A tuple cannot.
[[nodiscard]] nb::object as_tuple(nb::handle items);
// The lists and numbers that an array or a tensor holds. Any other value stays as it is.
[[nodiscard]] nb::object without_arrays(nb::handle value);

// Nothing unless it is an integer of 0 or more, and no bool. One that is too large gives SIZE_MAX.
[[nodiscard]] std::optional<std::size_t> as_whole_number(nb::handle value);
[[nodiscard]] std::size_t read_whole_number(nb::handle value, const std::string& name);
[[nodiscard]] bool read_boolean(nb::handle value, const std::string& name);

// Lays the options that are not None over the defaults.
[[nodiscard]] core::RequestOptions read_options(const nb::dict& given,
                                                core::RequestOptions defaults);
[[nodiscard]] core::ChunkOptions read_chunk_options(const nb::dict& given);
[[nodiscard]] nb::dict options_by_name(const core::RequestOptions& options);

[[nodiscard]] std::string indexed(std::string_view name, std::size_t index);
// It never quotes a string, which may be a user's text.
[[noreturn]] void refuse_value(const std::string& name, std::string_view expected,
                               nb::handle value);

}  // namespace tokserve::python
