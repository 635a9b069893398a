#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunking/icu_breaks.hpp"

namespace tokserve::core {

// Finds the ends of sentences as ICU does, with the exceptions that docs/chunking.md lists. A
// sentence keeps the spaces and blank lines that follow it.
class SentenceBreaks {
 public:
  // As IcuBreaks::find(). `to` must not lie inside a run of whitespace.
  void find(std::string_view window, std::size_t origin, std::size_t from, std::size_t to,
            std::vector<std::uint32_t>& breaks);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept { return respelled_.capacity(); }

 private:
  IcuBreaks icu_{IcuBreaks::Unit::kSentence};
  std::string respelled_;  // The window, as ICU is shown it.
};

// Whether a full stop, spaces and a lower-case letter meet at `position`, inside the text. To
// ICU no sentence ends there, but in a text without capitals they all do.
[[nodiscard]] bool starts_lower_case_sentence(std::string_view text, std::size_t position);

}  // namespace tokserve::core
