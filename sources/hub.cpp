#include "sources/hub.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sources/fallback.hpp"
#include "sources/file_names.hpp"
#include "sources/hub_cache.hpp"
#include "sources/hub_settings.hpp"
#include "sources/listings.hpp"
#include "sources/wanted_file.hpp"
#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kStray404 = "a 404 without the hub's error code";

// Empty if the answer names none, as those of some mirrors do not.
std::string commit_of(const WebAnswer& answer) {
  std::string commit = answer.header("x-repo-commit");
  return is_commit(commit) ? commit : std::string();
}

bool says_file_is_absent(const WebAnswer& answer) {
  const std::string code = answer.header("x-error-code");
  return answer.status == 404 && (code.empty() || code == "EntryNotFound");
}

// Some mirrors never send the error code. Where it does come, a 404 without it is a proxy's.
bool has_stray_404(const Snapshot& files) {
  return !names_in_doubt(files).empty() && std::ranges::any_of(files, [](const auto& entry) {
    return !entry.second.content && !entry.second.is_in_doubt;
  });
}

WantedModel with_hub_names(WantedModel wanted, const config::SourceAddress& address) {
  wanted.source = address.default_name();
  wanted.file = address.file.substr(address.file.rfind('/') + 1);
  wanted.folder =
      address.file.empty() ? wanted.source : wanted.source.substr(0, wanted.source.rfind('/'));
  return wanted;
}

class HubModel {
 public:
  HubModel(const config::SourceAddress& address, const WantedModel& wanted,
           const FetchOptions& options, HttpClient& client)
      : wanted_(with_hub_names(wanted, address)),
        name_(wanted_.source),
        repository_(address.location),
        subfolder_(address.file.substr(0, address.file.rfind('/') + 1)),
        revision_(address.revision),
        options_(options),
        client_(client),
        hub_(read_hub_settings(options.environment)),
        cache_(address, options.cache_dir, hub_.standard_cache),
        cached_(cache_.read_latest()),
        limits_(limits_for(options, cached_.has_essentials())) {}

  FetchedModel fetch() {
    cache_.note_use(cached_.id);
    if (hub_.is_offline) return fetch_offline();
    try {
      // A commit never changes, so there is no need to ask where it leads.
      const std::string commit = is_commit(revision_) ? revision_ : ask_for_commit();
      if (commit.empty()) return complete_and_serve({.id = {}, .file = wanted_.file});
      if (commit != cached_.id) return complete_and_serve(cache_.read(commit));
      if (cached_.is_settled()) return store_and_serve(std::move(cached_));
      is_only_checking_ = is_whole(cached_.files, wanted_.file);
      return complete_and_serve(cached_);
    } catch (const TransferError& error) {
      // A mistyped folder ends up here too.
      const std::string subject = cached_.files.empty() ? name_ + " (no such folder)" : name_;
      return serve_cached(
          {stale_copy_warning(options_, subject, error.what(), cached_.has_essentials())});
    }
  }

 private:
  FetchedModel fetch_offline() {
    const std::vector<std::string_view> unknown = unknown_names(cached_.files, wanted_.file);
    if (options_.must_fill_cache && is_whole(cached_.files, wanted_.file)) {
      return store_and_serve(std::move(cached_));
    }
    if (!options_.must_fill_cache && cached_.has_essentials()) return serve_cached({});
    const std::string lack = cached_.files.empty() ? " (no such folder) is not in the cache"
                                                   : " is cached without " + list_of_names(unknown);
    throw SourceUnreachable(name_ + lack +
                            ", and HF_HUB_OFFLINE is set; unset it, or run tokserve pull first");
  }

  FetchedModel complete_and_serve(HubVersion version) {
    std::erase_if(version.files, [](const auto& entry) { return entry.second.is_in_doubt; });
    download_the_rest(version);
    version.is_stored =
        cached_.is_stored && version.id == cached_.id && version.files == cached_.files;

    FetchedModel model = describe(version);
    if (has_stray_404(version.files)) {
      model.warnings.push_back(name_ + " is served without " +
                               list_of_names(names_in_doubt(version.files)) + ", for which " +
                               kStray404 + " came; each load asks again");
    }
    bool may_store = true;
    if (cached_.has_essentials()) {
      const CachedCopy copy{cached_.files, cache_.folder()};
      if (has_vocabulary(version.files)) check_nothing_is_withheld(version.files, copy, kStray404);
      may_store = may_replace_cached_copy(version.files, copy, wanted_, options_, model);
    }
    if (may_store) try_to_cache(options_, model, [&] { cache_.store(version); });
    return with_files(std::move(model), std::move(version.files));
  }

  [[nodiscard]] WebRequest request_for(const WantedFile& file, const std::string& revision) const {
    WebRequest request =
        file.request(hub_.endpoint + "/" + repository_ + "/resolve/" + escape_segment(revision) +
                     "/" + escape_path(subfolder_ + file.name));
    request.bearer_token = hub_.token;
    request.find_fault = [usual = std::move(request.find_fault)](const WebAnswer& answer) {
      // The hub has the file, and has sent us on to where it keeps large ones.
      const bool is_linked = !answer.header("x-linked-etag").empty();
      if (!is_linked || answer.status == 200 || answer.status == 206) return usual(answer);
      return "HTTP " + std::to_string(answer.status) + " from the hub's storage";
    };
    return request;
  }

  Listing list(const std::string& revision) {
    const WebAnswer answer = client_.send({.url = hub_.endpoint + "/api/models/" + repository_ +
                                                  "/revision/" + escape_segment(revision),
                                           .subject = "its list of files",
                                           .bearer_token = hub_.token},
                                          limits_);
    return answer.status == 200 ? read_hub_listing(answer.body) : std::nullopt;
  }

  // Asking for files by commit keeps a push in the meantime from mixing two versions.
  // Empty if the hub does not say.
  std::string ask_for_commit() {
    // Mirrors name the commit only in answer to HEAD, and only for a file that exists.
    const auto present = std::ranges::find_if(cached_.files, [](const auto& entry) {
      return entry.second.content && entry.first != kListingName;
    });
    std::string name = wanted_.file;
    if (name.empty()) name = present != cached_.files.end() ? present->first : "tokenizer.json";
    WebRequest request = request_for({name}, revision_);
    request.is_head = true;
    request.find_fault = {};
    const WebAnswer answer = client_.send(std::move(request), limits_);
    return answer.status == 200 || says_file_is_absent(answer) ? commit_of(answer) : "";
  }

  void download_the_rest(HubVersion& version) {
    for (auto names = unknown_names(version.files, wanted_.file); !names.empty();
         names = unknown_names(version.files, wanted_.file)) {
      const std::set<std::string> commits = download(names, version);
      if (!version.id.empty() || commits.empty()) continue;
      version.id = *commits.begin();
      // A push came in between, so all are asked for again, by commit.
      if (commits.size() > 1) version.files.clear();
    }
    if (!wanted_.file.empty() && !has_file(version.files, wanted_.file)) {
      throw LoadError(name_ + ": not found: there is no such file here, or on the hub at \"" +
                      revision_ + "\"; check the spelling");
    }
    if (!has_any_file(version.files)) {
      throw LoadError(name_ +
                      ": not found: there is no such folder, and the hub has no tokenizer " +
                      "files under that name at \"" + revision_ + "\"; check the spelling");
    }
    if (version.id.empty()) version.id = content_id(version.files);
  }

  // Returns the commits that the answers name.
  std::set<std::string> download(std::vector<std::string_view> names, HubVersion& version) {
    const std::string& revision = version.id.empty() ? revision_ : version.id;
    if (std::erase(names, kListingName) > 0)
      version.files.emplace(kListingName, listing_as_file(list(revision)));
    std::vector<WantedFile> wanted;
    wanted.reserve(names.size());
    for (const std::string_view name : names) wanted.push_back({std::string(name)});
    std::vector<WebAnswer> answers =
        download_files(std::move(wanted), [&](const std::vector<WantedFile>& files) {
          std::vector<WebRequest> requests;
          requests.reserve(files.size());
          for (const WantedFile& file : files) requests.push_back(request_for(file, revision));
          return client_.send_all(std::move(requests), limits_);
        });
    std::set<std::string> commits;
    for (std::size_t i = 0; i < names.size(); ++i) {
      WebAnswer& answer = answers[i];
      if (answer.status != 200 && !says_file_is_absent(answer)) refuse(answer, names[i]);
      commits.insert(commit_of(answer));
      SnapshotFile& file = version.files[std::string(names[i])];
      if (answer.status == 200) file.content = std::move(answer.body);
      file.is_in_doubt = !file.content && answer.header("x-error-code").empty();
    }
    commits.erase("");
    return commits;
  }

  [[noreturn]] void refuse(const WebAnswer& answer, std::string_view file) const {
    const std::string status =
        "HTTP " + std::to_string(answer.status) + " for " + std::string(file);
    if (is_only_checking_) throw TransferError(status);
    const bool needs_token = hub_.withholds_token && answer.status == 401;
    throw LoadError(
        name_ + ": " + explain_refusal(answer) + " (" + status + ")" +
        (needs_token ? "; no token is sent while HF_HUB_DISABLE_IMPLICIT_TOKEN is set" : "") +
        (cached_.has_essentials() ? "; HF_HUB_OFFLINE=1 serves the cached copy" : ""));
  }

  [[nodiscard]] std::string explain_refusal(const WebAnswer& answer) const {
    const std::string code = answer.header("x-error-code");
    const bool has_token = !hub_.token.empty();
    if (code == "GatedRepo") {
      return has_token ? "gated: the token's account has no access; accept the model's terms on "
                         "the hub, and let the token read gated models"
                       : "gated: accept the model's terms on the hub, and set HF_TOKEN to a token "
                         "of that account";
    }
    if (code == "RevisionNotFound") {
      return "not found: the hub has no revision \"" + revision_ + "\" of it; check what follows @";
    }
    // To those without a token, the hub does not tell a private model from one that is not there.
    if (answer.status == 404 || (answer.status == 401 && !has_token)) {
      return std::string("not found: there is no such folder, and the hub shows no such model; ") +
             "check the spelling, or if it is private, set HF_TOKEN to a token that may read it";
    }
    if (answer.status == 401) return "not authorised: the hub rejects the token; renew HF_TOKEN";
    if (answer.status == 403) return "not authorised: set HF_TOKEN to a token that may read it";
    return "the hub refused the request";
  }

  FetchedModel store_and_serve(HubVersion version) {
    FetchedModel model = describe(version);
    try_to_cache(options_, model, [&] { cache_.store(version); });
    return with_files(std::move(model), std::move(version.files));
  }

  FetchedModel serve_cached(const std::vector<std::string>& warnings) {
    FetchedModel model = describe(cached_);
    model.warnings.insert(model.warnings.begin(), warnings.begin(), warnings.end());
    return with_files(std::move(model), std::move(cached_.files));
  }

  [[nodiscard]] FetchedModel with_files(FetchedModel model, Snapshot&& files) const {
    model.files = to_model_files(std::move(files), wanted_);
    return model;
  }

  [[nodiscard]] FetchedModel describe(const HubVersion& version) const {
    FetchedModel model{{}, name_, is_commit(version.id) ? version.id : revision_, {}};
    if (const auto unknown = unknown_names(version.files, wanted_.file); !unknown.empty()) {
      model.warnings.push_back(warning_of_unknown(name_, unknown));
    }
    return model;
  }

  WantedModel wanted_;
  std::string name_;
  std::string repository_;
  std::string subfolder_;  // Of the file that is named: empty, or with a slash at its end.
  std::string revision_;
  const FetchOptions& options_;
  HttpClient& client_;
  HubSettings hub_;
  HubCache cache_;
  HubVersion cached_;
  DownloadLimits limits_;
  // The commit is cached whole, and would serve without a token but for its doubts.
  bool is_only_checking_ = false;
};

}  // namespace

FetchedModel fetch_from_hub(const config::SourceAddress& address, const WantedModel& wanted,
                            const FetchOptions& options, HttpClient& client) {
  return HubModel(address, wanted, options, client).fetch();
}

}  // namespace tokserve::sources
