#pragma once

#include <nanobind/nanobind.h>

#include "python/engine.hpp"

namespace tokserve::python {

// `_native.pyi` says what it takes and gives. Throws InputError.
[[nodiscard]] nb::object chunk(const Engine& engine, nb::handle text, const nb::dict& options,
                               nb::handle max_tokens, nb::handle overlap_tokens, nb::handle prefix,
                               nb::handle max_chunks, bool return_input_ids);

}  // namespace tokserve::python
