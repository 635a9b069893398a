#include "core/sources/fallback.hpp"

#include <mutex>
#include <system_error>

#include "core/sources/files_hash.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve {

DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy) {
  return has_cached_copy && !options.must_fill_cache ? options.limits.impatient() : options.limits;
}

std::string excuse_outage(const FetchOptions& options, const std::string& source,
                          const std::string& cause, bool has_cached_copy) {
  const std::string outage = source + " cannot be downloaded (" + cause + ")";
  if (options.must_fill_cache) throw SourceUnreachable(outage);
  if (!has_cached_copy) throw SourceUnreachable(outage + ", and no whole copy is cached");
  return outage + ", so the cached copy is used";
}

bool may_replace_cached_copy(const Snapshot& files, std::string_view pin) {
  // Every model is fetched at once, but a build takes a core and much memory.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  try {
    const ModelFiles model = to_model_files(files, "");
    if (!pin.empty() && !matches_pin(pin, model, hash_of_files(model))) return false;
    return load_tokenizer(model) != nullptr;
  } catch (const LoadError&) {
    return false;  // The caller's own build fails next, and says why.
  }
}

void try_to_cache(const FetchOptions& options, FetchedModel& model,
                  const std::function<void()>& write) {
  try {
    write();
  } catch (const std::system_error& error) {
    const std::string failure = model.source + " could not be cached in " +
                                options.cache_dir.string() + ": " + error.code().message();
    if (options.must_fill_cache) throw LoadError(failure + "; name another with --cache-dir");
    model.warnings.push_back(failure);
  }
}

}  // namespace tokserve
