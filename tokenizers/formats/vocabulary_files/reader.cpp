#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/messages.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/merges.hpp"
#include "tokenizers/formats/vocabulary_files/assemble.hpp"
#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"
#include "tokenizers/formats/vocabulary_files/tables.hpp"

// Sets up each component as the constructor of the model's class does.
namespace tokserve::tokenizers {
namespace {

const std::string& token_of_role(const ClassArguments& arguments, std::string_view role) {
  const auto found = arguments.named_tokens.find(role);
  if (found != arguments.named_tokens.end() && !found->second.empty()) return found->second;
  advise_conversion(arguments.source, "its config files leave it without a " + std::string(role));
}

TokenizerSpec read_word_piece_files(const ModelFiles& files, const ClassArguments& arguments) {
  const ModelFile& file = *files.find("vocab.txt");
  Vocabulary vocabulary = read_vocab_txt(file);
  const std::string& unknown = token_of_role(arguments, "unk_token");
  if (!vocabulary.find(unknown))
    throw LoadError(file.name + ": it lacks the unknown token " + in_quotes(unknown));
  TokenizerSpec read{spec::WordPiece{std::move(vocabulary), unknown}, {}};
  read.components.normalizers.steps = {
      spec::BertNormalizer{.handle_chinese_chars = arguments.handle_chinese_chars,
                           .strip_accents = arguments.strip_accents,
                           .lowercase = arguments.lowercase}};
  read.components.pre_tokenizers.steps = {spec::BertPreTokenizer{}};
  read.components.decoders = {spec::WordPieceDecoder{}};
  return read;
}

TokenizerSpec read_bpe_files(const ModelFiles& files, const ClassArguments& arguments) {
  BpeDefinition bpe;
  bpe.vocabulary = read_vocab_json(*files.find("vocab.json"));
  const StringList merges = read_merges_txt(*files.find("merges.txt"));
  bpe.merges = in_file(files.tokenizer, [&] { return resolve_merges(merges, bpe.vocabulary, 0); });
  TokenizerSpec read{std::move(bpe), {}};
  read.components.pre_tokenizers.steps = {spec::ByteLevel{arguments.add_prefix_space}};
  read.components.decoders = {spec::ByteLevelDecoder{}};
  return read;
}

// A new token takes the next free id, whatever its file declares.
std::vector<AddedToken> numbered(std::vector<AddedToken> tokens, const Vocabulary& vocabulary) {
  std::erase_if(tokens, [](const AddedToken& token) { return token.content.empty(); });
  std::unordered_map<std::string_view, TokenId> new_ids;
  for (AddedToken& token : tokens) {
    const auto known = vocabulary.find(token.content);
    const auto next = static_cast<TokenId>(vocabulary.size() + new_ids.size());
    token.id = known ? *known : new_ids.try_emplace(token.content, next).first->second;
  }
  return tokens;
}

// The arguments are roles, or empty for no token. item_of(role) gives a role's token.
TemplateStep template_of_roles(std::string_view before_first, std::string_view after_each,
                               std::string_view before_second, const auto& item_of) {
  const auto add_text = [&](std::vector<TemplatePiece>& pieces, std::string_view before,
                            std::uint32_t input) {
    const auto add = [&](Layout::Item item) {
      item.type_id = input;
      pieces.push_back({std::move(item)});
    };
    Layout::Item text;
    text.input = input;
    if (!before.empty()) add(item_of(before));
    add(text);
    if (!after_each.empty()) add(item_of(after_each));
  };
  TemplateStep step;
  add_text(step.single, before_first, 0);
  step.pair = step.single;
  add_text(step.pair, before_second, 1);
  return step;
}

PostProcessorStep post_processor_of_class(const ClassArguments& arguments,
                                          const std::vector<AddedToken>& added_tokens) {
  const auto item_of = [&](std::string_view role) {
    Layout::Item item;
    item.token = token_of_role(arguments, role);
    // The class adds every token that has a role.
    item.id = std::ranges::find(added_tokens, item.token, &AddedToken::content)->id;
    return item;
  };
  const auto roberta = [&](bool trim_offsets, bool add_prefix_space) {
    Layout::Item sep = item_of("sep_token");
    return RobertaStep{item_of("cls_token"), std::move(sep), trim_offsets, add_prefix_space,
                       /*follows_request=*/true};
  };
  const auto role_if = [&](bool is_added, std::string_view role) {
    return is_added && arguments.named_tokens.contains(role) ? role : "";
  };
  switch (arguments.kind) {
    case KnownClass::kMpNet: return roberta(true, false);
    case KnownClass::kRoberta: return roberta(arguments.trim_offsets, arguments.add_prefix_space);
    case KnownClass::kGpt2: {
      const std::string_view bos = role_if(arguments.add_bos_token, "bos_token");
      return template_of_roles(bos, role_if(arguments.add_eos_token, "eos_token"), bos, item_of);
    }
    case KnownClass::kBert:
    case KnownClass::kDistilBert: break;
  }
  return template_of_roles("cls_token", "sep_token", "", item_of);
}

}  // namespace

TokenizerSpec read_vocabulary_files(const ModelFiles& files) {
  const ClassArguments& arguments = *files.class_arguments;
  TokenizerSpec read = is_word_piece(arguments.kind) ? read_word_piece_files(files, arguments)
                                                     : read_bpe_files(files, arguments);
  spec::Components& components = read.components;
  components.added_tokens = numbered(arguments.added_tokens, spec::vocabulary_of(read.model));
  components.post_processors = {post_processor_of_class(arguments, components.added_tokens)};
  return read;
}

}  // namespace tokserve::tokenizers
