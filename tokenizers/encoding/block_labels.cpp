#include "tokenizers/encoding/block_labels.hpp"

#include <algorithm>
#include <cstdint>

namespace tokserve::tokenizers {

BlockLabels::BlockLabels(const EncodeOptions& options, std::string_view block) noexcept
    : block_(block),
      authors_(options.authors_of(block)),
      base_(static_cast<std::size_t>(block.data() - options.prompts)),
      takes_any_overlap_(options.labelled->takes_any_overlap) {
  using Range = LabelledText::Range;
  const std::span<const Range> all = options.labelled->ranges;
  const auto first = std::ranges::upper_bound(all, base_, {}, &Range::end);
  ranges_ = {first,
             std::ranges::lower_bound(first, all.end(), base_ + block.size(), {}, &Range::begin)};
}

BlockLabels::Stretch BlockLabels::stretch_at(Origin origin) const noexcept {
  const std::size_t position = base_ + (origin & ~kEmptyOrigin);
  const auto range = std::ranges::upper_bound(ranges_, position, {}, &LabelledText::Range::end);
  if (range == ranges_.end()) return {false, SIZE_MAX};
  const bool is_inside = range->begin <= position;
  return {is_inside, (is_inside ? range->end : range->begin) - base_};
}

bool BlockLabels::is_labelled(Offset origins) const noexcept {
  const Stretch stretch = stretch_at(origins.start);
  if (stretch.reaches(origins.end)) return stretch.is_labelled;
  return takes_any_overlap_ ||
         takes_crossing_token(origins.start & ~kEmptyOrigin, origins.end & ~kEmptyOrigin);
}

// Whitespace counts for neither side. A word takes the space before it from the header, and a
// marker may strip the whitespace that follows it.
bool BlockLabels::takes_crossing_token(std::size_t first, std::size_t last) const noexcept {
  bool has_labelled_text = false;
  for (std::size_t at = first; at <= last && at < block_.size(); ++at) {
    if (utf8::byte(block_[at]) <= ' ') continue;
    if (authors_[at] > Author::kRequest) return false;
    has_labelled_text = has_labelled_text || stretch_at(static_cast<Origin>(at)).is_labelled;
  }
  return has_labelled_text;
}

}  // namespace tokserve::tokenizers
