#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "tokenizers/text/author.hpp"
#include "tokenizers/text/labelled_text.hpp"

namespace tokserve::chat {

// What a render gives: a view of the text, and of who wrote each of its bytes.
struct Prompt {
  std::string_view text;
  std::span<const tokenizers::Author> authors;
  std::optional<tokenizers::LabelledText> labelled = {};  // Only from a render for labels.

  // Without labels.
  [[nodiscard]] Prompt first(std::size_t bytes) const noexcept {
    return {text.substr(0, bytes), authors.first(bytes)};
  }
};

}  // namespace tokserve::chat
