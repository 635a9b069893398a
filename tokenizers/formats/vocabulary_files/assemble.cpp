#include "tokenizers/formats/vocabulary_files/assemble.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "tokenizers/formats/vocabulary_files/class_arguments.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"

namespace tokserve::tokenizers {
namespace {

const ModelFile& needed_file(const FoundFiles& found, std::string_view name) {
  if (const auto file = found.find(name); file != found.end()) return file->second;
  throw NeedsConversion("it lacks the " + std::string(name) + " that its class needs instead");
}

void settle_class(FoundFiles& found, std::string_view source, ModelFiles& files) {
  if (!found.contains("vocab.txt") && !found.contains("vocab.json")) {
    throw NeedsConversion("no vocab.txt or vocab.json either");
  }
  ClassArguments arguments = read_class_arguments(choose_known_class(files), files, source);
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
