#pragma once

#include <nanobind/nanobind.h>

#include "python/engine.hpp"

// What is known of a model and its vocabulary. `_native.pyi` says what each function gives.
namespace tokserve::python {

[[nodiscard]] nb::dict describe(const Engine& engine);
[[nodiscard]] nb::dict vocabulary(const Engine& engine);
[[nodiscard]] nb::dict added_vocabulary(const Engine& engine);
[[nodiscard]] nb::object token_to_id(const Engine& engine, nb::handle token);
[[nodiscard]] nb::object id_to_token(const Engine& engine, nb::handle id);

}  // namespace tokserve::python
