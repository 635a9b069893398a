#include "core/build_tokenizer.hpp"

#include <system_error>

#include "core/compiled_cache.hpp"
#include "core/sources/sha256.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve {
namespace {

void check_pin(const ModelSettings& model, const ModelFiles& files, const std::string& hash) {
  if (model.sha256.empty() || model.sha256 == hash) return;
  const std::string of_first_file = sha256_hex(files.contents().front());
  if (model.sha256 == of_first_file) return;
  throw LoadError("model " + model.name + " is pinned to the sha256 " + model.sha256 +
                  ", but that of its files is " + hash + ", and of its vocabulary's file alone " +
                  of_first_file);
}

}  // namespace

std::string hash_of_files(const ModelFiles& files) { return sha256_hex(files.contents()); }

BuiltTokenizer build_tokenizer(const ModelFiles& files, const ModelSettings& model,
                               const Settings& settings) {
  BuiltTokenizer built;
  built.hash = hash_of_files(files);
  check_pin(model, files, built.hash);
  const LoadOptions options{.kernel = settings.kernel};
  if (!settings.compiled_cache || settings.cache_dir.empty()) {
    built.tokenizer = load_tokenizer(files, options);
    return built;
  }

  const CompiledCacheEntry entry(settings.cache_dir, files, built.hash);
  built.tokenizer = entry.restore(options);
  built.is_from_cache = built.tokenizer != nullptr;
  if (built.is_from_cache) return built;

  std::string tables;
  tables.reserve(files.tokenizer.content.size());
  built.tokenizer = load_tokenizer(files, options, &tables);
  try {
    entry.store(tables);
  } catch (const std::system_error& error) {
    built.warnings.push_back(std::string("its compiled tables are not kept: ") + error.what());
  }
  return built;
}

}  // namespace tokserve
