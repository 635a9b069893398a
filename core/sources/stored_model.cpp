#include "core/sources/stored_model.hpp"

#include <algorithm>
#include <utility>

#include "core/sources/fallback.hpp"
#include "core/sources/http_client.hpp"
#include "core/sources/sha256.hpp"
#include "core/sources/snapshot_cache.hpp"

namespace tokserve {
namespace {

constexpr const char* kLatestRef = "latest";
constexpr std::size_t kKeyDigits = 32;

bool brings_file(const WebAnswer& answer) { return answer.status == 200 || answer.status == 304; }
bool says_not_found(const WebAnswer& answer) {
  return answer.status == 404 || answer.status == 410;
}

SnapshotFile file_in(WebAnswer& answer) {
  if (answer.status != 200) return {};
  // An ETag holds for one URL, and next time a redirect may lead to another.
  const bool is_redirected = answer.earlier_headers.contains("location");
  return {std::move(answer.body), is_redirected ? "" : answer.header("etag")};
}

class StoredModel {
 public:
  StoredModel(FileStore& store, const UrlParts& url, std::string_view pin,
              const FetchOptions& options)
      : store_(store),
        url_(url),
        pin_(pin),
        options_(options),
        cache_(options.cache_dir / url.scheme /
               sha256_hex(store.identity() + "\n" + url.folder + url.file).substr(0, kKeyDigits)) {
    const auto id = cache_.resolve(kLatestRef);
    if (id) cache_.read_into(cached_, *id);
    // Else the ETag of a damaged file would keep it here for ever.
    if (id != content_id(cached_)) cached_.clear();
  }

  FetchedModel fetch() {
    FetchedModel model{{}, url_.shown(), {}, {}};
    const bool has_copy = unknown_names(cached_).empty();
    try {
      ask_for_all(limits_for(options_, has_copy));
    } catch (const TransferError& error) {
      model.warnings.push_back(excuse_outage(options_, model.source, error.what(), has_copy));
      return with_files(std::move(model), std::move(cached_));
    }
    if (const auto refused = refused_names(); !refused.empty()) {
      model.warnings.push_back(model.source + " is served without " + list_of_names(refused) +
                               ", which were refused: " +
                               "they may be absent, or closed to this caller. One who may list the "
                               "folder is told which");
    }

    Snapshot files;
    bool is_new = false;
    for (auto& [name, answer] : answers_) {
      const auto cached = cached_.find(name);
      if (answer.status == 304) {
        files.insert(cached_.extract(cached));
        continue;
      }
      const SnapshotFile& file = files[std::string(name)] = file_in(answer);
      is_new = is_new || cached == cached_.end() || cached->second != file;
    }
    if (is_new && (!has_copy || may_replace_cached_copy(files, pin_))) {
      try_to_cache(options_, model, [&] { store(files); });
    }
    return with_files(std::move(model), std::move(files));
  }

 private:
  void ask_for_all(const DownloadLimits& limits) {
    ask(unknown_names({}), limits);
    if (brings_file(answers_.at(ModelFiles::kTokenizerName))) return;
    if (url_.file.empty()) {
      ask({ModelFiles::kOlderLayoutNames.begin(), ModelFiles::kOlderLayoutNames.end()}, limits);
      if (any_answer(brings_file)) return;
    }
    refuse(ModelFiles::kTokenizerName);
  }

  void ask(const std::vector<std::string_view>& names, const DownloadLimits& limits) {
    std::vector<WantedFile> wanted;
    wanted.reserve(names.size());
    for (const std::string_view name : names) {
      const auto cached = cached_.find(name);
      wanted.push_back({remote_name(name), cached == cached_.end() ? "" : cached->second.etag});
    }
    std::vector<WebAnswer> answers = store_.get(wanted, limits);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const WebAnswer& answer = answers_[names[i]] = std::move(answers[i]);
      if (!brings_file(answer) && !says_not_found(answer) && !store_.may_mean_absent(answer)) {
        refuse(names[i]);
      }
    }
  }

  // Those that may be absent. A store that says 404 of other files means its refusals.
  [[nodiscard]] std::vector<std::string_view> refused_names() const {
    std::vector<std::string_view> names;
    for (const auto& [name, answer] : answers_) {
      if (!brings_file(answer) && !says_not_found(answer)) names.push_back(name);
    }
    if (!names.empty() && any_answer(says_not_found)) refuse(names.front());
    return names;
  }

  [[nodiscard]] bool any_answer(bool (*test)(const WebAnswer&)) const {
    return std::ranges::any_of(answers_, [&](const auto& entry) { return test(entry.second); });
  }

  [[nodiscard]] std::string remote_name(std::string_view name) const {
    return name == ModelFiles::kTokenizerName && !url_.file.empty() ? url_.file : std::string(name);
  }

  [[noreturn]] void refuse(std::string_view name) const {
    const WebAnswer& answer = answers_.at(name);
    std::string advice = says_not_found(answer)
                             ? "not found: check the address, which must be that of a folder with "
                               "a tokenizer in it, or of a .json file"
                             : store_.explain_refusal(answer);
    if (advice.empty()) advice = "the server refused the request";
    // A file's own name is in the address already, as far as it may be shown.
    const bool is_named = name == ModelFiles::kTokenizerName && !url_.file.empty();
    throw LoadError(url_.shown() + ": " + advice + " (HTTP " + std::to_string(answer.status) +
                    (is_named ? "" : " for " + std::string(name)) + ")");
  }

  void store(const Snapshot& files) const {
    const std::string id = content_id(files);
    cache_.store(id, files);
    cache_.point(kLatestRef, id);
  }

  [[nodiscard]] FetchedModel with_files(FetchedModel model, Snapshot files) const {
    UrlParts folder = url_;
    folder.file.clear();
    model.files = to_model_files(std::move(files), folder.shown());
    if (!url_.file.empty()) model.files.tokenizer.name = model.source;
    return model;
  }

  FileStore& store_;
  const UrlParts& url_;
  std::string_view pin_;
  const FetchOptions& options_;
  SnapshotCache cache_;
  Snapshot cached_;
  std::map<std::string_view, WebAnswer> answers_;  // By the names of ModelFiles.
};

}  // namespace

FetchedModel fetch_from_store(FileStore& store, const UrlParts& url, std::string_view pin,
                              const FetchOptions& options) {
  return StoredModel(store, url, pin, options).fetch();
}

}  // namespace tokserve
