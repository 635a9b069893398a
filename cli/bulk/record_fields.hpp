#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bulk/record_source.hpp"
#include "server/json/reader.hpp"
#include "server/output.hpp"

namespace tokserve {

// The wanted columns of one record after another, whatever its format. A plain text has two: the
// main one, and "file". They last until the next record is read.
class RecordFields {
 public:
  struct Value {
    std::optional<JsonValue> json;
    std::string_view text;  // Valid UTF-8: the value, or with `json` its key as the record has it.
  };

  // The names must outlive it. Those from `first_kept` on are carried into the output.
  RecordFields(std::span<const std::string> names, std::size_t first_kept, Kernel kernel);

  // Takes what a RecordConverter does, and returns false for a blank one. Throws InputError.
  [[nodiscard]] bool read(const RecordSource& source, std::span<char> record);

  [[nodiscard]] const std::string& name(std::size_t index) const noexcept { return names_[index]; }
  [[nodiscard]] const Value& operator[](std::size_t index) const noexcept { return values_[index]; }
  [[nodiscard]] JsonValue object() const noexcept { return object_; }  // Of JSON Lines.

  // Appends "NAME":VALUE and a comma for each kept column.
  void append_kept(Output& out) const;

 private:
  void read_object(std::span<char> line);
  [[nodiscard]] bool read_row(const RecordSource& source, std::span<char> row);
  void read_plain(const RecordSource& source, std::span<char> text);

  std::span<const std::string> names_;
  std::size_t first_kept_;
  Kernel kernel_;
  JsonParser parser_;
  JsonValue object_;
  std::vector<std::string_view> cells_;
  std::string file_name_;
  std::vector<Value> values_;
};

}  // namespace tokserve
