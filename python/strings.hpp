#pragma once

#include <nanobind/nanobind.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Between Python's str and UTF-8. Python's own conversion would leave a copy inside the str for as
// long as that lives, and needs the interpreter lock.
namespace tokserve::python {

namespace nb = nanobind;

// The code points of a str, which must outlive this. Any thread may read them, without the lock.
class CodePoints {
 public:
  explicit CodePoints(nb::handle string);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  // Its UTF-8, if it is ASCII and so needs no conversion.
  [[nodiscard]] std::optional<std::string_view> as_ascii() const noexcept {
    if (!is_ascii_) return std::nullopt;
    return std::string_view(static_cast<const char*>(units_), size_);
  }
  [[nodiscard]] std::size_t most_utf8_bytes() const noexcept {
    return size_ * (is_ascii_ ? 1 : std::min(unit_bytes_ + 1, std::size_t{4}));
  }

  // Writes [begin, end) and returns where that ends, or null if there is a surrogate.
  [[nodiscard]] char* write_utf8(std::size_t begin, std::size_t end, char* out) const noexcept;
  // Throws an InputError that says where the first surrogate of `name` is.
  [[noreturn]] void refuse_surrogate(const std::string& name) const;

 private:
  const void* units_;
  std::size_t size_;
  std::size_t unit_bytes_;
  bool is_ascii_;
};

// Throws an InputError, about `name`, unless it is a str without surrogates.
[[nodiscard]] std::string read_string(nb::handle value, const std::string& name);
[[nodiscard]] nb::object make_string(std::string_view utf8);
// For a message or a path, which may hold any bytes.
[[nodiscard]] nb::object make_string_of_bytes(std::string_view bytes);

// Takes over a new reference. For null, it throws the error that Python has set.
[[nodiscard]] inline nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

}  // namespace tokserve::python
