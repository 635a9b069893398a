#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/output.hpp"
#include "chat/values/value.hpp"
#include "core/json/reader.hpp"

namespace tokserve::bulk {

// The columns that a run wants of each record. The names must outlive whatever holds this.
struct WantedColumns {
  std::span<const std::string> names;
  std::size_t first_kept = 0;  // Those before it are used, and the others carried into the output.
  bool are_texts = true;       // Whether those that are used should be strings, and not lists.
  std::size_t first_optional = SIZE_MAX;  // A record may lack the used ones from this one on.
};

// A column that is used.
struct FieldValue {
  std::optional<core::JsonValue> json;  // A string may come without, where the columns are texts.
  std::string_view text;   // Valid UTF-8: the value, or with `json` its key as the record has it.
  chat::Value value = {};  // Undefined unless it is from a binary file.
  bool is_absent = false;
};

// Reads one JSON object after another. Only the values that are used get parsed, so the others
// may hold what the parser would refuse. What it gives lasts until it reads the next.
class JsonRecord {
 public:
  JsonRecord(WantedColumns columns, tokenizers::Kernel kernel);

  // Fills in `used`, and appends "NAME":VALUE and a comma to `kept` for each kept column. The
  // record may be overwritten, and JsonParser::kPadding bytes after it must be readable.
  // Throws InputError, whose message calls the record `noun`.
  void read(std::span<char> record, std::string_view noun, std::span<FieldValue> used,
            Output& kept);

  // It has each used column that came with `json`.
  [[nodiscard]] core::JsonValue object() const noexcept { return object_; }

 private:
  struct Member {
    std::string_view key;
    std::string_view value;  // As it is written, unless it is a string that has been decoded.
    bool is_decoded = false;
  };

  void scan(std::span<char> record);
  [[nodiscard]] std::string_view decode_key(std::string_view quoted);
  [[nodiscard]] const Member* try_find(const std::string& name) const noexcept;
  [[nodiscard]] const Member& find(const std::string& name) const;
  void parse_used(std::span<FieldValue> used);
  void append_kept(Output& kept) const;
  [[nodiscard]] core::JsonValue parse_excerpt();

  WantedColumns columns_;
  tokenizers::Kernel kernel_;
  std::vector<std::string_view> decoded_in_place_;  // Keys.
  std::vector<Member> members_;
  std::deque<std::string> unescaped_keys_;
  Output excerpt_;  // An object of just what is to be parsed.
  core::JsonParser parser_;
  core::JsonValue object_;
};

}  // namespace tokserve::bulk
