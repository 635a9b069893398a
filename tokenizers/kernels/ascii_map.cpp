#include "tokenizers/kernels/ascii_map.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {

void AsciiMap::set(char from, char to) {
  flips_[utf8::byte(from)] = utf8::byte(from) ^ utf8::byte(to);
  const std::uint8_t row = utf8::byte(from) & 0xF0U;
  if (from != to && std::ranges::count(changed_rows_, row) == 0) changed_rows_.push_back(row);
}

void AsciiMap::copy(std::string_view text, char* out) const noexcept {
  if (changed_rows_.empty()) {
    text.copy(out, text.size());
  } else {
    kernel_->map_ascii(*this, text, out);
  }
}

}  // namespace tokserve::tokenizers
