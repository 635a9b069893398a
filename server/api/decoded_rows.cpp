#include "server/api/decoded_rows.hpp"

#include <optional>
#include <span>

#include "base/utf8.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::api {

using Ids = std::span<const tokenizers::TokenId>;

void DecodedRows::read(Call& call, const core::Model& model, core::JsonValue body,
                       std::string_view field, Unknown unknown) {
  text_ = {};
  tokenizer_ = &model.tokenizer();
  rows_.read(body, field, *tokenizer_, call.settings().limits.max_batch, unknown);
  call.reserve(rows_.most_decoding_bytes());
  call.move_to_worker_for(rows_.spelled_bytes());
}

void DecodedRows::write_rows(AnswerStream& out, bool as_list, const auto& write_row) const {
  if (!as_list && !rows_.is_batch()) return write_row(rows_[0]);
  out.text("[");
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    write_row(rows_[row]);
    out.text(",");
    out.wrote(1);
  }
  out.close_list();
}

void DecodedRows::write_texts(AnswerStream& out, bool skip_special_tokens, bool as_list) {
  write_rows(out, as_list, [&](Ids ids) {
    text_ = tokenizer_->decode(ids, skip_special_tokens);
    out.wrote(ids.size());
    out.string(text_);
  });
}

void DecodedRows::write_joined_pieces(AnswerStream& out, bool skip_special_tokens) {
  write_rows(out, /*as_list=*/false, [&](Ids ids) {
    text_.clear();
    for (const tokenizers::TokenId id : ids) {
      if (!skip_special_tokens || !tokenizers::is_special_token(*tokenizer_, id)) {
        text_ += tokenizers::token_piece(*tokenizer_, id);
      }
      out.wrote(1);
    }
    text_ = utf8::repair(text_);
    out.string(text_);
  });
}

void DecodedRows::write_tokens(AnswerStream& out) const {
  write_rows(out, /*as_list=*/false, [&](Ids ids) {
    out.text("[");
    for (const tokenizers::TokenId id : ids) {
      const std::optional<std::string_view> token = tokenizer_->id_to_token(id);
      token ? out.string(*token) : out.text("null");
      out.text(",");
      out.wrote(1);
    }
    out.close_list();
  });
}

}  // namespace tokserve::api
