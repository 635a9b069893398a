#include "tokenizers/models/bpe_cuts.hpp"

#include <algorithm>
#include <array>

#include "tokenizers/kernels/table.hpp"
#include "tokenizers/models/byte_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

bool drops_characters(const BpeDefinition& bpe) {
  const ByteTokens byte_tokens(bpe.vocabulary, bpe.byte_fallback);
  return !bpe.unknown && std::ranges::count(byte_tokens.ids(), kNoToken) > 0;
}

}  // namespace

std::optional<BpeCuts> BpeCuts::find(const BpeDefinition& bpe, char32_t space_marker,
                                     Kernel kernel) {
  if (bpe.has_affixes() || bpe.ignore_merges || drops_characters(bpe) ||
      !merges_follow_the_text(bpe))
    return std::nullopt;

  const std::string marker = utf8::encode(space_marker);
  BpeCuts cuts = between_characters(falls_back_for_all(bpe), kernel, [&](char32_t c) {
    return bpe.vocabulary.find(c == ' ' ? marker : utf8::encode(c)).has_value();
  });
  for (const Merge& merge : bpe.merges) {
    const std::string_view left = bpe.vocabulary.token(merge.left).value_or("");
    const std::string_view right = bpe.vocabulary.token(merge.right).value_or("");
    if (!left.empty() && !right.empty()) cuts.join(left, right, marker);
  }
  return cuts;
}

BpeCuts BpeCuts::find(const PieceDefinition& bpe, char32_t space_marker, Kernel kernel) {
  const std::string marker = utf8::encode(space_marker);
  BpeCuts cuts = between_characters(bpe.byte_fallback, kernel, [&](char32_t c) {
    return bpe.knows(c == ' ' ? space_marker : c);
  });
  bpe.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (!bpe.is_text(id)) return;
    for (std::size_t at = 1; at < piece.size(); ++at) {
      if (!utf8::is_continuation(piece[at]))
        cuts.join(piece.substr(0, at), piece.substr(at), marker);
    }
  });
  return cuts;
}

// If characters can be unknown, one side must be known, or they might fuse across the cut.
BpeCuts BpeCuts::between_characters(bool knows_all, Kernel kernel,
                                    const std::function<bool(char32_t)>& knows) {
  std::array<bool, 256> is_known{};
  for (char32_t c = 0; c < 0x80; ++c) is_known[c] = knows(c);
  BpeCuts cuts;
  cuts.kernel_ = kernel;
  for (std::size_t before = 0; before < is_known.size(); ++before) {
    for (std::size_t after = 0; after < is_known.size(); ++after) {
      const bool is_safe = knows_all || is_known[before] || is_known[after];
      cuts.is_cut_[index(static_cast<char>(before), static_cast<char>(after))] =
          is_safe && !utf8::is_continuation(static_cast<char>(after)) ? 1 : 0;
    }
  }
  return cuts;
}

void BpeCuts::join(std::string_view left, std::string_view right, std::string_view marker) {
  for (const char before : {left.back(), left.ends_with(marker) ? ' ' : left.back()}) {
    for (const char after : {right.front(), right.starts_with(marker) ? ' ' : right.front()}) {
      is_cut_[index(before, after)] = 0;
    }
  }
}

void BpeCuts::split(std::string_view text, Span word, Buffer<Span>& parts) const {
  kernel_->split_at_cuts(is_cut_.data(), text.data(), word, parts);
}

}  // namespace tokserve::tokenizers
