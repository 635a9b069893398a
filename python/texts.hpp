#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "core/task_context.hpp"
#include "python/strings.hpp"
#include "tokenizers/batch/batch_encoder.hpp"

namespace tokserve::python {

// The same with tuples for its lists, as deep as a batch of pairs of words goes.
[[nodiscard]] nb::object snapshot(nb::handle texts);

// The `text` and `text_pair` of a call, in the shapes that transformers takes. It keeps their
// strings alive, whatever other threads do to the caller's lists.
class Texts {
 public:
  Texts(nb::handle text, nb::handle pair) : text_(snapshot(text)), pair_(snapshot(pair)) {}

  // Fills the input, whose `pre_split` says how to read them. Throws InputError.
  void read(tokenizers::BatchInput& input);
  // Completes the texts that are not ASCII. It needs no interpreter lock. Throws InputError.
  void convert(core::TaskContext& context);

  // These are known after read().
  [[nodiscard]] bool is_batch() const noexcept { return is_batch_; }
  [[nodiscard]] std::size_t bytes_of_work() const noexcept { return bytes_of_work_; }

 private:
  // Where a value stands. It is spelled out only for an error.
  struct Place {
    const char* field;
    std::optional<std::size_t> row = {};
    std::optional<std::size_t> word = {};

    [[nodiscard]] std::string name() const;
  };
  struct WideText {
    CodePoints codes;
    std::size_t index;  // Among the input's texts.
    Place place;
  };
  using Sequence = tokenizers::BatchInput::Sequence;

  [[nodiscard]] bool is_sequence(nb::handle value) const noexcept;
  void read_single();
  void read_batch();
  [[nodiscard]] tokenizers::BatchInput::Sample read_pair(nb::handle row, const Place& place);
  [[nodiscard]] Sequence read_sequence(nb::handle value, const Place& place);
  void read_text(nb::handle value, const Place& place);

  nb::object text_;
  nb::object pair_;
  tokenizers::BatchInput* input_ = nullptr;
  bool is_batch_ = false;
  std::size_t bytes_of_work_ = 0;
  std::vector<WideText> wide_;
  Buffer<char> utf8_;
};

}  // namespace tokserve::python
