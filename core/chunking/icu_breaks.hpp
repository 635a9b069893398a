#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

struct UBreakIterator;

namespace tokserve::core {

// One of ICU's break iterators, opened on first use. One thread may use it at a time.
class IcuBreaks {
 public:
  enum class Unit : std::uint8_t { kSentence, kWord, kGrapheme };

  explicit IcuBreaks(Unit unit) noexcept : unit_(unit) {}

  // Appends the ends of the window's units that lie in (from, to]. The window stands at `origin`
  // in a text, and all positions are the text's. Some of ICU's rules take quadratic time, so a
  // window should be short.
  void find(std::string_view window, std::size_t origin, std::size_t from, std::size_t to,
            std::vector<std::uint32_t>& breaks);

 private:
  struct Closer {
    void operator()(UBreakIterator* iterator) const noexcept;
  };

  Unit unit_;
  std::unique_ptr<UBreakIterator, Closer> iterator_;
};

// Throws if the UErrorCode is a failure, which takes a lack of memory or a broken installation.
void check_icu(int status);

}  // namespace tokserve::core
