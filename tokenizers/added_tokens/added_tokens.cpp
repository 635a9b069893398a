#include "tokenizers/added_tokens/added_tokens.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace tokserve::tokenizers {
namespace {

std::vector<AddedToken> number_and_spell(std::vector<AddedToken> declared, const TokenModel& model,
                                         const Normalizers& normalizers) {
  std::multimap<TokenId, AddedToken> by_id;
  Vocabulary ids;
  std::size_t next_id = model.first_added_id();
  TextBuffer content;
  TextBufferPair buffers;
  bool in_config = false;
  for (AddedToken& token : declared) {
    if (token.from_config && !std::exchange(in_config, true) && !by_id.empty()) {
      next_id = std::max<std::size_t>(model.first_added_id(), by_id.rbegin()->first + 1);
    }
    if (token.content.empty()) continue;
    auto id = ids.find(token.content);
    if (id) {
      token.special = token.special || by_id.find(*id)->second.special;
    } else {
      id = model.vocabulary().find(token.content);
    }
    if (!token.keeps_id) {
      token.id = id ? *id : static_cast<TokenId>(next_id++);
      by_id.erase(token.id);
    }
    ids.add(token.content, token.id);
    token.spelling =
        token.normalized
            ? normalize(normalizers, content.hold(token.content), {}, false, buffers).text.bytes
            : token.content;
    const TokenId key = token.id;
    by_id.emplace(key, std::move(token));
  }

  std::vector<AddedToken> tokens;
  tokens.reserve(by_id.size());
  for (auto& [id, token] : by_id) tokens.push_back(std::move(token));
  return tokens;
}

}  // namespace

AddedTokens::AddedTokens(std::vector<AddedToken> declared, TokenSearch search,
                         const TokenModel& model, const Normalizers& normalizers, Kernel kernel)
    : tokens_(number_and_spell(std::move(declared), model, normalizers)),
      in_raw_text_(finder(false, search, kernel)),
      in_normalized_text_(finder(true, search, kernel)) {
  for (std::size_t i = 0; i < tokens_.size(); ++i) places_.add(tokens_[i].content, i);
}

TokenFinder AddedTokens::finder(bool normalized, TokenSearch search, Kernel kernel) const {
  std::vector<const AddedToken*> chosen;
  for (const AddedToken& token : tokens_) {
    if (token.normalized == normalized && !token.spelling.empty()) chosen.push_back(&token);
  }
  return {std::move(chosen), search, kernel};
}

const AddedToken* AddedTokens::find(TokenId id) const noexcept {
  const auto found = std::ranges::lower_bound(tokens_, id, {}, &AddedToken::id);
  return found != tokens_.end() && found->id == id ? &*found : nullptr;
}

const AddedToken* AddedTokens::find(std::string_view content) const noexcept {
  const auto place = places_.find(content);
  return place ? &tokens_[*place] : nullptr;
}

}  // namespace tokserve::tokenizers
