#include <string>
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

TokenizerSpec read_word_piece_files(const ModelFiles& files, const ClassArguments& arguments) {
  const ModelFile& file = *files.find("vocab.txt");
  Vocabulary vocabulary = read_vocab_txt(file);
  const std::string& unknown = arguments.token_of_role("unk_token");
  if (!vocabulary.find(unknown))
    throw LoadError(file.name + ": it lacks the unknown token " + in_quotes(unknown));
  TokenizerSpec read{spec::WordPiece{std::move(vocabulary), unknown}, {}};
  const bool lowercase = arguments.switch_or("do_lower_case", true);
  read.components.normalizers.steps = {spec::BertNormalizer{
      .handle_chinese_chars = arguments.switch_or("tokenize_chinese_chars", true),
      .strip_accents = arguments.switch_or("strip_accents", lowercase),
      .lowercase = lowercase}};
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
  read.components.pre_tokenizers.steps = {
      spec::ByteLevel{arguments.is_on("add_prefix_space", false)}};
  read.components.decoders = {spec::ByteLevelDecoder{}};
  return read;
}

PostProcessorStep post_processor_of_class(const ClassArguments& arguments,
                                          const std::vector<AddedToken>& added_tokens) {
  const auto roberta = [&](bool trim_offsets, bool add_prefix_space) {
    Layout::Item sep = arguments.item_of_role("sep_token", added_tokens);
    return RobertaStep{arguments.item_of_role("cls_token", added_tokens), std::move(sep),
                       trim_offsets, add_prefix_space,
                       /*follows_request=*/true};
  };
  switch (arguments.kind) {
    case KnownClass::kMpNet: return roberta(true, false);
    case KnownClass::kRoberta:
      return roberta(arguments.switch_or("trim_offsets", true),
                     arguments.is_on("add_prefix_space", false));
    case KnownClass::kGpt2: return arguments.template_of_bos_and_eos(added_tokens);
    case KnownClass::kBert:
    case KnownClass::kDistilBert: break;
  }
  return arguments.template_of_roles("cls_token", "sep_token", /*repeats_first=*/false,
                                     added_tokens);
}

}  // namespace

TokenizerSpec read_vocabulary_files(const ModelFiles& files) {
  const ClassArguments& arguments = *files.class_arguments;
  try {
    TokenizerSpec read = is_word_piece(arguments.kind) ? read_word_piece_files(files, arguments)
                                                       : read_bpe_files(files, arguments);
    const Vocabulary& vocabulary = spec::vocabulary_of(read.model);
    spec::Components& components = read.components;
    components.added_tokens = arguments.numbered_tokens(vocabulary, vocabulary.size());
    components.post_processors = {post_processor_of_class(arguments, components.added_tokens)};
    return read;
  } catch (const NeedsConversion& error) {
    advise_conversion(arguments.source, error.what());
  }
}

}  // namespace tokserve::tokenizers
