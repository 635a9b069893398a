#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <string>
#include <vector>

#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {

namespace nb = nanobind;

// Copies Python's values into an arena, for a template. Each string gets bytes of its own, even
// where Python has one object for several, since its address tells who wrote it.
class TemplateValues {
 public:
  explicit TemplateValues(chat::Arena& arena) noexcept : arena_(arena) {}

  // Throws an InputError that says where under `name` the fault is.
  [[nodiscard]] chat::Value read(nb::handle value, const std::string& name);
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }  // Of all the strings so far.

 private:
  // From a list to an item, or from a dict to a value.
  struct Step {
    std::size_t index;
    const chat::Value* key;  // Null in a list.
  };

  [[nodiscard]] chat::Value read_value(nb::handle value);
  [[nodiscard]] chat::Value read_text(nb::handle value);
  [[nodiscard]] chat::Value read_integer(nb::handle value);
  [[nodiscard]] chat::Value read_items(nb::handle value);
  [[nodiscard]] chat::Value read_entries(nb::handle value);
  void descend();
  [[nodiscard]] std::string place() const;

  chat::Arena& arena_;
  std::string name_;
  std::vector<Step> path_;
  std::size_t bytes_ = 0;
  SignalChecks checks_;
};

}  // namespace tokserve::python
