#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "core/columns.hpp"
#include "core/encode_plan.hpp"
#include "core/request_options.hpp"
#include "python/engine.hpp"

namespace tokserve::python {

// A model with one set of options, which are read and checked once. It is immutable.
// `_native.pyi` says what each method gives. They throw InputError.
class Encoder {
 public:
  Encoder(Engine engine, const nb::dict& options, bool as_arrays);

  [[nodiscard]] nb::object encode(nb::handle text, nb::handle pair) const;
  [[nodiscard]] nb::object ids(nb::handle text, nb::handle pair) const;
  [[nodiscard]] nb::object flat_ids(nb::handle text, nb::handle pair) const;
  [[nodiscard]] nb::object count(nb::handle text, nb::handle pair) const;
  [[nodiscard]] nb::object columns(nb::handle text, nb::handle pair, nb::handle names) const;

 private:
  struct Key {
    const core::Column* column;
    nb::object name;
  };

  Engine engine_;
  core::RequestOptions options_;
  core::EncodePlan plan_;
  bool as_arrays_;
  std::vector<Key> keys_;
};

}  // namespace tokserve::python
