#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/output.hpp"
#include "bulk/json_record.hpp"
#include "bulk/record.hpp"
#include "bulk/record_source.hpp"
#include "chat/values/arena.hpp"
#include "core/json/reader.hpp"

namespace tokserve::bulk {

// The wanted columns of one record after another, whatever its format. A plain text has two: the
// main one, and "file". They last until the next record is read.
class RecordFields {
 public:
  RecordFields(WantedColumns columns, tokenizers::Kernel kernel);

  // Returns false for a blank record. Throws InputError.
  [[nodiscard]] bool read(const Record& stored);

  // Of the columns that are used.
  [[nodiscard]] const std::string& name(std::size_t index) const noexcept {
    return columns_.names[index];
  }
  [[nodiscard]] const FieldValue& operator[](std::size_t index) const noexcept {
    return used_[index];
  }
  [[nodiscard]] core::JsonValue object() const noexcept { return json_.object(); }  // Of JSON.
  // These are the same whatever the format. The first throws InputError unless it is a string.
  [[nodiscard]] std::string_view text(std::size_t index) const;
  [[nodiscard]] chat::Value value(std::size_t index);
  [[nodiscard]] bool is_null(std::size_t index) const noexcept;
  [[nodiscard]] chat::Arena& arena() noexcept { return arena_; }  // Each record starts it anew.

  // Appends "NAME":VALUE and a comma for each kept column.
  void append_kept(Output& out) const { append(out, view(kept_)); }

 private:
  [[nodiscard]] bool read_row(const RecordSource& source, std::span<char> row);
  void read_plain(const RecordSource& source, std::span<char> record);
  void read_binary(const RowBatch& batch, std::size_t row, bool reads_kept);
  void set_column(std::size_t index, std::string_view text);

  WantedColumns columns_;
  JsonRecord json_;
  std::vector<std::string_view> cells_;
  std::string file_name_;
  std::vector<FieldValue> used_;
  Output kept_;
  chat::Arena arena_;
};

}  // namespace tokserve::bulk
