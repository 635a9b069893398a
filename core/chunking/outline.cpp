#include "core/chunking/outline.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

// Every chunk under a heading repeats its title.
constexpr std::size_t kMostTitleBytes = 1024;

std::string title_as_one_line(std::string_view title) {
  title = title.substr(0, kMostTitleBytes);
  title = title.substr(0, utf8::end_of_whole_characters(title));
  std::string joined;
  for (std::size_t at = 0; at < title.size();) {
    const SourceLine line = source_line_at(title, at);
    if (at > 0) joined += ' ';
    joined += without_blanks(line.text);
    at = line.next;
  }
  return joined;
}

}  // namespace

void Outline::clear() noexcept {
  breaks.clear();
  ranks.clear();
  whole_blocks.clear();
  headings.clear();
}

void Outline::add_break(std::size_t position, BreakRank rank) {
  breaks.push_back(static_cast<std::uint32_t>(position));
  ranks.push_back(rank);
}

void Outline::add_heading(std::size_t begin, Offset title, std::uint8_t level) {
  std::uint32_t parent = heading_at(begin);
  while (parent != kNoHeading && headings[parent].level >= level) parent = headings[parent].parent;
  headings.push_back({static_cast<std::uint32_t>(begin), title, parent, level});
}

std::size_t Outline::break_from(std::size_t position) const noexcept {
  return breaks[index_from(position)];
}

BreakRank Outline::rank_at(std::size_t position) const noexcept {
  return ranks[index_from(position)];
}

std::optional<std::size_t> Outline::first_break(std::size_t low, std::size_t high,
                                                BreakRank rank) const noexcept {
  for (std::size_t at = index_from(low + 1); at < breaks.size() && breaks[at] < high; ++at) {
    if (ranks[at] <= rank) return breaks[at];
  }
  return std::nullopt;
}

std::optional<std::size_t> Outline::best_break(std::size_t low, std::size_t high,
                                               BreakRank rank) const noexcept {
  std::optional<std::size_t> best;
  for (std::size_t at = index_from(low + 1); at < breaks.size() && breaks[at] < high; ++at) {
    if (ranks[at] > rank) continue;
    best = breaks[at];
    rank = ranks[at];
  }
  return best;
}

std::size_t Outline::end_of_part_cut_at(std::size_t position) const noexcept {
  std::size_t at = index_from(position);
  const BreakRank rank = ranks[at];
  while (at + 1 < breaks.size() && ranks[at] >= rank) ++at;
  return breaks[at];
}

std::size_t Outline::skip_glued(std::size_t position, std::size_t most) const noexcept {
  for (std::size_t at = index_from(position + 1);
       at < breaks.size() && ranks[at] == kGluedRank && most > 0; ++at, --most) {
    position = breaks[at];
  }
  return position;
}

std::span<const Offset> Outline::whole_blocks_between(std::size_t low,
                                                      std::size_t high) const noexcept {
  return {std::ranges::lower_bound(whole_blocks, low, {}, &Offset::start),
          std::ranges::lower_bound(whole_blocks, high, {}, &Offset::start)};
}

std::uint32_t Outline::heading_at(std::size_t position) const noexcept {
  const auto after = std::ranges::upper_bound(headings, position, {}, &Heading::begin);
  return after == headings.begin() ? kNoHeading
                                   : static_cast<std::uint32_t>(after - headings.begin() - 1);
}

void Outline::append_path(std::string_view text, std::uint32_t heading,
                          std::vector<std::string>& titles) const {
  if (heading == kNoHeading) return;
  append_path(text, headings[heading].parent, titles);
  const Offset title = headings[heading].title;
  titles.push_back(title_as_one_line(text.substr(title.start, title.end - title.start)));
}

std::size_t Outline::allocated_bytes() const noexcept {
  return breaks.capacity() * sizeof(std::uint32_t) + ranks.capacity() +
         whole_blocks.capacity() * sizeof(Offset) + headings.capacity() * sizeof(Heading);
}

std::size_t Outline::index_from(std::size_t position) const noexcept {
  return static_cast<std::size_t>(std::ranges::lower_bound(breaks, position) - breaks.begin());
}

}  // namespace tokserve::core
