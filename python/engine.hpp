#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/calls/call_states.hpp"
#include "core/model.hpp"

namespace tokserve::python {

namespace nb = nanobind;

// What Python knows as a Model. Copies share it all. `_native.pyi` says what each function does.
struct Engine {
  std::shared_ptr<core::Model> model;
  std::shared_ptr<core::CallStates> states;
  std::size_t threads = 0;  // The most that a call may use, or 0.

  [[nodiscard]] const tokenizers::Tokenizer& tokenizer() const noexcept {
    return model->tokenizer();
  }
};

[[nodiscard]] Engine load(nb::handle source, nb::handle sha256, nb::handle chat_template,
                          nb::handle cache_dir, bool compiled_cache, const nb::dict& rank_file,
                          std::size_t threads);
[[nodiscard]] Engine from_files(const nb::dict& files, nb::handle chat_template,
                                const nb::dict& rank_file, std::size_t threads);
[[nodiscard]] Engine from_pipeline(const nb::bytes& tokenizer_json,
                                   std::optional<std::vector<double>> scores, std::size_t threads);
[[nodiscard]] Engine with_chat_template(const Engine& base, nb::handle source,
                                        const nb::dict& tokens);
[[nodiscard]] Engine with_post_processor(const Engine& base, const nb::bytes& json);
[[nodiscard]] Engine with_own_caches(const Engine& base, std::size_t threads);
void release_memory(const Engine& engine);
[[nodiscard]] nb::dict read_files(nb::handle source, nb::handle sha256, nb::handle cache_dir,
                                  const nb::dict& rank_file);

}  // namespace tokserve::python
