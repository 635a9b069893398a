#include "base/trie.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace tokserve {

class Trie::Builder {
 public:
  explicit Builder(std::vector<Cell>& cells) : cells_(cells) { cells_.resize(2 * kBytes); }

  // Depth first, so that the cells of one key lie close together.
  void add(std::span<const Entry> sorted) {
    std::vector<Branch> pending{{kRoot, 0, sorted}};
    std::vector<Branch> children;
    while (!pending.empty()) {
      auto [node, depth, entries] = pending.back();
      pending.pop_back();
      for (; !entries.empty() && entries[0].key.size() == depth; entries = entries.subspan(1)) {
        cells_[node].value = entries[0].value;
      }
      if (entries.empty()) continue;

      group_by_byte(entries, depth, children);
      const std::uint32_t base = find_room(children);
      cells_[node].children = base;
      for (Branch& child : std::views::reverse(children)) {
        child.node += base;
        cells_[child.node].parent = node;
        pending.push_back(child);
      }
    }
    cells_.shrink_to_fit();
  }

 private:
  static constexpr std::uint32_t kBytes = 256;

  struct Branch {
    Node node;
    std::size_t depth;
    std::span<const Entry> entries;
  };

  // Each branch's node is, for now, its byte.
  static void group_by_byte(std::span<const Entry> entries, std::size_t depth,
                            std::vector<Branch>& branches) {
    branches.clear();
    while (!entries.empty()) {
      const char byte = entries[0].key[depth];
      std::size_t count = 1;
      while (count < entries.size() && entries[count].key[depth] == byte) ++count;
      branches.push_back({static_cast<unsigned char>(byte), depth + 1, entries.first(count)});
      entries = entries.subspan(count);
    }
  }

  std::uint32_t find_room(const std::vector<Branch>& children) {
    // Lone children fill every gap. Larger families give up on a stretch once it is crowded.
    constexpr std::uint32_t kLookBack = 256;
    const bool is_lone = children.size() == 1;
    std::uint32_t& start = is_lone ? first_free_ : first_roomy_;
    for (std::uint32_t first = start;; ++first) {
      if (cells_.size() < first + kBytes) cells_.resize(first + kBytes);
      const std::uint32_t base = first - children[0].node;
      const auto is_free = [&](const Branch& child) {
        return cells_[base + child.node].parent == kFree;
      };
      if (std::ranges::all_of(children, is_free)) {
        start = is_lone ? first : std::max(start, first - kLookBack);
        return base;
      }
    }
  }

  std::vector<Cell>& cells_;
  // The first 256 cells stay free, so that a leaf's `children` of 0 leads nowhere.
  std::uint32_t first_free_ = kBytes;
  std::uint32_t first_roomy_ = kBytes;
};

Trie::Trie(std::vector<Entry> entries) {
  std::ranges::stable_sort(entries, {}, &Entry::key);
  Builder(cells_).add(entries);
}

}  // namespace tokserve
