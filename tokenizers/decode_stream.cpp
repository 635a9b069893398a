#include "tokenizers/decode_stream.hpp"

#include <algorithm>
#include <bit>
#include <string_view>
#include <utility>

#include "base/string_list.hpp"
#include "base/utf8.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::tokenizers {
namespace {

// Looking for ids to drop costs about a step, so it waits until there are this many.
constexpr std::size_t kIdsWorthDropping = 8;

// Ids pile up only while their text is held back. Decoding a long pile for each new id would take
// quadratic time, so it is decoded whenever it has grown by about a sixteenth.
bool is_time_to_decode(std::size_t ids_before, std::size_t ids_now) noexcept {
  constexpr std::size_t kLongPile = 256;
  if (ids_before < kLongPile) return ids_now > ids_before;
  const std::size_t stride = std::bit_floor(ids_before) / 16;
  return ids_now / stride > ids_before / stride;
}

// Takes from the tokens what the step cannot have yet of the last, which may still grow.
Decoder::Unsettled hold_open_token(const Decoder& decoder, StringList& tokens) {
  StringList kept;
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) kept.push_back(tokens[i]);
  std::string_view last = tokens[tokens.size() - 1];
  if (decoder.settled_bytes) {
    const std::size_t bytes = decoder.settled_bytes(last);
    kept.push_back(last.substr(0, bytes));
    last.remove_prefix(bytes);
  }
  Decoder::Unsettled unsettled{std::string(last), kept.size() == tokens.size()};
  tokens = std::move(kept);
  return unsettled;
}

bool ends_amid_character(const Tokenizer& tokenizer, std::span<const TokenId> ids) {
  std::string tail;
  for (const TokenId id : ids.last(std::min<std::size_t>(ids.size(), utf8::kMaxBytes - 1)))
    tail += token_piece(tokenizer, id);
  return utf8::end_of_whole_characters(tail) < tail.size();
}

}  // namespace

struct DecodeStream::Settled {
  std::string text;  // It is the start of the text of the ids, whatever follows them.
  // All of each step's input that bears on what the step makes of more. Two lists of ids that agree
  // in this, and have each made some text, go on alike.
  StringList memory;
};

DecodeStream::DecodeStream(const Tokenizer& tokenizer, bool skip_special_tokens, const State& state)
    : DecodeStream(tokenizer, skip_special_tokens) {
  append(state.ids);
  state_.given_bytes = state.given_bytes;
}

void DecodeStream::pass_over(std::span<const TokenId> prompt) {
  append(prompt);
  std::span<const TokenId> finished = state_.ids;
  while (ends_amid_character(*tokenizer_, finished)) finished = finished.first(finished.size() - 1);
  const std::string whole = tokenizer_->decode(finished, skip_special_tokens_);
  const Settled settled = settle(state_.ids);
  state_.given_bytes = std::max({state_.given_bytes, settled.text.size(), whole.size()});
  drop_old_ids(settled);
}

std::string DecodeStream::step(std::span<const TokenId> ids) {
  const std::size_t before = state_.ids.size();
  append(ids);
  if (!is_time_to_decode(before, state_.ids.size())) return {};
  const Settled settled = settle(state_.ids);
  std::string text = take_new(settled.text);
  drop_old_ids(settled);
  return text;
}

std::string DecodeStream::flush() {
  std::string text = take_new(tokenizer_->decode(state_.ids, skip_special_tokens_));
  state_ = {};
  return text;
}

void DecodeStream::append(std::span<const TokenId> ids) {
  const std::size_t before = state_.ids.size();
  try {
    for (const TokenId id : ids) {
      if (tokenizer_->token_to_decode(id, skip_special_tokens_)) state_.ids.push_back(id);
    }
  } catch (...) {
    state_.ids.resize(before);
    throw;
  }
}

DecodeStream::Settled DecodeStream::settle(std::span<const TokenId> ids) const {
  StringList tokens;
  for (const TokenId id : ids)
    tokens.push_back(tokenizer_->token_to_decode(id, skip_special_tokens_).value_or(""));

  Settled settled;
  Decoder::Unsettled tail;
  for (const Decoder& decoder : tokenizer_->pipeline().decoders) {
    tail = tail.is_last_open ? hold_open_token(decoder, tokens) : Decoder::Unsettled{};
    settled.memory.push_back(tail.held);
    settled.memory.push_back(tokens.size() > 1 ? "past the first" : "");
    if (tokens.size() > 0 && !tail.is_last_open)
      settled.memory.push_back(tokens[tokens.size() - 1]);

    StringList decoded;
    if (decoder.decode_so_far) {
      tail = decoder.decode_so_far(tokens, decoded);
      settled.memory.push_back(tail.held);
    } else {
      decoder.decode(tokens, decoded);
    }
    tokens = std::move(decoded);
  }
  settled.text = tokens.joined();
  return settled;
}

std::string DecodeStream::take_new(const std::string& text) {
  std::size_t begin = state_.given_bytes;
  if (begin >= text.size()) return {};
  // Only after a prompt whose text has since changed, or in a state that no stream had.
  while (utf8::is_continuation(text[begin])) --begin;
  state_.given_bytes = text.size();
  return text.substr(begin);
}

void DecodeStream::drop_old_ids(const Settled& all) {
  std::vector<TokenId>& ids = state_.ids;
  if (ids.size() < kIdsWorthDropping || all.text.empty()) return;
  for (std::size_t kept = 2; kept < ids.size(); kept *= 2) {
    const Settled last = settle(std::span(ids).last(kept));
    if (last.text.empty() || last.memory != all.memory) continue;
    ids.erase(ids.begin(), ids.end() - static_cast<std::ptrdiff_t>(kept));
    state_.given_bytes = state_.given_bytes - all.text.size() + last.text.size();
    return;
  }
}

}  // namespace tokserve::tokenizers
