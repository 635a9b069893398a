#include "tokenizers/models/bpe_cuts.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "tokenizers/models/byte_tokens.hpp"
#include "tokenizers/simd/span_bits.hpp"

namespace tokserve {
namespace {

bool drops_characters(const BpeDefinition& bpe) {
  const ByteTokens byte_tokens(bpe.vocabulary, bpe.byte_fallback);
  return !bpe.unknown && std::ranges::count(byte_tokens.ids(), kNoToken) > 0;
}

#ifdef TOKSERVE_HAS_AVX2
// It gathers a bit for the cut after each byte, which takes half the instructions of writing there.
TOKSERVE_AVX2 void split_by_bits(const std::uint8_t* is_cut, const char* text, Span word,
                                 Buffer<Span>& parts) {
  constexpr std::size_t kWindow = 56;
  std::uint32_t open = word.begin;
  for (std::size_t begin = word.begin; begin < word.end; begin += kWindow) {
    const std::size_t size = std::min(kWindow, word.end - begin);
    std::uint64_t ends = 0;
    for (std::size_t row = 0; row < size; row += 28) {
      std::uint64_t bits = 0;
#pragma GCC unroll 28
      for (std::size_t i = 28; i > 0; --i) {
        std::uint16_t two_bytes = 0;
        std::memcpy(&two_bytes, text + begin + row + i - 1, sizeof two_bytes);
        bits = 2 * bits + is_cut[two_bytes];
      }
      ends |= bits << (row + 1);
    }
    const std::uint64_t last = std::uint64_t{1} << size;
    if (begin + size == word.end) ends = (ends & (last - 1)) | last;
    if (ends == 0) continue;
    const std::size_t first = parts.size();
    append_touching_spans(ends, begin, parts);
    parts[first].begin = std::exchange(open, static_cast<std::uint32_t>(begin + highest_bit(ends)));
  }
}
#endif

}  // namespace

std::optional<BpeCuts> BpeCuts::find(const BpeDefinition& bpe, char32_t space_marker,
                                     Kernel kernel) {
  if (bpe.has_affixes() || bpe.ignore_merges || drops_characters(bpe) ||
      !merges_follow_the_text(bpe))
    return std::nullopt;

  // If characters can be unknown, one side must be known, or they might fuse across the cut.
  const std::string marker = utf8::encode(space_marker);
  std::array<bool, 256> is_known{};
  for (char32_t c = 0; c < 0x80; ++c) {
    is_known[c] = bpe.vocabulary.find(c == ' ' ? marker : utf8::encode(c)).has_value();
  }
  const bool knows_all = falls_back_for_all(bpe);
  BpeCuts cuts;
  cuts.kernel_ = kernel;
  for (std::size_t before = 0; before < is_known.size(); ++before) {
    for (std::size_t after = 0; after < is_known.size(); ++after) {
      const bool is_safe = knows_all || is_known[before] || is_known[after];
      cuts.is_cut_[index(static_cast<char>(before), static_cast<char>(after))] =
          is_safe && !utf8::is_continuation(static_cast<char>(after)) ? 1 : 0;
    }
  }

  for (const Merge& merge : bpe.merges) {
    const std::string_view left = bpe.vocabulary.token(merge.left).value_or("");
    const std::string_view right = bpe.vocabulary.token(merge.right).value_or("");
    if (left.empty() || right.empty()) continue;
    for (const char before : {left.back(), left.ends_with(marker) ? ' ' : left.back()}) {
      for (const char after : {right.front(), right.starts_with(marker) ? ' ' : right.front()}) {
        cuts.is_cut_[index(before, after)] = 0;
      }
    }
  }
  return cuts;
}

void BpeCuts::split(std::string_view text, Span word, Buffer<Span>& parts) const {
#ifdef TOKSERVE_HAS_AVX2
  if (kernel_ == Kernel::kAvx2) {
    split_by_bits(is_cut_.data(), text.data(), word, parts);
    return;
  }
#endif
  // Every position is written and only cuts are kept, which leaves no branch to mispredict.
  const std::uint8_t* is_cut = is_cut_.data();
  Span* part = parts.room(word.size() + 1);
  part->begin = word.begin;
  for (std::uint32_t i = word.begin + 1; i < word.end; ++i) {
    part[0].end = i;
    part[1].begin = i;
    part += is_cut[index(text[i - 1], text[i])];
  }
  part->end = word.end;
  parts.set_end(part + 1);
}

}  // namespace tokserve
