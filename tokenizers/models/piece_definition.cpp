#include "tokenizers/models/piece_definition.hpp"

#include <algorithm>

#include "base/utf8.hpp"

namespace tokserve::tokenizers {

bool PieceDefinition::is_text(TokenId id) const noexcept {
  using enum PieceType;
  const PieceType type = types[id];
  if (type != kNormal && type != kUserDefined && (type != kUnused || algorithm != Algorithm::kBpe))
    return false;
  const std::string_view piece = *pieces.token(id);
  return !piece.empty() && (pieces.size() == types.size() || pieces.find(piece) == id);
}

std::optional<TokenId> PieceDefinition::unknown() const noexcept {
  const auto found = std::ranges::find(types, PieceType::kUnknown);
  if (found == types.end()) return std::nullopt;
  return static_cast<TokenId>(found - types.begin());
}

bool PieceDefinition::knows(char32_t character) const {
  const auto id = pieces.find(utf8::encode(character));
  return id && is_text(*id) && types[*id] != PieceType::kUnused;
}

}  // namespace tokserve::tokenizers
