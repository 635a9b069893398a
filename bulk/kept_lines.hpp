#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "bulk/token_file.hpp"

namespace tokserve::bulk {

// The columns that `encode` has kept beside a file of ids. It throws as a TokenFile does.
class KeptLines {
 public:
  // The files are STEM.kept.jsonl and, with windows, STEM.overflow_to_sample_mapping.npy.
  KeptLines(const std::string& stem, std::uint64_t rows);

  // The JSON object of the row's record, until the next call. The rows must not go back.
  [[nodiscard]] std::string_view of_row(std::uint64_t row);

 private:
  [[nodiscard]] bool next_line();

  StoredFile file_;
  std::optional<NpyList> records_of_rows_;
  std::uint64_t rows_;
  std::uint64_t position_ = 0;  // Of the end of `held_`.
  std::string held_;
  std::size_t next_ = 0;  // In `held_`.
  std::string_view line_;
  std::uint64_t lines_ = 0;
};

}  // namespace tokserve::bulk
