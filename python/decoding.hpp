#pragma once

#include <nanobind/nanobind.h>

#include "python/engine.hpp"
#include "tokenizers/decode_stream.hpp"

// From ids and tokens to text. `_native.pyi` says what each function takes. They throw InputError.
namespace tokserve::python {

[[nodiscard]] nb::object decode(const Engine& engine, nb::handle ids,
                                nb::handle skip_special_tokens);
[[nodiscard]] nb::object decode_tokens(const Engine& engine, nb::handle tokens);
[[nodiscard]] nb::object ids_to_tokens(const Engine& engine, nb::handle ids);

// It keeps the interpreter lock, so threads that share one by mistake cannot corrupt it.
class DecodeStream {
 public:
  DecodeStream(Engine engine, nb::handle skip_special_tokens, nb::handle prompt_ids);

  [[nodiscard]] nb::object step(nb::handle ids);
  [[nodiscard]] nb::object flush();

 private:
  Engine engine_;
  tokenizers::DecodeStream stream_;
};

}  // namespace tokserve::python
