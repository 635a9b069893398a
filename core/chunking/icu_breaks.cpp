#include "core/chunking/icu_breaks.hpp"

#include <unicode/ubrk.h>
#include <unicode/utext.h>

#include <new>
#include <stdexcept>
#include <string>

namespace tokserve::core {
namespace {

UBreakIteratorType iterator_type(IcuBreaks::Unit unit) noexcept {
  switch (unit) {
    case IcuBreaks::Unit::kSentence: return UBRK_SENTENCE;
    case IcuBreaks::Unit::kWord: return UBRK_WORD;
    case IcuBreaks::Unit::kGrapheme: break;
  }
  return UBRK_CHARACTER;
}

}  // namespace

void check_icu(int status) {
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  if (status <= U_ZERO_ERROR) return;
  throw std::runtime_error(std::string("ICU failed with ") +
                           u_errorName(static_cast<UErrorCode>(status)));
}

void IcuBreaks::Closer::operator()(UBreakIterator* iterator) const noexcept {
  ubrk_close(iterator);
}

void IcuBreaks::find(std::string_view window, std::size_t origin, std::size_t from, std::size_t to,
                     std::vector<std::uint32_t>& breaks) {
  UErrorCode status = U_ZERO_ERROR;
  // The root's rules, so that the server's locale cannot change an answer.
  if (!iterator_) iterator_.reset(ubrk_open(iterator_type(unit_), "", nullptr, 0, &status));
  check_icu(status);
  const icu::LocalUTextPointer text(
      utext_openUTF8(nullptr, window.data(), static_cast<std::int64_t>(window.size()), &status));
  ubrk_setUText(iterator_.get(), text.getAlias(), &status);
  check_icu(status);

  for (std::int32_t at = 0; (at = ubrk_next(iterator_.get())) != UBRK_DONE;) {
    const std::size_t position = origin + static_cast<std::size_t>(at);
    if (position > to) break;
    if (position > from) breaks.push_back(static_cast<std::uint32_t>(position));
  }
}

}  // namespace tokserve::core
