#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/json/id_rows.hpp"
#include "core/json/reader.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"

namespace tokserve::api {

// The ids of a request to decode, in any dialect, and the writing of what they stand for.
// Decoding needs none of an instance's state, so it takes no lease.
class DecodedRows {
 public:
  using Unknown = core::IdRows::Unknown;

  // Reads the ids in that field, and gets the memory and the thread to decode them.
  void read(Call& call, const core::Model& model, core::JsonValue body, std::string_view field,
            Unknown unknown);

  // Each writes a JSON value for every row, in a list if the rows came in one or `as_list` is set.
  // This is what the tokenizer's decoder makes of a row.
  void write_texts(AnswerStream& out, bool skip_special_tokens, bool as_list = false);
  void write_joined_pieces(AnswerStream& out, bool skip_special_tokens);
  void write_tokens(AnswerStream& out) const;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return rows_.allocated_bytes() + text_.capacity();
  }

 private:
  void write_rows(AnswerStream& out, bool as_list, const auto& write_row) const;

  const tokenizers::Tokenizer* tokenizer_ = nullptr;
  core::IdRows rows_;
  std::string text_;  // Of the row that is being written.
};

}  // namespace tokserve::api
