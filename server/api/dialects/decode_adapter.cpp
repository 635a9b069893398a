#include "server/api/dialects/decode_adapter.hpp"

#include <span>

#include "base/utf8.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::api {

void DecodeAdapter::start_with(Call& call, core::JsonValue body) {
  steps_ = {};
  text_ = {};
  read(call, body);
  call.reserve(rows_.most_decoding_bytes());
  steps_ = write(call.response().body);
}

bool DecodeAdapter::advance(Call& call, core::Slice& slice) {
  return !call.needs_worker_for(rows_.spelled_bytes()) && steps_.advance(call, slice);
}

std::size_t DecodeAdapter::allocated_bytes() const noexcept {
  return rows_.allocated_bytes() + text_.capacity();
}

void DecodeAdapter::read_ids(Call& call, core::JsonValue body, std::string_view field) {
  tokenizer_ = &model_of_body(call, body).tokenizer();
  rows_.read(body, field, *tokenizer_, call.settings().limits.max_batch, core::IdRows::Unknown::kDropped);
}

AnswerSteps DecodeAdapter::write_decoded(Output& out, bool skip_special_tokens) {
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    text_ = tokenizer_->decode(rows_[row], skip_special_tokens);
    co_yield rows_[row].size();
    co_yield write_string(out, text_);
    out.push_back(',');
  }
}

AnswerSteps DecodeAdapter::write_joined_pieces(Output& out, bool skip_special_tokens) {
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    text_.clear();
    for (const tokenizers::TokenId id : rows_[row]) {
      if (!skip_special_tokens || !tokenizers::is_special_token(*tokenizer_, id)) {
        text_ += tokenizers::token_piece(*tokenizer_, id);
      }
      co_yield 1;
    }
    text_ = utf8::repair(text_);
    co_yield write_string(out, text_);
    out.push_back(',');
  }
}

}  // namespace tokserve::api
