#include "sources/stored_model.hpp"

#include <algorithm>
#include <utility>

#include "sources/fallback.hpp"
#include "sources/file_names.hpp"
#include "sources/http_client.hpp"
#include "sources/sha256.hpp"
#include "sources/snapshot_cache.hpp"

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

class StoredModel {
 public:
  StoredModel(FileStore& store, const config::UrlParts& url, std::string_view pin,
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
    const bool has_copy = is_whole(cached_);
    const CachedCopy copy{cached_, cache_.folder()};
    Snapshot files;
    try {
      ask_for_all(limits_for(options_, has_copy));
      files = take_files();
      check_nothing_is_withheld(files, copy, "access is refused");
    } catch (const TransferError& error) {
      model.warnings.push_back(stale_copy_warning(options_, model.source, error.what(), has_copy));
      if (const auto unknown = unknown_names(cached_); !unknown.empty()) {
        model.warnings.push_back(warning_of_unknown(model.source, unknown));
      }
      return with_files(std::move(model), std::move(cached_));
    }
    if (const auto refused = names_in_doubt(files); !refused.empty()) {
      model.warnings.push_back(model.source + " is served without " + list_of_names(refused) +
                               ", which were refused: " +
                               "they may be absent, or closed to this caller. One who may list the "
                               "folder is told which");
    }
    if (files != cached_ &&
        (!has_copy || may_replace_cached_copy(files, copy, pin_, options_, model))) {
      try_to_cache(options_, model, [&] { store(files); });
    }
    return with_files(std::move(model), std::move(files));
  }

 private:
  void ask_for_all(const DownloadLimits& limits) {
    ask(unknown_names({}), limits);
    const WebAnswer& tokenizer = answers_.at(tokenizers::ModelFiles::kTokenizerName);
    if (brings_file(tokenizer)) return;
    const bool is_withheld =
        is_refusal(tokenizer) && has_file(cached_, tokenizers::ModelFiles::kTokenizerName);
    if (url_.file.empty() && !is_withheld) {
      std::vector names(tokenizers::ModelFiles::kVocabularyNames.begin(),
                        tokenizers::ModelFiles::kVocabularyNames.end());
      std::erase_if(names, [this](std::string_view name) { return answers_.contains(name); });
      ask(names, limits);
      if (any_answer(brings_file)) return;
    }
    refuse(tokenizers::ModelFiles::kTokenizerName);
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
      if (is_refusal(answer) && !store_.may_mean_absent(answer)) refuse(names[i]);
    }
  }

  Snapshot take_files() {
    Snapshot files;
    for (auto& [name, answer] : answers_) {
      // A store that says 404 of other files means its refusals.
      if (is_refusal(answer) && any_answer(says_not_found)) refuse(name);
      const std::string key(name);
      files[key] = answer.status == 304 ? cached_.at(key) : file_in(answer);
    }
    return files;
  }

  [[nodiscard]] bool any_answer(bool (*test)(const WebAnswer&)) const {
    return std::ranges::any_of(answers_, [&](const auto& entry) { return test(entry.second); });
  }

  [[nodiscard]] std::string remote_name(std::string_view name) const {
    return name == tokenizers::ModelFiles::kTokenizerName && !url_.file.empty() ? url_.file
                                                                                : std::string(name);
  }

  [[noreturn]] void refuse(std::string_view name) const {
    const WebAnswer& answer = answers_.at(name);
    std::string advice = says_not_found(answer)
                             ? "not found: check the address, which must be that of a folder with "
                               "a tokenizer in it, or of a .json file"
                             : store_.explain_refusal(answer);
    if (advice.empty()) advice = "the server refused the request";
    // A file's own name is in the address already, as far as it may be shown.
    const bool is_named = name == tokenizers::ModelFiles::kTokenizerName && !url_.file.empty();
    throw LoadError(url_.shown() + ": " + advice + " (HTTP " + std::to_string(answer.status) +
                    (is_named ? "" : " for " + std::string(name)) + ")");
  }

  void store(const Snapshot& files) const {
    const std::string id = content_id(files);
    cache_.store(id, files);
    cache_.point(kLatestRef, id);
  }

  [[nodiscard]] FetchedModel with_files(FetchedModel model, Snapshot files) const {
    config::UrlParts folder = url_;
    folder.file.clear();
    model.files = to_model_files(std::move(files), folder.shown());
    if (!url_.file.empty()) model.files.tokenizer.name = model.source;
    return model;
  }

  FileStore& store_;
  const config::UrlParts& url_;
  std::string_view pin_;
  const FetchOptions& options_;
  SnapshotCache cache_;
  Snapshot cached_;
  std::map<std::string_view, WebAnswer> answers_;  // By the names of ModelFiles.
};

}  // namespace

FetchedModel fetch_from_store(FileStore& store, const config::UrlParts& url, std::string_view pin,
                              const FetchOptions& options) {
  return StoredModel(store, url, pin, options).fetch();
}

}  // namespace tokserve::sources
