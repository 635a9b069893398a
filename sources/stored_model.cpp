#include "sources/stored_model.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "sources/cached_model.hpp"
#include "sources/fallback.hpp"
#include "sources/file_names.hpp"
#include "sources/http_client.hpp"
#include "sources/sha256.hpp"
#include "sources/snapshot_cache.hpp"
#include "tokenizers/formats/usual_names.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kLatestRef = "latest";
constexpr std::size_t kKeyDigits = 32;

bool brings_file(const WebAnswer& answer) { return answer.status == 200 || answer.status == 304; }
bool says_not_found(const WebAnswer& answer) {
  return answer.status == 404 || answer.status == 410;
}
bool is_refusal(const WebAnswer& answer) { return !brings_file(answer) && !says_not_found(answer); }

SnapshotFile file_in(WebAnswer& answer) {
  if (answer.status != 200) return {.content = {}, .is_in_doubt = is_refusal(answer)};
  // An ETag holds for one URL, and next time a redirect may lead to another.
  const bool is_redirected = answer.earlier_headers.contains("location");
  return {std::move(answer.body), is_redirected ? "" : answer.header("etag")};
}

// The address leads to no tokenizer's file that the caller may read.
class NothingThere : public LoadError {
 public:
  using LoadError::LoadError;
};

// A file's own name could not be trusted to stay within the cache's folder.
WantedModel with_names(WantedModel wanted, config::UrlParts url) {
  wanted.source = url.shown();
  if (!url.file.empty())
    wanted.file =
        url.file.ends_with(".json") ? tokenizers::ModelFiles::kTokenizerName : "tokenizer";
  url.file.clear();
  wanted.folder = url.shown();
  return wanted;
}

class StoredModel {
 public:
  StoredModel(const OpenStore& open_store, const config::UrlParts& url, const WantedModel& wanted,
              const FetchOptions& options)
      : store_(open_store(url)),
        url_(url),
        wanted_(with_names(wanted, url)),
        main_name_(url.file.empty() ? tokenizers::ModelFiles::kTokenizerName : wanted_.file),
        options_(options),
        cache_(
            options.cache_dir / url.scheme /
            sha256_hex(store_->identity() + "\n" + url.folder + url.file).substr(0, kKeyDigits)) {
    const auto id = cache_.resolve(kLatestRef);
    if (id) cache_.read_into(cached_, *id, wanted_.file);
    // Else the ETag of a damaged file would keep it here for ever.
    if (id != content_id(cached_)) cached_.clear();
  }

  [[nodiscard]] bool is_cached() const { return !cached_.empty(); }

  void find_cached(CachedModel& found) const {
    if (const auto id = cache_.resolve(kLatestRef)) found.add(cache_.path_of(*id), cached_);
  }

  FetchedModel fetch() {
    cache_.note_use(cache_.resolve(kLatestRef).value_or(""));
    FetchedModel model{{}, url_.shown(), {}, {}};
    const bool has_copy = is_whole(cached_, wanted_.file);
    const CachedCopy copy{cached_, cache_.folder()};
    Snapshot files;
    try {
      files = ask_for_all(limits_for(options_, has_copy));
      check_nothing_is_withheld(files, copy, "access is refused");
    } catch (const TransferError& error) {
      model.warnings.push_back(stale_copy_warning(options_, model.source, error.what(), has_copy));
      if (const auto unknown = unknown_names(cached_, wanted_.file); !unknown.empty()) {
        model.warnings.push_back(warning_of_unknown(model.source, unknown));
      }
      return with_files(std::move(model), std::move(cached_));
    }
    std::vector<std::string_view> refused = names_in_doubt(files);
    std::erase(refused, kListingName);
    if (!refused.empty()) {
      model.warnings.push_back(model.source + " is served without " + list_of_names(refused) +
                               ", which were refused: " +
                               "they may be absent, or closed to this caller. One who may list the "
                               "folder is told which");
    }
    if (files != cached_ &&
        (!has_copy || may_replace_cached_copy(files, copy, wanted_, options_, model))) {
      try_to_cache(options_, model, [&] { store(files); });
    }
    return with_files(std::move(model), std::move(files));
  }

 private:
  Snapshot ask_for_all(const DownloadLimits& limits) {
    Snapshot files;
    for (auto names = unknown_names(files, wanted_.file); !names.empty();
         names = unknown_names(files, wanted_.file)) {
      if (std::erase(names, kListingName) > 0)
        files.emplace(kListingName, listing_as_file(store_->list(limits)));
      if (!names.empty()) ask(names, limits, files);
      const bool is_withheld = files.at(main_name_).is_in_doubt && has_file(cached_, main_name_);
      if (is_withheld || (!url_.file.empty() && !has_file(files, main_name_))) refuse(main_name_);
    }
    if (!has_any_file(files)) refuse(main_name_);
    // A store that says 404 of other files means its refusals.
    const auto is_not_found = [](const auto& entry) { return says_not_found(entry.second); };
    for (const auto& [name, answer] : failures_) {
      if (is_refusal(answer) && std::ranges::any_of(failures_, is_not_found)) refuse(name);
    }
    return files;
  }

  void ask(const std::vector<std::string_view>& names, const DownloadLimits& limits,
           Snapshot& files) {
    std::vector<WantedFile> wanted;
    wanted.reserve(names.size());
    for (const std::string_view name : names) {
      const auto cached = cached_.find(name);
      const bool is_named = name == wanted_.file;
      wanted.push_back({.name = is_named ? url_.file : std::string(name),
                        .etag = cached == cached_.end() ? "" : cached->second.etag,
                        .may_be_folder = is_named && url_.may_be_file});
    }
    std::vector<WebAnswer> answers = download_files(
        wanted, [&](const std::vector<WantedFile>& some) { return store_->get(some, limits); });
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string name(names[i]);
      WebAnswer& answer = answers[i];
      // A folder shows as its index, or in a bucket as an empty object.
      if (wanted[i].may_be_folder && answer.status == 200 &&
          (answer.body.empty() || is_web_page(answer.body))) {
        throw NothingThere(wanted_.source + ": not found: " +
                           (answer.body.empty() ? "it is empty" : "a web page came in its place"));
      }
      if (!brings_file(answer)) failures_[name] = answer;
      if (is_refusal(answer) && !store_->may_mean_absent(answer)) refuse(name);
      files[name] = answer.status == 304 ? cached_.at(name) : file_in(answer);
    }
  }

  [[noreturn]] void refuse(const std::string& name) const {
    const WebAnswer& answer = failures_.at(name);
    std::string advice = says_not_found(answer)
                             ? "not found: check the address, which must be that of a tokenizer's "
                               "file, or of a folder with one in it"
                             : store_->explain_refusal(answer);
    if (advice.empty()) advice = "the server refused the request";
    // A file's own name is in the address already, as far as it may be shown.
    const std::string message = wanted_.source + ": " + advice + " (HTTP " +
                                std::to_string(answer.status) +
                                (name == wanted_.file ? "" : " for " + name) + ")";
    if (name == main_name_) throw NothingThere(message);
    throw LoadError(message);
  }

  void store(const Snapshot& files) const {
    const std::string id = content_id(files);
    cache_.store(id, files);
    cache_.point(kLatestRef, id);
  }

  [[nodiscard]] FetchedModel with_files(FetchedModel model, Snapshot files) const {
    model.files = to_model_files(std::move(files), wanted_);
    return model;
  }

  std::unique_ptr<FileStore> store_;
  config::UrlParts url_;
  WantedModel wanted_;
  std::string main_name_;  // Of the file that is asked for first.
  const FetchOptions& options_;
  SnapshotCache cache_;
  Snapshot cached_;
  std::map<std::string, WebAnswer> failures_;  // The answers that brought no file.
};

// If neither is there, the error is that of the likelier.
FetchedModel fetch_either(StoredModel& likelier, StoredModel& other) {
  try {
    return likelier.fetch();
  } catch (const NothingThere& error) {
    try {
      return other.fetch();
    } catch (const NothingThere&) {
      throw LoadError(error.what());
    }
  }
}

}  // namespace

void find_cached_from_store(const OpenStore& open_store, const config::UrlParts& url,
                            const FetchOptions& options, CachedModel& found) {
  StoredModel(open_store, url, {}, options).find_cached(found);
  if (url.may_be_file) StoredModel(open_store, url.as_file(), {}, options).find_cached(found);
}

FetchedModel fetch_from_store(const OpenStore& open_store, const config::UrlParts& url,
                              const WantedModel& wanted, const FetchOptions& options) {
  StoredModel as_given(open_store, url, wanted, options);
  if (!url.may_be_file) return as_given.fetch();
  const config::UrlParts file_url = url.as_file();
  StoredModel as_file(open_store, file_url, wanted, options);
  const bool is_file_likelier =
      !as_given.is_cached() &&
      (as_file.is_cached() || !tokenizers::usual_name_of(file_url.file).empty());
  return is_file_likelier ? fetch_either(as_file, as_given) : fetch_either(as_given, as_file);
}

}  // namespace tokserve::sources
