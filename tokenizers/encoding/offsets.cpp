#include "tokenizers/encoding/offsets.hpp"

#include <algorithm>

#include "tokenizers/unicode/byte_alphabet.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

bool is_space(char32_t code) {
  return code == byte_alphabet::kLetters[' '] || unicode::is_whitespace(code);
}

}  // namespace

Offset trim_offset(Offset offset, std::string_view token, bool starts_row,
                   std::span<const Layout::Trim> trims, std::optional<bool> add_prefix_space) {
  std::uint32_t leading = 0;
  for (std::size_t i = 0; i < token.size() && is_space(utf8::at(token, i).code); ++leading) {
    i += utf8::size_from_lead(token[i]);
  }
  std::uint32_t trailing = 0;
  for (std::size_t i = token.size(); i > 0 && is_space(utf8::before(token, i).code); ++trailing) {
    i -= utf8::before(token, i).size;
  }
  for (const Layout::Trim& trim : trims) {
    const bool keeps_prefix = trim.follows_request
                                  ? add_prefix_space.value_or(trim.keeps_prefix_space)
                                  : trim.keeps_prefix_space;
    const bool is_first = (starts_row && trim.sees_first_token) || offset.start == 0;
    if (leading > 0) {
      offset.start = std::min(
          offset.start + (is_first && keeps_prefix && leading == 1 ? 0 : leading), offset.end);
    }
    if (trailing > 0 && offset.end >= trailing)
      offset.end = std::max(offset.end - trailing, offset.start);
  }
  return offset;
}

std::uint32_t UnitCounter::seek(std::uint32_t character) noexcept {
  for (; characters_ < character && bytes_ < text_.size(); ++characters_) {
    const std::uint32_t size = utf8::size_from_lead(text_[bytes_]);
    bytes_ += size;
    surrogate_pairs_ += size / utf8::kMaxBytes;
  }
  for (; characters_ > character; --characters_) {
    const std::uint32_t size = utf8::before(text_, bytes_).size;
    bytes_ -= size;
    surrogate_pairs_ -= size / utf8::kMaxBytes;
  }
  return unit_ == OffsetUnit::kByte ? bytes_ : characters_ + surrogate_pairs_;
}

}  // namespace tokserve::tokenizers
