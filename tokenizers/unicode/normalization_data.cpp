#include "tokenizers/unicode/normalization_data.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uniset.h>

#include <algorithm>

#include "base/errors.hpp"

namespace tokserve::tokenizers {
namespace {

std::uint64_t pair_of(char32_t first, char32_t second) noexcept {
  return std::uint64_t{first} << 32U | second;
}

std::u32string code_points(const icu::UnicodeString& text) {
  std::u32string codes;
  for (std::int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    codes += static_cast<char32_t>(text.char32At(i));
  }
  return codes;
}

}  // namespace

NormalizationData::NormalizationData(bool compatibility, unsigned version) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* canonical = icu::Normalizer2::getNFCInstance(status);
  const icu::Normalizer2* form =
      compatibility ? icu::Normalizer2::getNFKCInstance(status) : canonical;
  const std::string pattern =
      "[[:age=" + std::to_string(version) + ".0:]&[[:NFKD_QC=N:][:NFC_QC=M:][:^ccc=0:]]]";
  const icu::UnicodeSet notable(icu::UnicodeString::fromUTF8(pattern), status);
  if (U_FAILURE(status) != 0) {
    throw LoadError(std::string("ICU's normalization data is missing: ") + u_errorName(status));
  }

  icu::UnicodeString parts;
  for (std::int32_t range = 0; range < notable.getRangeCount(); ++range) {
    for (UChar32 c = notable.getRangeStart(range); c <= notable.getRangeEnd(range); ++c) {
      const auto code = static_cast<char32_t>(c);
      Entry entry{};
      entry.combining_class = canonical->getCombiningClass(c);
      if (form->getDecomposition(c, parts) != 0) {
        const std::u32string full = code_points(parts);
        entry.begin = static_cast<std::uint16_t>(decompositions_.size());
        entry.size = full.size() & 0x7FU;
        decompositions_ += full;
      }
      entries_.set(code, entry);
      notable_ += code;

      if (canonical->getRawDecomposition(c, parts) == 0 || parts.countChar32() != 2) continue;
      const std::u32string pair = code_points(parts);
      if (canonical->composePair(static_cast<UChar32>(pair[0]), static_cast<UChar32>(pair[1])) ==
          c) {
        compositions_.push_back({pair_of(pair[0], pair[1]), code});
      }
    }
  }

  std::ranges::sort(compositions_, {}, &Composition::pair);
  for (const Composition& composition : compositions_) {
    const auto second = static_cast<char32_t>(composition.pair);
    Entry entry = entries_[second];
    entry.combines_backward = true;
    entries_.set(second, entry);
  }
}

char32_t NormalizationData::compose(char32_t first, char32_t second) const noexcept {
  if (!combines_backward(second)) return 0;
  const std::uint64_t pair = pair_of(first, second);
  const auto found = std::ranges::lower_bound(compositions_, pair, {}, &Composition::pair);
  return found != compositions_.end() && found->pair == pair ? found->composite : 0;
}

}  // namespace tokserve::tokenizers
