#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace tokserve::tokenizers {

// What a rank file does not hold itself. A known file needs none of it.
struct RankFileSettings {
  // The name of a known encoding, such as "o200k_harmony". It gives the pattern and the special
  // tokens, and tells apart the encodings that share a file.
  std::string encoding = {};
  std::string pattern = {};  // As tiktoken's pat_str. It beats that of the encoding.
  // With their ids. If there are any, they replace those of the encoding.
  std::map<std::string, std::uint32_t> special_tokens = {};

  [[nodiscard]] bool empty() const noexcept {
    return encoding.empty() && pattern.empty() && special_tokens.empty();
  }
  bool operator==(const RankFileSettings&) const = default;
};

}  // namespace tokserve::tokenizers
