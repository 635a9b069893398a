#include "tokenizers/formats/vocabulary_files/assemble.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "tokenizers/formats/usual_names.hpp"
#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"

namespace tokserve::tokenizers {
namespace {

ClassDefaults defaults_of_class(KnownClass kind) {
  switch (kind) {
    case KnownClass::kMpNet:
      return {.tokens = {"<s>", "</s>", "[UNK]", "</s>", "<pad>", "<s>", "<mask>"},
              .makes_objects = true,
              .strips_before_mask = true};
    case KnownClass::kRoberta: return {{"<s>", "</s>", "<unk>", "</s>", "<pad>", "<s>", "<mask>"}};
    case KnownClass::kGpt2: return {{"<|endoftext|>", "<|endoftext|>", "<|endoftext|>"}};
    case KnownClass::kBert:
    case KnownClass::kDistilBert: break;
  }
  return {.tokens = {"", "", "[UNK]", "[SEP]", "[PAD]", "[CLS]", "[MASK]"},
          .returns_type_ids = kind == KnownClass::kBert};
}

const ModelFile& needed_file(const FoundFiles& found, std::string_view name) {
  if (const auto file = found.find(name); file != found.end()) return file->second;
  throw NeedsConversion("it lacks the " + std::string(name) + " that its class needs instead");
}

std::string describe_other_names() {
  std::string names = "vocab.txt, vocab.json";
  for (const std::string_view name : usual_names().subspan(1)) names.append(", ").append(name);
  return names;
}

void settle_class(FoundFiles& found, std::string_view source, ModelFiles& files) {
  if (!found.contains("vocab.txt") && !found.contains("vocab.json")) {
    throw LoadError(std::string(source) + " has no tokenizer.json, and none of " +
                    describe_other_names() + "; if its tokenizer has another name, give that " +
                    "file as the source");
  }
  const KnownClass kind = choose_known_class(files);
  ClassArguments arguments = read_class_arguments(defaults_of_class(kind), files, source);
  arguments.kind = kind;
  arguments.source = source;
  if (is_word_piece(arguments.kind)) {
    files.tokenizer.name = needed_file(found, "vocab.txt").name;
  } else {
    files.tokenizer.name = needed_file(found, "vocab.json").name + " with merges.txt";
    needed_file(found, "merges.txt");
    // The first of the originals is the vocabulary in use, whose hash may be pinned.
    found.erase("vocab.txt");
  }
  // The arguments have taken in these three files.
  std::string name = files.tokenizer_config ? files.tokenizer_config->name : std::string(source);
  files.tokenizer_config = {std::move(name), arguments.tokenizer_config};
  files.special_tokens_map.reset();
  files.added_tokens.reset();
  files.is_configured = true;
  files.class_arguments = std::make_shared<ClassArguments>(std::move(arguments));
}

std::string as_shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + '\'';
}

}  // namespace

bool has_class_for_vocabulary_files(const FoundFiles& found) {
  ModelFiles files;
  if (const auto file = found.find("config.json"); file != found.end()) files.config = file->second;
  if (const auto file = found.find("tokenizer_config.json"); file != found.end())
    files.tokenizer_config = file->second;
  try {
    std::ignore = choose_known_class(files);
  } catch (const NeedsConversion&) {
    return false;
  } catch (const LoadError&) {
    return true;  // A broken config must be reported, and not lead to another tokenizer.
  }
  return true;
}

void assemble_vocabulary_files(FoundFiles found, std::string_view source, ModelFiles& files) {
  check_has_fast_class(files, source);
  try {
    settle_class(found, source, files);
  } catch (const NeedsConversion& error) {
    advise_conversion(source, error.what());
  }
  const auto keep = [&](std::string_view name) {
    // Taken out, since added_tokens.json is in both lists.
    if (auto file = found.extract(std::string(name)))
      files.originals.push_back(std::move(file.mapped()));
  };
  std::ranges::for_each(ModelFiles::kVocabularyNames, keep);
  std::ranges::for_each(ModelFiles::kOptionalNames, keep);
}

void advise_conversion(std::string_view source, std::string_view reason) {
  const bool is_url = source.find("://") != std::string_view::npos;
  throw LoadError(std::string(source) + " has no tokenizer.json, and " + std::string(reason) +
                  ". Convert it, and serve the new folder: python -c 'import sys, transformers; "
                  "transformers.AutoTokenizer.from_pretrained(sys.argv[1])"
                  ".save_pretrained(sys.argv[2])' " +
                  (is_url ? "DOWNLOADED_FOLDER" : as_shell_word(source)) + " converted");
}

}  // namespace tokserve::tokenizers
