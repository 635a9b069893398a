#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::tokenizers {

// SentencePiece's precompiled character map: a double-array trie, then the replacements.
class Charsmap {
 public:
  // Throws LoadError.
  explicit Charsmap(std::string_view blob);

  // The replacement for the shortest key that `text` starts with.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const noexcept;

 private:
  std::vector<std::uint32_t> units_;
  std::string replacements_;  // Each ends in a NUL.
};

}  // namespace tokserve::tokenizers
