#include "tokenizers/token_piece.hpp"

#include <optional>
#include <string_view>

#include "base/utf8.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {

std::string token_piece(const Tokenizer& tokenizer, TokenId id) {
  const Pipeline& pipeline = tokenizer.pipeline();
  const AddedToken* added = pipeline.added_tokens->find(id);
  if (added != nullptr && added->special) return added->content;

  const std::optional<std::string_view> token = pipeline.token(id);
  if (!token) return {};
  std::string piece(added != nullptr ? added->content : *token);
  for (const Decoder& decoder : pipeline.decoders) {
    if (!decoder.make_piece || (added != nullptr && !decoder.applies_to_added_pieces)) continue;
    if (!utf8::is_valid(piece)) break;
    decoder.make_piece(piece);
  }
  return piece;
}

bool is_special_token(const Tokenizer& tokenizer, TokenId id) noexcept {
  const AddedToken* added = tokenizer.pipeline().added_tokens->find(id);
  return added != nullptr && added->special;
}

}  // namespace tokserve::tokenizers
