#include "tokenizers/formats/token_attributes.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizers/formats/resolve_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

using TokensByRole = std::array<std::string_view, kTokenRoles.size()>;

// The special tokens of the common classes, but for padding.
constexpr auto kWordPieceCustoms =
    std::to_array<TokensByRole>({{"", "", "[UNK]", "[SEP]", "", "[CLS]", "[MASK]"}});
constexpr auto kOtherCustoms = std::to_array<TokensByRole>({
    {"<s>", "</s>", "<unk>", "</s>", "", "<s>", "<mask>"},
    {"<s>", "</s>", "<unk>"},
    {"", "</s>", "<unk>"},
    {"<|startoftext|>", "<|endoftext|>", "<|endoftext|>"},
    {"<|endoftext|>", "<|endoftext|>", "<|endoftext|>"},
});

bool is_sentinel(std::string_view token) { return token.starts_with("<extra_id_"); }

bool needs_no_role(std::string_view token) {
  return token == "[PAD]" || token == "<pad>" || is_sentinel(token) || token.ends_with("s>NOTUSED");
}

// A part of the set will not do: XLNet has all of RoBERTa's tokens, in other roles.
const TokensByRole* find_custom(std::string_view family, std::span<const std::string> special,
                                std::span<const std::string> unexplained) {
  using Customs = std::span<const TokensByRole>;
  const Customs customs = family == "WordPiece" ? Customs(kWordPieceCustoms) : kOtherCustoms;
  const auto found = std::ranges::find_if(customs, [&](const TokensByRole& custom) {
    const auto is_in_file = [&](std::string_view token) {
      return token.empty() || std::ranges::count(special, token) > 0;
    };
    const auto is_in_custom = [&](std::string_view token) {
      return std::ranges::count(custom, token) > 0;
    };
    return std::ranges::all_of(custom, is_in_file) &&
           std::ranges::all_of(unexplained, is_in_custom);
  });
  return found != customs.end() ? &*found : nullptr;
}

}  // namespace

void resolve_token_attributes(const ConfigFiles& config, const spec::Defaults& defaults,
                              const Pipeline& pipeline, ModelConfig& resolved) {
  SpecialTokensIn5 given = special_tokens_in_5(config, defaults);
  auto& roles = resolved.token_roles.emplace(std::move(given.roles));
  auto& extra = resolved.extra_special_tokens = std::move(given.extra);
  const auto is_pad = [](const auto& named) { return named.role == kTokenRoles[kPadRole]; };
  if (!std::ranges::all_of(roles, is_pad)) return;

  std::vector<std::string> special;
  std::vector<std::string> unexplained;
  for (const AddedToken& token : pipeline.added_tokens->all()) {
    if (!token.special) continue;
    special.push_back(token.content);
    if (!needs_no_role(token.content) && token.content != resolved.pad_token)
      unexplained.push_back(token.content);
  }
  if (const TokensByRole* custom = find_custom(pipeline.model->family(), special, unexplained)) {
    for (std::size_t role = 0; role < kTokenRoles.size(); ++role) {
      if (!(*custom)[role].empty() && !declines_role(config, role))
        roles.push_back({std::string(kTokenRoles[role]), std::string((*custom)[role])});
    }
    if (extra.empty()) std::ranges::copy_if(special, std::back_inserter(extra), is_sentinel);
  } else if (!unexplained.empty()) {
    resolved.token_roles.reset();
    extra = std::move(special);
  }
}

}  // namespace tokserve::tokenizers
