#include "tokenizers/models/piece_trie.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/utf8.hpp"

namespace tokserve::tokenizers {

class PieceTrie::Builder {
 public:
  struct Piece {
    std::string_view text;
    TokenId id;
    double score;
  };

  std::vector<Cell> cells;
  std::vector<TokenId> ids;

  Builder(const PieceTrie& trie, Node symbols, TokenId unknown, double unknown_score)
      : cells(symbols, {unknown_score, 0, kNoParent}),
        ids(symbols, unknown),
        trie_(trie),
        symbols_(symbols),
        first_free_(symbols),
        first_roomy_(symbols) {
    cells[kSeparator].score = kNoPiece;
  }

  // Breadth first, so that the short pieces, which every word passes, lie close together.
  void add(std::span<const Piece> sorted) {
    std::vector<Branch> children;
    group_by_character(sorted, 0, children);
    for (std::deque pending(children.begin(), children.end()); !pending.empty();
         pending.pop_front()) {
      auto [node, depth, pieces] = pending.front();
      for (; !pieces.empty() && pieces[0].text.size() == depth; pieces = pieces.subspan(1)) {
        cells[node].score = pieces[0].score;
        ids[node] = pieces[0].id;
      }
      if (pieces.empty()) continue;

      group_by_character(pieces, depth, children);
      const Node base = find_room(children);
      cells[node].children = base;
      for (Branch& child : children) {
        child.node += base;
        cells[child.node].parent = node;
        pending.push_back(child);
      }
    }
  }

 private:
  static constexpr Node kNoParent = UINT32_MAX;

  struct Branch {
    Node node;
    std::size_t depth;  // In bytes.
    std::span<const Piece> pieces;
  };

  // Each branch's node is, for now, its symbol.
  void group_by_character(std::span<const Piece> pieces, std::size_t depth,
                          std::vector<Branch>& branches) const {
    branches.clear();
    while (!pieces.empty()) {
      const utf8::Char c = utf8::at(pieces[0].text, depth);
      std::size_t count = 1;
      while (count < pieces.size() && utf8::at(pieces[count].text, depth).code == c.code) ++count;
      branches.push_back({trie_.symbol(c.code), depth + c.size, pieces.first(count)});
      pieces = pieces.subspan(count);
    }
  }

  Node find_room(const std::vector<Branch>& children) {
    // Lone children fill every gap. Larger families give up on a stretch once it is crowded.
    constexpr Node kLookBack = 256;
    const bool is_lone = children.size() == 1;
    const Node lowest = std::ranges::min(children, {}, &Branch::node).node;
    Node& start = is_lone ? first_free_ : first_roomy_;
    for (Node first = start;; ++first) {
      if (cells.size() < first + symbols_) {
        cells.resize(first + symbols_, {kNoPiece, 0, kNoParent});
        ids.resize(cells.size());
      }
      const Node base = first - lowest;
      const auto is_free = [&](const Branch& child) {
        return cells[base + child.node].parent == kNoParent;
      };
      if (std::ranges::all_of(children, is_free)) {
        start = is_lone ? first : first - std::min(first - start, kLookBack);
        return base;
      }
    }
  }

  const PieceTrie& trie_;
  Node symbols_;
  // No child lies among the symbols' own cells, so a leaf's `children` of 0 leads nowhere.
  Node first_free_;
  Node first_roomy_;
};

PieceTrie::PieceTrie(const Vocabulary& pieces, std::span<const double> scores, TokenId unknown,
                     double unknown_score) {
  std::vector<Builder::Piece> sorted;
  pieces.for_each([&](std::string_view text, TokenId id) {
    if (!text.empty() && scores[id] != kNoPiece) sorted.push_back({text, id, scores[id]});
  });
  std::ranges::stable_sort(sorted, {}, &Builder::Piece::text);  // Of equal pieces the last wins.
  Builder builder(*this, number_characters(pieces), unknown, unknown_score);
  builder.add(sorted);

  cells_ = {builder.cells.size(), true};
  ids_ = {builder.ids.size(), true};
  std::ranges::copy(builder.cells, cells_.begin());
  std::ranges::copy(builder.ids, ids_.begin());
}

// The commonest come first, which keeps the children of a node close together.
PieceTrie::Node PieceTrie::number_characters(const Vocabulary& pieces) {
  CodePointMap<std::uint32_t> counts;
  std::vector<char32_t> characters;
  pieces.for_each([&](std::string_view text, TokenId /*id*/) {
    for (std::size_t i = 0; i < text.size(); i += utf8::size_from_lead(text[i])) {
      const char32_t code = utf8::at(text, i).code;
      if (counts[code] == 0) characters.push_back(code);
      counts.set(code, counts[code] + 1);
    }
  });
  std::ranges::sort(characters, [&](char32_t a, char32_t b) { return counts[a] > counts[b]; });
  Node next = kSeparator + 1;
  for (const char32_t code : characters) symbols_.set(code, next++);
  return next;
}

}  // namespace tokserve::tokenizers
