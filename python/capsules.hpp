#pragma once

#include <nanobind/nanobind.h>

#include "core/arrow/abi.hpp"

// A stream of record batches, as Python's libraries hand it to each other.
namespace tokserve::python {

// Throws InputError if it has been taken before.
[[nodiscard]] core::Owned<ArrowArrayStream> take_stream(const nanobind::capsule& capsule);
[[nodiscard]] nanobind::capsule capsule_of(core::Owned<ArrowArrayStream> stream);

}  // namespace tokserve::python
