#include "core/loading/build_tokenizer.hpp"

#include <future>
#include <system_error>

#include "base/errors.hpp"
#include "core/loading/compiled_cache.hpp"
#include "sources/files_hash.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::core {
namespace {

void check_pin(const config::ModelSettings& model, const tokenizers::ModelFiles& files,
               const std::string& hash) {
  if (sources::matches_pin(model.sha256, files, hash)) return;
  throw LoadError("model " + model.name + " is pinned to the sha256 " + model.sha256 +
                  ", but that of its files is " + hash + ", and of its vocabulary's file alone " +
                  sources::hash_of_vocabulary(files));
}

void restore_or_build(const CompiledCacheEntry& entry, const tokenizers::ModelFiles& files,
                      const tokenizers::LoadOptions& options, BuiltTokenizer& built) {
  built.tokenizer = entry.restore(options);
  built.is_from_cache = built.tokenizer != nullptr;
  if (built.is_from_cache) return;

  std::string tables;
  tables.reserve(files.contents().front().size());
  built.tokenizer = tokenizers::load_tokenizer(files, options, &tables);
  try {
    entry.store(tables);
  } catch (const std::system_error& error) {
    built.warnings.push_back(std::string("the compiled tables are not kept: ") + error.what());
  }
}

}  // namespace

BuiltTokenizer build_tokenizer(const tokenizers::ModelFiles& files,
                               const config::ModelSettings& model,
                               const config::Settings& settings) {
  const std::shared_future hash =
      std::async([&files] { return sources::hash_of_files(files); }).share();
  if (!model.sha256.empty()) check_pin(model, files, hash.get());
  const tokenizers::LoadOptions options{.kernel = settings.kernel};
  BuiltTokenizer built;
  if (settings.compiled_cache && !settings.cache_dir.empty()) {
    restore_or_build({settings.cache_dir, files, hash}, files, options, built);
  } else {
    built.tokenizer = tokenizers::load_tokenizer(files, options);
  }
  built.hash = hash.get();
  return built;
}

}  // namespace tokserve::core
