#pragma once

#include <nanobind/nanobind.h>

#include "python/engine.hpp"

namespace tokserve::python {

// `_native.pyi` says what it takes and gives. Throws InputError.
[[nodiscard]] nb::capsule encode_arrow(const Engine& engine, const nb::capsule& stream,
                                       const nb::dict& options, bool return_errors,
                                       nb::handle append_eos, nb::handle eos_token,
                                       nb::handle tools, nb::handle documents, nb::handle variables,
                                       nb::handle add_generation_prompt,
                                       nb::handle continue_final_message);

}  // namespace tokserve::python
