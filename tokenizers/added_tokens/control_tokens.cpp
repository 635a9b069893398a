#include "tokenizers/added_tokens/control_tokens.hpp"

#include <algorithm>

#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// A normalizer may give a token a space, or the marker for one, that is not the token's own.
bool is_blank_edge(char32_t code) { return unicode::is_whitespace(code) || code == U'▁'; }

}  // namespace

void ControlTokens::add(const AddedToken& token, const Vocabulary& vocabulary,
                        Author least_trusted) {
  const TokenId id = token.id;
  if (id >= is_control_.size()) {
    is_control_.resize(id + 1);
    is_templates_own_.resize(id + 1);
  }
  is_control_[id] = true;
  if (least_trusted == Author::kTemplate) is_templates_own_[id] = true;
  has_normalized_ = has_normalized_ || token.normalized;
  has_model_tokens_ = has_model_tokens_ || vocabulary.token(id).has_value();
}

std::vector<TokenId> ControlTokens::ids() const {
  std::vector<TokenId> ids;
  for (TokenId id = 0; id < is_control_.size(); ++id) {
    if (is_control_[id]) ids.push_back(id);
  }
  return ids;
}

bool ControlFilter::permits(TokenId id, const TextView& spelling) const {
  const Author limit = tokens.least_trusted(id);
  if (limit == Author::kRequest) return true;

  const auto may_spell = [limit](Author author) { return author <= limit; };
  // Nearly always it is the template's own marker, as it stands.
  if (spelling.origins == nullptr && spelling.bytes.data() == block.data() + spelling.base &&
      std::all_of(authors + spelling.base, authors + spelling.base + spelling.size(), may_spell)) {
    return true;
  }

  // Normal forms reorder marks, so the first origin need not be the lowest.
  std::size_t begin = block.size();
  std::size_t end = 0;
  for (std::size_t i = 0; i < spelling.size(); ++i) {
    const std::size_t origin = spelling.origin(i) & ~kEmptyOrigin;
    begin = std::min(begin, origin);
    end = std::max(end, std::min(origin + 1, block.size()));
  }
  if (begin >= end) return false;
  while (utf8::is_continuation(block[begin])) --begin;
  while (end < block.size() && utf8::is_continuation(block[end])) ++end;

  const auto has_several = [&] { return begin + utf8::size_from_lead(block[begin]) < end; };
  while (has_several() && is_blank_edge(utf8::at(block, begin).code)) {
    begin += utf8::size_from_lead(block[begin]);
  }
  while (has_several() && is_blank_edge(utf8::before(block, end).code)) {
    end -= utf8::before(block, end).size;
  }
  return std::all_of(authors + begin, authors + end, may_spell);
}

}  // namespace tokserve::tokenizers
