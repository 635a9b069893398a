#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "base/output.hpp"
#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::core {

// Takes the long strings out of a JSON document, and decodes them where they stand. Most of a large
// body is such strings, and simdjson would copy them all, with a branch at each line break.
class LongStrings {
 public:
  static constexpr std::size_t kPadding = 64;
  // Every string of this size is taken out, so one that has it afterwards is a stand-in.
  static constexpr std::size_t kLongBytes = 64;

  // Returns the document with a stand-in for each long string, which is valid only if `json` was.
  // kPadding bytes after `json` must be readable, and so they are after the result.
  // `json` must be valid UTF-8. Throws InputError for a string that is not valid JSON.
  [[nodiscard]] std::string_view take_from(std::span<char> json, tokenizers::Kernel kernel);
  void clear() noexcept { strings_.clear(); }

  // What a string of the returned document stands for.
  [[nodiscard]] std::string_view resolve(std::string_view parsed) const noexcept {
    return parsed.size() != kLongBytes || strings_.empty() ? parsed : string_of(parsed);
  }

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return outline_.allocated_bytes() + strings_.capacity() * sizeof(std::string_view);
  }

 private:
  void append_stand_in();
  [[nodiscard]] std::string_view string_of(std::string_view stand_in) const noexcept;

  Output outline_;
  std::vector<std::string_view> strings_;
};

}  // namespace tokserve::core
