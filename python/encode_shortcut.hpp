#pragma once

#include <nanobind/nanobind.h>

namespace tokserve::python {

// A decorator for Tokenizer.encode, since a frame of Python costs a fifth of what a sentence does.
// It answers encode(text) and encode(text, add_special_tokens=...) itself, from the tokenizer's
// `_plain` encoders. Every other call goes to the method, as does one that fails.
[[nodiscard]] nanobind::object encode_shortcut(nanobind::handle method);

}  // namespace tokserve::python
