#include "core/build_tokenizer.hpp"

#include "core/sources/sha256.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve {

std::string hash_of_files(const ModelFiles& files) { return sha256_hex(files.contents()); }

BuiltTokenizer build_tokenizer(const ModelFiles& files, const ModelSettings& model,
                               const Settings& settings) {
  BuiltTokenizer built;
  built.hash = hash_of_files(files);
  if (!model.sha256.empty() && model.sha256 != built.hash) {
    throw LoadError(model.name + ": its files have the sha256 " + built.hash + ", not " +
                    model.sha256);
  }
  built.tokenizer = load_tokenizer(files, {.kernel = settings.kernel});
  return built;
}

}  // namespace tokserve
