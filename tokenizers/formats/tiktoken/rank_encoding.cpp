#include "tokenizers/formats/tiktoken/rank_encoding.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string_view>
#include <tuple>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/python_json.hpp"
#include "tokenizers/formats/tokenizer_class.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers {
namespace {

AddedToken special_token_of_ranks(const std::string& content, TokenId id,
                                  const Vocabulary& vocabulary) {
  const auto refuse = [&](const std::string& problem) {
    throw LoadError("the special token " + in_quotes(content) + " " + problem);
  };
  if (content.empty() || !utf8::is_valid(content)) refuse("must be text in UTF-8");
  if (id >= kIdLimit) refuse("must have an id below " + std::to_string(kIdLimit));
  if (vocabulary.token(id))
    refuse("has the id " + std::to_string(id) + ", which is that of an ordinary token");
  if (std::string bytes; byte_alphabet::unspell(content, bytes) && bytes != content)
    refuse("has letters that stand for bytes in the other tokens, so it could not be decoded");
  AddedToken token;
  token.content = content;
  token.id = id;
  token.special = token.keeps_id = true;
  return token;
}

TemplateStep template_with_first(const std::string& content, TokenId id) {
  const auto pieces = [&](std::uint32_t input) {
    std::vector<TemplatePiece> two(2, TemplatePiece(1));
    two[0][0].token = content;
    two[0][0].id = id;
    two[1][0].input = input;
    two[0][0].type_id = two[1][0].type_id = input;
    return two;
  };
  TemplateStep step{pieces(0), pieces(0)};
  for (TemplatePiece& piece : pieces(1)) step.pair.push_back(std::move(piece));
  return step;
}

}  // namespace

TokenizerSpec spec_of_ranks(const RankedTokens& tokens, const RankEncoding& encoding,
                            std::string pattern_place) {
  TokenizerSpec read{bpe_of_ranks(tokens), {}};
  spec::Components& components = read.components;
  for (const auto& [content, id] : encoding.special_tokens) {
    components.added_tokens
        .emplace_back(special_token_of_ranks(content, id, spec::vocabulary_of(read.model)))
        .normalized = encoding.normalizes;
  }
  if (encoding.normalizes) components.normalizers.steps.emplace_back(UnicodeForm::kNfcOfUnicode14);
  const spec::Split words{
      {encoding.pattern, /*is_regex=*/true, std::move(pattern_place), RegexSyntax::kFancyRegex},
      SplitBehavior::kRemoved,
      /*invert=*/true};
  components.pre_tokenizers = {{words, spec::ByteLevel{.use_regex = false}}, 1};
  components.decoders.emplace_back(spec::ByteLevelDecoder{});
  components.text_limits = encoding.text_limits;
  components.defaults.split_special_tokens = !encoding.parses_special_tokens;

  for (const ModelConfig::NamedToken& named : encoding.named_tokens) {
    const auto token =
        std::ranges::find(components.added_tokens, named.content, &AddedToken::content);
    if (token == components.added_tokens.end()) continue;
    components.defaults.named_tokens.push_back(named);
    if (named.role == "bos_token")
      components.post_processors.emplace_back(template_with_first(token->content, token->id));
  }
  return read;
}

void keep_config_of_ranks(ModelFiles& files) {
  constexpr std::array<std::string_view, 5> kKeptKeys = {
      "chat_template", "model_max_length", "padding_side", "truncation_side", "model_input_names"};
  if (!files.tokenizer_config && !files.config) return;
  // A class that transformers lacks adds nothing, whatever model config.json names.
  nlohmann::json kept = {{"tokenizer_class", "tiktoken"}};
  if (const auto& file = files.tokenizer_config) {
    in_file(*file, [&] {
      std::ignore = JsonDocument(file->content);  // It names any fault.
      const auto given = nlohmann::json::parse(as_strict_json(file->content), nullptr, false);
      if (!given.is_object()) throw LoadError("it cannot be read as JSON");
      for (const auto& [key, value] : given.items()) {
        if (std::ranges::count(kKeptKeys, key) + std::ranges::count(kTokenRoles, key) > 0)
          kept[key] = value;
      }
    });
  }
  files.tokenizer_config = {
      files.tokenizer_config ? files.tokenizer_config->name : files.tokenizer.name, kept.dump()};
}

}  // namespace tokserve::tokenizers
