#include "python/encode_shortcut.hpp"

#include <structmember.h>

#include <array>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>

#include "python/arguments.hpp"
#include "python/encoder.hpp"
#include "python/strings.hpp"

// It is a type of Python's own API, since nanobind can forward keywords only through a new dict.
namespace tokserve::python {
namespace {

// There is one, which lasts as long as the module's classes do.
struct Shortcut {
  PyObject head;
  vectorcallfunc call;
  PyObject* attributes;  // For functools.update_wrapper().
  PyObject* method;
  PyObject* plain_name;
  PyObject* keyword;
};

// Whether the call adds special tokens, if it says no more than that. `given` begins with `self`.
std::optional<bool> plain_choice(const Shortcut& shortcut, PyObject* const* given,
                                 std::size_t positional, PyObject* keywords) noexcept {
  if (positional != 2 || !is_string(given[1])) return std::nullopt;
  if (keywords == nullptr) return true;
  const std::span<PyObject* const> names = items_of(keywords);
  if (names.size() != 1 || names[0] != shortcut.keyword || PyBool_Check(given[2]) == 0) {
    return std::nullopt;
  }
  return given[2] == Py_True;
}

PyObject* call_shortcut(PyObject* self, PyObject* const* given, std::size_t count,
                        PyObject* keywords) noexcept {
  const auto& shortcut = *reinterpret_cast<Shortcut*>(self);
  const auto positional = static_cast<std::size_t>(PyVectorcall_NARGS(count));
  try {
    if (const std::optional<bool> adds = plain_choice(shortcut, given, positional, keywords)) {
      const nb::object plain = checked(PyObject_GetAttr(given[0], shortcut.plain_name));
      const nb::object encoder = checked(PySequence_GetItem(plain.ptr(), *adds ? 0 : 1));
      return nb::cast<const Encoder&>(encoder).ids(given[1], Py_None).release().ptr();
    }
  } catch (nb::python_error& error) {
    error.restore();
    return nullptr;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the method raises it again.
  }
  return PyObject_Vectorcall(shortcut.method, given, count, keywords);
}

PyObject* bind_shortcut(PyObject* self, PyObject* instance, PyObject* /*type*/) noexcept {
  return instance == nullptr || instance == Py_None ? Py_NewRef(self)
                                                    : PyMethod_New(self, instance);
}

nb::object make_shortcut_type() {
  static auto members = std::to_array<PyMemberDef>(
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(Shortcut, call), READONLY, nullptr},
       {"__dictoffset__", T_PYSSIZET, offsetof(Shortcut, attributes), READONLY, nullptr},
       {"__dict__", T_OBJECT, offsetof(Shortcut, attributes), READONLY, nullptr},
       {}});
  auto slots =
      std::to_array<PyType_Slot>({{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                                  {Py_tp_descr_get, reinterpret_cast<void*>(bind_shortcut)},
                                  {Py_tp_members, members.data()},
                                  {}});
  PyType_Spec spec{"tokserve._native.EncodeShortcut", sizeof(Shortcut), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return checked(PyType_FromSpec(&spec));
}

}  // namespace

nb::object encode_shortcut(nb::handle method) {
  const nb::object type = make_shortcut_type();
  const nb::object made =
      checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.ptr()), 0));
  auto& shortcut = *reinterpret_cast<Shortcut*>(made.ptr());
  shortcut.call = call_shortcut;
  shortcut.attributes = checked(PyDict_New()).release().ptr();
  shortcut.method = Py_NewRef(method.ptr());
  shortcut.plain_name = checked(PyUnicode_InternFromString("_plain")).release().ptr();
  shortcut.keyword = checked(PyUnicode_InternFromString("add_special_tokens")).release().ptr();
  return nb::module_::import_("functools").attr("update_wrapper")(made, method);
}

}  // namespace tokserve::python
