#include "python/arguments.hpp"

#include <cstdint>
#include <variant>

#include "base/errors.hpp"
#include "core/option_table.hpp"
#include "python/strings.hpp"

namespace tokserve::python {
namespace {

std::string description_of(nb::handle value) {
  int overflow = 0;
  const bool is_integer = PyLong_Check(value.ptr()) != 0;
  if (is_integer) PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow != 0) return "a number of more than 64 bits";
  if (is_integer || PyFloat_Check(value.ptr()) != 0) return nb::repr(value).c_str();
  return Py_TYPE(value.ptr())->tp_name;
}

core::OptionValue option_value_of(nb::handle given, const std::string& name) {
  const nb::object value = is_string(given) ? nb::borrow(given) : without_arrays(given);
  if (PyBool_Check(value.ptr()) != 0) return value.ptr() == Py_True;
  if (is_string(value)) return read_string(value, name);
  if (const std::optional<std::size_t> number = as_whole_number(value)) return *number;
  return core::OtherValue{description_of(value)};
}

}  // namespace

nb::object as_tuple(nb::handle items) { return checked(PySequence_Tuple(items.ptr())); }

nb::object without_arrays(nb::handle value) {
  const bool is_array = !is_list_or_tuple(value) && PyLong_Check(value.ptr()) == 0 &&
                        PyType_Check(value.ptr()) == 0 && nb::hasattr(value, "tolist");
  return is_array ? value.attr("tolist")() : nb::borrow(value);
}

std::optional<std::size_t> as_whole_number(nb::handle value) {
  const nb::object plain = without_arrays(value);
  if (PyLong_Check(plain.ptr()) == 0 || PyBool_Check(plain.ptr()) != 0) return std::nullopt;
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(plain.ptr(), &overflow);
  if (overflow > 0) return SIZE_MAX;
  return number < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(number));
}

std::size_t read_whole_number(nb::handle value, const std::string& name) {
  if (const std::optional<std::size_t> number = as_whole_number(value)) return *number;
  refuse_value(name, "a whole number of 0 or more", value);
}

bool read_boolean(nb::handle value, const std::string& name) {
  const nb::object plain = without_arrays(value);
  if (PyBool_Check(plain.ptr()) == 0 && !plain.is_none())
    refuse_value(name, "True or False", value);
  return plain.ptr() == Py_True;
}

core::RequestOptions read_options(const nb::dict& given, core::RequestOptions defaults) {
  for (const auto [key, value] : given) {
    if (value.is_none()) continue;
    const std::string name = read_string(key, "the name of an option");
    core::option_named(name).set(defaults, option_value_of(value, name));
  }
  return defaults;
}

core::ChunkOptions read_chunk_options(const nb::dict& given) {
  core::ChunkOptions options;
  for (const auto& option : core::chunk_option_table()) {
    const std::string name(option.name);
    const nb::object value = given.attr("get")(make_string(name));
    if (!value.is_none()) option.set(options, option_value_of(value, name));
  }
  return options;
}

nb::dict options_by_name(const core::RequestOptions& options) {
  nb::dict named;
  for (const core::Option& option : core::option_table()) {
    const std::optional<core::OptionValue> value = option.get(options);
    if (!value) continue;
    const nb::object name = make_string(option.name);
    if (const auto* text = std::get_if<std::string>(&*value)) named[name] = make_string(*text);
    if (const auto* number = std::get_if<std::size_t>(&*value)) named[name] = *number;
    if (const auto* is_on = std::get_if<bool>(&*value)) named[name] = *is_on;
  }
  return named;
}

std::string indexed(std::string_view name, std::size_t index) {
  return std::string(name) + '[' + std::to_string(index) + ']';
}

void refuse_value(const std::string& name, std::string_view expected, nb::handle value) {
  throw InputError(name + " must be " + std::string(expected) + ", not " + description_of(value),
                   name);
}

}  // namespace tokserve::python
