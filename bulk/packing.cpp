#include "bulk/packing.hpp"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "bulk/best_fit.hpp"
#include "bulk/packed_rows.hpp"

namespace tokserve::bulk {
namespace {

// The documents in their order, cut wherever a row is full.
class WrappedPacker final : public RowSink {
 public:
  WrappedPacker(Packing& packing, const RowLayout& layout, std::unique_ptr<RowSink> sink)
      : totals_(packing.totals), rows_(packing, layout, std::move(sink)) {}

  void store(const RowBlock& block) override {
    std::size_t begin = 0;
    for (std::uint32_t left : block.row_lengths) {
      if (left > rows_.room()) ++totals_.split_documents;
      while (left > 0) {
        const std::uint32_t size = std::min(left, rows_.room());
        rows_.add(block.columns, begin, size);
        if (rows_.room() == 0) rows_.end_row();
        begin += size;
        left -= size;
      }
    }
  }

  void complete() override { rows_.complete(); }
  void carry(RunState& state) override { rows_.carry(state); }

 private:
  PackTotals& totals_;
  PackedRows rows_;
};

// Sequences that wait for a row.
struct PackWindow {
  std::vector<Output> columns;
  std::vector<std::size_t> begins;
  std::vector<std::uint32_t> sizes;
  std::size_t tokens = 0;

  void add(std::span<const Output> from, std::size_t begin, std::uint32_t size) {
    constexpr std::size_t kBytes = sizeof(std::int32_t);
    columns.resize(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
      append(columns[i], view(from[i]).substr(begin * kBytes, size * kBytes));
    }
    begins.push_back(tokens);
    sizes.push_back(size);
    tokens += size;
  }

  void clear() noexcept {
    for (Output& column : columns) column.clear();
    begins.clear();
    sizes.clear();
    tokens = 0;
  }
};

// Only a document that is longer than a row is cut: into full rows, and a rest. The others and the
// rests gather in a window, which is arranged once it has a certain number of tokens.
class BestFitPacker final : public RowSink {
 public:
  BestFitPacker(Packing& packing, const RowLayout& layout, std::unique_ptr<RowSink> sink)
      : totals_(packing.totals),
        length_(packing.length),
        window_tokens_(std::max(kLeastWindowTokens, kLeastWindowRows * length_)),
        rows_(packing, layout, std::move(sink)) {}

  void store(const RowBlock& block) override {
    std::size_t begin = 0;
    for (std::uint32_t left : block.row_lengths) {
      if (left > length_) ++totals_.split_documents;
      for (; left >= length_; left -= length_, begin += length_) {
        rows_.add(block.columns, begin, length_);
        rows_.end_row();
      }
      if (left > 0) window_.add(block.columns, begin, left);
      begin += left;
      if (window_.tokens >= window_tokens_) pack_window(window_tokens_ / 8);
    }
  }

  void complete() override {
    pack_window(0);
    rows_.complete();
  }

  void carry(RunState& state) override {
    state(window_.columns, window_.begins, window_.sizes, window_.tokens);
    rows_.carry(state);
  }

 private:
  // These decide the output, which later releases must keep.
  static constexpr std::size_t kLeastWindowTokens = std::size_t{1} << 21U;
  static constexpr std::size_t kLeastWindowRows = 64;

  void pack_window(std::size_t most_held_back) {
    const std::span<const BestFit::Row> rows = best_fit_.arrange(window_.sizes, length_);
    const std::vector<bool> is_held_back = emptiest(rows, most_held_back);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::uint32_t i = rows[row].first; i != BestFit::kEnd; i = best_fit_.next(i)) {
        if (is_held_back[row]) {
          held_back_.add(window_.columns, window_.begins[i], window_.sizes[i]);
        } else {
          rows_.add(window_.columns, window_.begins[i], window_.sizes[i]);
        }
      }
      rows_.end_row();
    }
    window_.clear();
    for (std::size_t i = 0; i < held_back_.sizes.size(); ++i) {
      window_.add(held_back_.columns, held_back_.begins[i], held_back_.sizes[i]);
    }
    held_back_.clear();
  }

  // The rows that waste most, up to so many tokens. The next window may have what fills them.
  [[nodiscard]] std::vector<bool> emptiest(std::span<const BestFit::Row> rows,
                                           std::size_t most_tokens) const {
    std::vector<std::pair<std::uint32_t, std::size_t>> by_room;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].room > length_ / 64) by_room.emplace_back(rows[row].room, row);
    }
    std::ranges::sort(by_room, std::greater());
    std::vector<bool> is_chosen(rows.size());
    std::size_t tokens = 0;
    for (const auto& [room, row] : by_room) {
      tokens += length_ - room;
      if (tokens > most_tokens) break;
      is_chosen[row] = true;
    }
    return is_chosen;
  }

  PackTotals& totals_;
  std::uint32_t length_;
  std::size_t window_tokens_;
  PackedRows rows_;
  PackWindow window_;
  PackWindow held_back_;
  BestFit best_fit_;
};

}  // namespace

std::unique_ptr<RowSink> make_packer(Packing& packing, const RowLayout& layout,
                                     std::unique_ptr<RowSink> sink) {
  if (packing.strategy == Packing::Strategy::kWrapped) {
    return std::make_unique<WrappedPacker>(packing, layout, std::move(sink));
  }
  return std::make_unique<BestFitPacker>(packing, layout, std::move(sink));
}

}  // namespace tokserve::bulk
