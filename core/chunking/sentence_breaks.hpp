#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunking/icu_breaks.hpp"

namespace tokserve {

// Finds the ends of sentences as ICU does, except that none ends at a lone newline, after an
// abbreviation, or amid ASCII without a space. A sentence keeps the spaces and blank lines that
// follow it.
class SentenceBreaks {
 public:
  // As IcuBreaks::find(). `to` must not lie inside a run of whitespace.
  void find(std::string_view window, std::size_t origin, std::size_t from, std::size_t to,
            std::vector<std::uint32_t>& breaks);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return unwrapped_.capacity(); }

 private:
  IcuBreaks icu_{IcuBreaks::Unit::kSentence};
  std::string unwrapped_;  // The window, with a newline only where a paragraph ends.
};

}  // namespace tokserve
