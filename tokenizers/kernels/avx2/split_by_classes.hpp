#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/avx2/class_window.hpp"
#include "tokenizers/kernels/avx2/span_bits.hpp"
#include "tokenizers/kernels/class_rules.hpp"

namespace tokserve::tokenizers::avx2 {

// Each window starts at the last boundary of the one before, so nothing is carried over.
TOKSERVE_AVX2 inline void split_by_classes(const ClassRules& rules, std::string_view text,
                                           std::size_t begin, Buffer<Span>& spans) {
  while (begin < text.size()) {
    const ClassWindow window(rules.classes, &text[begin], text.size() - begin);
    const std::uint64_t kept = window.inside() & ~window.in_class<ClassRules::kRemoved>();
    const std::uint64_t apart = window.in_class<ClassRules::kKeptApart>();
    const std::uint64_t after_ends = window.in_class<ClassRules::kEndsPiece>() << 1U;
    const std::uint64_t forced = window.in_class<ClassRules::kStartsPiece>() | after_ends;
    const std::uint64_t end_of_text = window.inside() + 1;
    const std::uint64_t boundaries = (kept ^ kept << 1U) | (apart ^ apart << 1U) |
                                     (forced & ~window.continuations()) | end_of_text;
    if (boundaries <= 1) {
      begin = rules.take_run(text, begin, spans);
      continue;
    }
    append_spans(boundaries & kept, boundaries & kept << 1U, begin, spans);
    begin += highest_bit(boundaries);
  }
}

}  // namespace tokserve::tokenizers::avx2
