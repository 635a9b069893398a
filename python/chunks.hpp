#pragma once

#include <nanobind/nanobind.h>

#include "python/engine.hpp"

namespace tokserve::python {

// `_native.pyi` says what it takes and gives. Throws InputError.
[[nodiscard]] nb::object chunk(const Engine& engine, nb::handle text, const nb::dict& options,
                               const nb::dict& chunking);

}  // namespace tokserve::python
