#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace tokserve {

// A byte trie as a double array: following an edge is one load.
class Trie {
 public:
  using Node = std::uint32_t;
  static constexpr Node kRoot = 0;
  static constexpr std::uint32_t kNoValue = UINT32_MAX;

  struct Entry {
    std::string_view key;
    std::uint32_t value;
  };
  struct Match {
    std::size_t size = 0;
    std::uint32_t value = kNoValue;
  };

  Trie() = default;  // To be read into.
  // Of equal keys the last wins.
  explicit Trie(std::vector<Entry> entries);

  // The node that `text` leads to.
  [[nodiscard]] std::optional<Node> walk(std::string_view text) const noexcept {
    Node node = kRoot;
    for (const char c : text) {
      if (!follow(node, c)) return std::nullopt;
    }
    return node;
  }

  // Calls visit(Match) for each key past `node` that `text` starts with, shortest first.
  template <typename Visit>
  void for_each_prefix(std::string_view text, Visit visit, Node node = kRoot) const {
    for (std::size_t i = 0; i < text.size() && follow(node, text[i]); ++i) {
      if (cells_[node].value != kNoValue) visit(Match{i + 1, cells_[node].value});
    }
  }

  // Its size is 0 if there is none.
  [[nodiscard]] Match longest_prefix(std::string_view text, Node node = kRoot) const noexcept {
    Match longest;
    for_each_prefix(text, [&longest](Match match) { longest = match; }, node);
    return longest;
  }

  static void tables(auto& self, auto& archive) { archive(self.cells_); }

 private:
  static constexpr Node kFree = UINT32_MAX;

  struct Cell {
    std::uint32_t children = 0;  // The child for byte b is at children + b,
    Node parent = kFree;         // if that cell names this one as its parent.
    std::uint32_t value = kNoValue;
  };
  class Builder;

  bool follow(Node& node, char byte) const noexcept {
    const Node child = cells_[node].children + static_cast<unsigned char>(byte);
    if (cells_[child].parent != node) return false;
    node = child;
    return true;
  }

  std::vector<Cell> cells_;
};

}  // namespace tokserve
