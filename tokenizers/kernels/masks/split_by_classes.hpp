#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tokenizers/kernels/class_rules.hpp"
#include "tokenizers/kernels/masks/class_window.hpp"
#include "tokenizers/kernels/masks/mask.hpp"

namespace tokserve::tokenizers::masks {

// Each window starts at the last boundary of the one before, so nothing is carried over.
template <typename Set>
void split_by_classes(const ClassRules& rules, std::string_view text, std::size_t begin,
                      Buffer<Span>& spans) {
  ClassWindows<Set> windows(rules.classes, text);
  while (begin < text.size()) {
    const ClassWindow<Set> window = windows.at(begin);
    const Mask kept = window.inside() & ~window.template in_class<ClassRules::kRemoved>();
    const Mask apart = window.template in_class<ClassRules::kKeptApart>();
    const Mask after_ends = window.template in_class<ClassRules::kEndsPiece>() << 1U;
    const Mask forced = window.template in_class<ClassRules::kStartsPiece>() | after_ends;
    const Mask end_of_text = window.inside() + 1;
    const Mask boundaries = (kept ^ kept << 1U) | (apart ^ apart << 1U) |
                            (forced & ~window.continuations()) | end_of_text;
    if (boundaries <= 1) {
      begin = rules.take_run(text, begin, spans);
      continue;
    }
    Set::append_spans(boundaries & kept, boundaries & kept << 1U, begin, spans);
    begin += highest_bit(boundaries);
  }
}

}  // namespace tokserve::tokenizers::masks
