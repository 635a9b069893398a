#include "python/strings.hpp"

#include <array>
#include <cstdio>
#include <cstring>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "python/arguments.hpp"

namespace tokserve::python {
namespace {

constexpr bool is_surrogate(char32_t code) noexcept { return (code & ~0x7FFU) == 0xD800; }

template <typename Unit>
char* write_each(const Unit* units, std::size_t count, char* out) noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    const char32_t code = units[i];
    if (code < 0x80) {
      *out++ = static_cast<char>(code);
    } else if (code < 0x800) {
      *out++ = static_cast<char>(0xC0U | code >> 6U);
      *out++ = static_cast<char>(0x80U | (code & 0x3FU));
    } else if (code >= 0x10000) {
      out += utf8::encode(code, out);
    } else if (is_surrogate(code)) {
      return nullptr;
    } else {
      *out++ = static_cast<char>(0xE0U | code >> 12U);
      *out++ = static_cast<char>(0x80U | (code >> 6U & 0x3FU));
      *out++ = static_cast<char>(0x80U | (code & 0x3FU));
    }
  }
  return out;
}

// One curly quote widens a whole str, so most of a wide one is often ASCII. The loops over a block
// have a fixed length, for the compiler to vectorize.
template <typename Unit>
char* write_blocks(const Unit* units, std::size_t count, char* out) noexcept {
  constexpr std::size_t kBlock = 16;
  for (; count >= kBlock && out != nullptr; count -= kBlock, units += kBlock) {
    Unit seen = 0;
    for (std::size_t i = 0; i < kBlock; ++i) seen |= units[i];
    if (seen >= 0x80) {
      out = write_each(units, kBlock, out);
      continue;
    }
    std::array<char, kBlock> narrow{};
    for (std::size_t i = 0; i < kBlock; ++i) narrow[i] = static_cast<char>(units[i]);
    std::memcpy(out, narrow.data(), kBlock);
    out += kBlock;
  }
  return out == nullptr ? nullptr : write_each(units, count, out);
}

PyObject* ready(nb::handle string) {
#if PY_VERSION_HEX < 0x030C0000
  if (PyUnicode_READY(string.ptr()) != 0) throw nb::python_error();
#endif
  return string.ptr();
}

}  // namespace

CodePoints::CodePoints(nb::handle string)
    : units_(PyUnicode_DATA(ready(string))),
      size_(static_cast<std::size_t>(PyUnicode_GET_LENGTH(string.ptr()))),
      unit_bytes_(PyUnicode_KIND(string.ptr())),
      is_ascii_(PyUnicode_IS_ASCII(string.ptr()) != 0) {}

char* CodePoints::write_utf8(std::size_t begin, std::size_t end, char* out) const noexcept {
  const std::size_t count = end - begin;
  if (is_ascii_) return std::copy_n(static_cast<const char*>(units_) + begin, count, out);
  if (unit_bytes_ == 1)
    return write_blocks(static_cast<const Py_UCS1*>(units_) + begin, count, out);
  if (unit_bytes_ == 2)
    return write_blocks(static_cast<const Py_UCS2*>(units_) + begin, count, out);
  return write_blocks(static_cast<const Py_UCS4*>(units_) + begin, count, out);
}

void CodePoints::refuse_surrogate(const std::string& name) const {
  const auto code_at = [this](std::size_t index) -> unsigned {
    return unit_bytes_ == 2 ? static_cast<const Py_UCS2*>(units_)[index]
                            : static_cast<const Py_UCS4*>(units_)[index];
  };
  std::size_t index = 0;
  while (!is_surrogate(code_at(index))) ++index;
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", code_at(index));
  throw InputError(name + " has the lone surrogate " + code.data() + " at index " +
                       std::to_string(index) + "; surrogates are not text",
                   name);
}

std::string read_string(nb::handle value, const std::string& name) {
  if (!is_string(value)) refuse_value(name, "a string", value);
  const CodePoints codes(value);
  std::string text(codes.most_utf8_bytes(), '\0');
  const char* const end = codes.write_utf8(0, codes.size(), text.data());
  if (end == nullptr) codes.refuse_surrogate(name);
  text.resize(static_cast<std::size_t>(end - text.data()));
  return text;
}

nb::object make_string(std::string_view utf8) {
  return checked(PyUnicode_DecodeUTF8(utf8.data(), static_cast<Py_ssize_t>(utf8.size()), nullptr));
}

nb::object make_string_of_bytes(std::string_view bytes) {
  return checked(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()),
                                      "backslashreplace"));
}

}  // namespace tokserve::python
