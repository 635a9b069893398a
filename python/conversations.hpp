#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "chat/values/prompt.hpp"
#include "core/encode_task.hpp"
#include "python/engine.hpp"
#include "python/template_values.hpp"

namespace tokserve::python {

// Rendered conversations, end to end. Once Python has them, nothing changes them.
class Prompts {
 public:
  explicit Prompts(bool is_batch) noexcept : is_batch_(is_batch) {}

  void add(const chat::Prompt& prompt);

  // Makes them the input of a request, which they must outlive. Returns their bytes.
  std::size_t fill(core::EncodeRequest& request) const;
  [[nodiscard]] nb::list texts() const;

 private:
  [[nodiscard]] std::string_view text(std::size_t index) const noexcept;

  bool is_batch_;
  Buffer<char> text_;
  Buffer<tokenizers::Author> authors_;
  std::vector<std::size_t> ends_;
  // They all have labels or none has, by the same rule, since one template renders them.
  std::vector<tokenizers::LabelledText::Range> labelled_;
  std::optional<bool> takes_any_overlap_;
};

// What all the conversations of a call have in common. Throws InputError.
[[nodiscard]] chat::Conversation read_shared_fields(TemplateValues& values, nb::handle tools,
                                                    nb::handle documents, nb::handle variables,
                                                    nb::handle add_generation_prompt,
                                                    nb::handle continue_final_message);

// `_native.pyi` says what it takes. Throws InputError.
[[nodiscard]] Prompts render(const Engine& engine, nb::handle conversations, bool is_batch,
                             nb::handle tools, nb::handle documents, nb::handle variables,
                             nb::handle add_generation_prompt, nb::handle continue_final_message,
                             bool labels);
// Likewise. None if the model has no rule for messages.
[[nodiscard]] nb::object count_by_rule(const Engine& engine, nb::handle conversations,
                                       bool is_batch, nb::handle tools, nb::handle documents,
                                       nb::handle variables, nb::handle add_generation_prompt,
                                       nb::handle continue_final_message);

}  // namespace tokserve::python
