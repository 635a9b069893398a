#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "core/json/id_rows.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/answer_steps.hpp"
#include "server/api/route.hpp"

namespace tokserve::api {

// The handler of another server's route that decodes. A dialect says how to read its body and how
// to write its answer. Decoding needs none of an instance's state, so it takes no lease.
class DecodeAdapter : public Handler {
 public:
  void start(Call& call) final { start_with(call, call.parse_body()); }
  // For a body that has been parsed already.
  void start_with(Call& call, core::JsonValue body);
  [[nodiscard]] bool advance(Call& call, core::Slice& slice) final;
  [[nodiscard]] std::size_t allocated_bytes() const noexcept final;

 protected:
  // Finds the body's model, and its ids in that field. Unknown ones are dropped, as by vLLM and
  // TEI.
  void read_ids(Call& call, core::JsonValue body, std::string_view field);
  [[nodiscard]] bool is_batch() const noexcept { return rows_.is_batch(); }

  // Each appends a JSON string and a comma for every row: what the tokenizer's decoder makes of
  // it, or its tokens' pieces joined.
  AnswerSteps write_decoded(Output& out, bool skip_special_tokens);
  AnswerSteps write_joined_pieces(Output& out, bool skip_special_tokens);

 private:
  virtual void read(Call& call, core::JsonValue body) = 0;
  virtual AnswerSteps write(Output& out) = 0;

  const tokenizers::Tokenizer* tokenizer_ = nullptr;
  core::IdRows rows_;
  std::string text_;  // Of the row that is being written.
  AnswerSteps steps_;
};

// POST /detokenize with `tokens`, for vLLM, SGLang and llama.cpp at once.
[[nodiscard]] std::unique_ptr<DecodeAdapter> make_foreign_detokenize();

}  // namespace tokserve::api
