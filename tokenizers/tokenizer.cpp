#include "tokenizers/tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {

Tokenizer::Tokenizer(std::unique_ptr<const Pipeline> pipeline, ModelConfig config)
    : pipeline_(std::move(pipeline)), config_(std::move(config)) {}

Tokenizer::~Tokenizer() = default;

Kernel Tokenizer::kernel() const noexcept { return pipeline_->kernel; }

std::string_view Tokenizer::family() const noexcept { return pipeline_->model->family(); }

bool Tokenizer::accepts_prefix_space() const noexcept { return pipeline_->accepts_prefix_space; }

std::size_t Tokenizer::vocabulary_size() const noexcept {
  const Vocabulary& vocabulary = pipeline_->model->vocabulary();
  const auto is_new = [&](const AddedToken& token) { return !vocabulary.find(token.content); };
  return vocabulary.size() +
         static_cast<std::size_t>(std::ranges::count_if(pipeline_->added_tokens->all(), is_new));
}

std::optional<TokenId> Tokenizer::token_to_id(std::string_view token) const noexcept {
  if (const AddedToken* added = pipeline_->added_tokens->find(token)) return added->id;
  return pipeline_->model->vocabulary().find(token);
}

std::optional<std::string_view> Tokenizer::id_to_token(TokenId id) const noexcept {
  if (const AddedToken* added = pipeline_->added_tokens->find(id)) return added->spelling;
  return pipeline_->model->vocabulary().token(id);
}

std::vector<Tokenizer::SpecialToken> Tokenizer::special_tokens() const {
  std::vector<SpecialToken> special;
  for (const AddedToken& token : pipeline_->added_tokens->all()) {
    if (token.special) special.push_back({token.content, token.id});
  }
  return special;
}

TokenId Tokenizer::id_limit() const noexcept {
  TokenId limit = pipeline_->model->vocabulary().id_limit();
  const auto& added = pipeline_->added_tokens->all();
  if (!added.empty()) limit = std::max(limit, added.back().id + 1);
  for (const bool is_pair : {false, true}) {
    for (const Layout::Item& item : pipeline_->post_processor.layout(is_pair, true).items) {
      limit = std::max(limit, item.id + 1);
    }
  }
  return limit;
}

bool Tokenizer::can_decode(TokenId id) const noexcept {
  return id < config_.architecture.vocab_size || id_to_token(id).has_value();
}

std::string Tokenizer::decode(std::span<const TokenId> ids, bool skip_special_tokens) const {
  StringList tokens;
  for (const TokenId id : ids) {
    if (const auto token = token_to_decode(id, skip_special_tokens)) tokens.push_back(*token);
  }
  return decode_tokens(std::move(tokens));
}

std::optional<std::string_view> Tokenizer::token_to_decode(TokenId id,
                                                           bool skip_special_tokens) const {
  const auto token = id_to_token(id);
  if (!token && !can_decode(id))
    throw InputError("the id " + std::to_string(id) + " is not in the vocabulary", "input_ids");
  if (!token || !skip_special_tokens) return token;
  // The reference goes by the string, so a special token that normalization changes stays.
  const AddedToken* spelled = pipeline_->added_tokens->find(*token);
  if (spelled == nullptr && config_.skips_respelled_tokens)
    spelled = pipeline_->added_tokens->find(id);
  if (spelled == nullptr || !spelled->special || (spelled->keeps_id && spelled->id != id))
    return token;
  const std::vector<Decoder>& decoders = pipeline_->decoders;
  if (!decoders.empty() && decoders.front().sees_skipped_tokens) return "";
  return std::nullopt;
}

std::string Tokenizer::decode_tokens(StringList tokens) const {
  for (const Decoder& decoder : pipeline_->decoders) {
    StringList decoded;
    decoder.decode(tokens, decoded);
    tokens = std::move(decoded);
  }
  return tokens.joined();
}

}  // namespace tokserve::tokenizers
