#include "python/template_values.hpp"

#include <span>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "python/arguments.hpp"
#include "python/strings.hpp"

namespace tokserve::python {

chat::Value TemplateValues::read(nb::handle value, const std::string& name) {
  name_ = name;
  path_.clear();
  return read_value(value);
}

chat::Value TemplateValues::read_value(nb::handle value) {
  checks_.after(1);
  PyObject* const object = value.ptr();
  if (is_string(value)) return read_text(value);
  if (PyDict_Check(object) != 0) return read_entries(value);
  if (is_list_or_tuple(value)) return read_items(value);
  if (value.is_none()) return chat::Value::none();
  if (PyBool_Check(object) != 0) return chat::Value::boolean(object == Py_True);
  if (PyLong_Check(object) != 0) return read_integer(value);
  if (PyFloat_Check(object) != 0) return chat::Value::real(PyFloat_AS_DOUBLE(object));
  if (nb::isinstance(value, nb::module_::import_("collections.abc").attr("Mapping"))) {
    return read_entries(value);
  }
  const nb::object plain = without_arrays(value);
  if (nb::hasattr(plain, "tolist") || plain.is(value)) {
    refuse_value(place(), "a dict, a list, a string, a number, a bool or None", value);
  }
  return read_value(plain);
}

chat::Value TemplateValues::read_text(nb::handle value) {
  const CodePoints codes(value);
  if (codes.size() >= kGiB) throw InputError(place() + " must be shorter than 1 GiB", name_);
  char* const begin = arena_.allocate<char>(codes.most_utf8_bytes()).data();
  const char* const end = codes.write_utf8(0, codes.size(), begin);
  if (end == nullptr) codes.refuse_surrogate(place());
  const auto size = static_cast<std::size_t>(end - begin);
  bytes_ += size;
  checks_.after(size / 64);
  return chat::Value::string({begin, size});
}

chat::Value TemplateValues::read_integer(nb::handle value) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (overflow == 0) return chat::Value::integer(number);
  return chat::Value::big_integer(read_text(checked(PyNumber_ToBase(value.ptr(), 10))).text());
}

chat::Value TemplateValues::read_items(nb::handle value) {
  const nb::object tuple = as_tuple(value);
  const std::span<chat::Value> items = arena_.allocate<chat::Value>(items_of(tuple).size());
  descend();
  for (std::size_t i = 0; i < items.size(); ++i) {
    path_.back().index = i;
    items[i] = read_value(items_of(tuple)[i]);
  }
  path_.pop_back();
  using Kind = chat::Value::Kind;
  return chat::Value::list(items, PyTuple_Check(value.ptr()) != 0 ? Kind::kTuple : Kind::kList);
}

chat::Value TemplateValues::read_entries(nb::handle value) {
  const nb::object pairs = as_tuple(checked(PyMapping_Items(value.ptr())));
  const std::span<chat::DictEntry> entries =
      arena_.allocate<chat::DictEntry>(items_of(pairs).size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const nb::object pair = as_tuple(items_of(pairs)[i]);
    if (items_of(pair).size() != 2) refuse_value(place(), "a dict", value);
    const nb::handle key = items_of(pair)[0];
    if (!is_string(key)) refuse_value("a key of " + place(), "a string", key);
    entries[i].key = read_text(key);
    descend();
    path_.back().key = &entries[i].key;
    entries[i].value = read_value(items_of(pair)[1]);
    path_.pop_back();
  }
  return chat::dict_in_place(entries);
}

void TemplateValues::descend() {
  if (path_.size() == chat::Value::kMaxDepth) {
    throw InputError(name_ + " holds itself, or nests deeper than " +
                         std::to_string(chat::Value::kMaxDepth) + " levels",
                     name_);
  }
  path_.push_back({0, nullptr});
}

std::string TemplateValues::place() const {
  constexpr std::size_t kLongestQuotedKey = 40;  // A longer one is probably a user's text.
  std::string name = name_;
  for (const auto& [index, key] : path_) {
    if (key == nullptr) {
      name = indexed(name, index);
    } else {
      name.append(".").append(key->text().size() <= kLongestQuotedKey ? key->text() : "...");
    }
  }
  return name;
}

}  // namespace tokserve::python
