#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "bulk/packing.hpp"

namespace tokserve::bulk {

// Builds one packed row after another, and hands them to a sink in blocks. It takes what
// make_packer() does.
class PackedRows {
 public:
  PackedRows(Packing& packing, const RowLayout& layout, std::unique_ptr<RowSink> sink);

  [[nodiscard]] std::uint32_t room() const noexcept { return packing_.length - open_.tokens; }

  // Adds a sequence: the tokens of `columns` from `begin` on. It must fit, and not be empty.
  void add(std::span<const Output> columns, std::size_t begin, std::uint32_t size);
  void end_row();   // Unless it is empty.
  void complete();  // Of the sink too.
  void carry(RunState& state);

 private:
  struct OpenRow {
    std::uint32_t tokens = 0;
    std::uint32_t sequences = 0;
  };

  void pad();
  void unlabel(std::size_t from_end) noexcept;
  void flush();

  Packing& packing_;
  std::unique_ptr<RowSink> sink_;
  Output pad_values_;                       // One for each column.
  std::vector<std::size_t> label_columns_;  // Those that say what is learned.
  bool has_position_ids_;

  RowBlock block_;  // Its columns end in the open row.
  OpenRow open_;
};

}  // namespace tokserve::bulk
