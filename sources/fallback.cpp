#include "sources/fallback.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <vector>

#include "chat/chat_templates.hpp"
#include "sources/file_names.hpp"
#include "sources/files_hash.hpp"
#include "sources/http_client.hpp"
#include "sources/model_version.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::sources {
namespace {

struct Trial {
  tokenizers::ModelFiles files;
  std::shared_ptr<const tokenizers::Tokenizer> tokenizer = {};
  bool is_pinned_whole = false;  // The operator has then vouched for these very files.
};

// Nothing if the files fail the pin, or make no tokenizer.
std::optional<Trial> try_to_build(const Snapshot& files, const WantedModel& wanted) {
  const std::string& pin = wanted.pin;
  try {
    Trial trial{to_model_files(files, wanted)};
    if (!pin.empty()) {
      leave_out_unpinned(trial.files, pin);
      const std::string hash = hash_of_files(trial.files);
      if (!matches_pin(pin, trial.files, hash)) return std::nullopt;
      trial.is_pinned_whole = pin == hash;
    }
    trial.tokenizer = tokenizers::load_tokenizer(trial.files);
    return trial;
  } catch (const LoadError&) {
    return std::nullopt;
  }
}

std::string advice_to_drop(const CachedCopy& copy) {
  return "; if that is meant, delete " + copy.folder.string();
}

}  // namespace

DownloadLimits limits_for(const FetchOptions& options, bool has_cached_copy) {
  return has_cached_copy && !options.must_fill_cache ? options.limits.impatient() : options.limits;
}

std::string stale_copy_warning(const FetchOptions& options, const std::string& source,
                               const std::string& cause, bool has_cached_copy) {
  const std::string outage = source + " cannot be downloaded (" + cause + ")";
  if (options.must_fill_cache) throw SourceUnreachable(outage);
  if (!has_cached_copy) throw SourceUnreachable(outage + ", and no whole copy is cached");
  return outage + ", so the cached copy is used";
}

std::string warning_of_unknown(const std::string& source,
                               const std::vector<std::string_view>& names) {
  return "the cache does not say whether " + source + " has " + list_of_names(names) +
         ", so it is served without; tokserve pull completes the copy";
}

void check_nothing_is_withheld(const Snapshot& files, const CachedCopy& copy,
                               std::string_view answer) {
  std::vector<std::string_view> names = names_in_doubt(files);
  std::erase_if(names, [&copy](std::string_view name) { return !has_file(copy.files, name); });
  if (names.empty()) return;
  throw TransferError(list_of_names(names) + ", which came before: " + std::string(answer) +
                      advice_to_drop(copy));
}

bool may_replace_cached_copy(const Snapshot& files, const CachedCopy& copy,
                             const WantedModel& wanted, const FetchOptions& options,
                             FetchedModel& model) {
  if (have_same_contents(files, copy.files)) return true;
  // Every model is fetched at once, but a build takes a core and much memory.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  std::optional<Trial> next = try_to_build(files, wanted);
  if (!next) return false;  // The caller's own build fails next, and says why.
  if (next->is_pinned_whole) return true;

  tokenizers::ModelFiles before;
  try {
    before = to_model_files(copy.files, wanted);
  } catch (const LoadError&) {
    return true;  // There is nothing to lose.
  }
  if (const std::string cut = ModelVersion(next->files).find_cut_file(ModelVersion(before));
      !cut.empty()) {
    throw LoadError(model.source + ": " + cut + advice_to_drop(copy));
  }
  const auto templates_of = [&next](const tokenizers::ModelFiles& version) {
    return chat::ChatTemplates(version, next->tokenizer->config());
  };
  const std::vector<std::string> faults = templates_of(next->files).warnings();
  if (faults.empty() || !templates_of(before).is_sound()) return true;
  const std::string failure = model.source + " does not replace its cached copy, since " +
                              faults.front() + advice_to_drop(copy);
  if (options.must_fill_cache) throw LoadError(failure);
  model.warnings.push_back(failure);
  return false;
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

}  // namespace tokserve::sources
