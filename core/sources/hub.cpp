#include "core/sources/hub.hpp"

#include <fstream>
#include <system_error>
#include <utility>

#include "config/values.hpp"
#include "core/sources/http_client.hpp"
#include "core/sources/snapshot_cache.hpp"

namespace tokserve {
namespace {

bool is_commit(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Empty if the answer names none, as those of some mirrors do not.
std::string commit_of(const HttpClient::Answer& answer) {
  std::string commit = answer.header("x-repo-commit");
  return is_commit(commit) ? commit : std::string();
}

bool starts_like_json_object(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return trimmed(text).starts_with('{');
}

std::string hub_endpoint(const Environment& environment) {
  std::string endpoint = environment.get("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

// HF_TOKEN, else the token that the hub's own tools save at login.
std::string hub_token(const Environment& environment) {
  if (const auto token = environment.get("HF_TOKEN")) return std::string(trimmed(*token));
  std::ifstream file;
  if (const auto hub_home = environment.get("HF_HOME")) {
    file.open(*hub_home + "/token");
  } else if (const auto home = environment.get("HOME")) {
    file.open(environment.get("XDG_CACHE_HOME").value_or(*home + "/.cache") + "/huggingface/token");
  }
  std::string token;
  file >> token;
  return token;
}

bool is_offline(const Environment& environment) {
  try {
    return parse_switch(environment.get("HF_HUB_OFFLINE").value_or("0"));
  } catch (const BadValue& error) {
    throw LoadError(std::string("HF_HUB_OFFLINE ") + error.what());
  }
}

// "owner/name" is kept in hub/models--owner--name, as in the hub's own cache.
std::filesystem::path cache_folder(const std::filesystem::path& cache_dir, std::string name) {
  if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
    name.replace(slash, 1, "--");
  }
  return cache_dir / "hub" / ("models--" + name);
}

class HubModel {
 public:
  HubModel(const SourceAddress& address, const FetchOptions& options)
      : name_(address.location),
        revision_(address.revision),
        ref_(escape_segment(revision_)),
        endpoint_(hub_endpoint(options.environment)),
        offline_(is_offline(options.environment)),
        cache_(cache_folder(options.cache_dir, name_)),
        client_(options.environment, hub_token(options.environment)) {}

  FetchedModel fetch() {
    // A commit never changes, so there is nothing to ask the hub.
    if (is_commit(revision_) && cache_.contains(revision_)) return from_cache(revision_);

    const std::optional<std::string> cached = cache_.resolve(ref_);
    if (offline_) {
      if (cached) return from_cache(*cached);
      throw SourceUnreachable(name_ + " is not in the cache, and HF_HUB_OFFLINE is set");
    }
    try {
      return cached && is_current(*cached) ? from_cache(*cached) : download();
    } catch (const TransferError& error) {
      const std::string cause = "the hub cannot be reached (" + std::string(error.what()) + ")";
      if (!cached) throw SourceUnreachable(name_ + ": " + cause + ", and no copy is cached");
      FetchedModel model = from_cache(*cached);
      model.warnings.push_back(cause + ", so the cached copy of " + name_ + " is used");
      return model;
    }
  }

 private:
  [[nodiscard]] std::string url_of(const std::string& ref, std::string_view file) const {
    return endpoint_ + "/" + name_ + "/resolve/" + ref + "/" + std::string(file);
  }

  [[nodiscard]] FetchedModel from_cache(const std::string& id) const {
    return {read_model_files(cache_.path_of(id)), name_, is_commit(id) ? id : revision_, {}};
  }

  bool is_current(const std::string& id) {
    if (!is_commit(id)) return false;
    const auto answer =
        client_.send(HttpClient::Method::kHead, url_of(ref_, ModelFiles::kTokenizerName));
    return answer.status == 200 && commit_of(answer) == id;
  }

  FetchedModel download() {
    HttpClient::Answer first =
        client_.send(HttpClient::Method::kGet, url_of(ref_, ModelFiles::kTokenizerName));
    const std::string commit = commit_of(first);
    Snapshot files;
    files.emplace(ModelFiles::kTokenizerName,
                  body_of(std::move(first), ModelFiles::kTokenizerName));

    // Asking by commit keeps a push in the meantime from mixing two versions.
    const std::string& ref = commit.empty() ? ref_ : commit;
    for (const std::string_view file : ModelFiles::kOptionalNames) {
      HttpClient::Answer answer = client_.send(HttpClient::Method::kGet, url_of(ref, file));
      if (answer.status != 404) files.emplace(file, body_of(std::move(answer), file));
    }

    FetchedModel model{{}, name_, commit.empty() ? revision_ : commit, {}};
    try {
      cache_.store(ref_, commit.empty() ? content_id(files) : commit, files);
    } catch (const std::system_error& error) {
      model.warnings.push_back(name_ + " could not be cached: " + error.what());
    }
    FoundFiles found;
    for (auto& [file, content] : files) found[file] = {name_ + "/" + file, std::move(content)};
    model.files = assemble_model_files(std::move(found), name_);
    return model;
  }

  // Throws TransferError for a failure that may pass, and LoadError for a refusal.
  [[nodiscard]] std::string body_of(HttpClient::Answer answer, std::string_view file) const {
    const std::string status = "HTTP " + std::to_string(answer.status);
    if (answer.status == 408 || answer.status == 429 || answer.status >= 500) {
      throw TransferError(status + " for " + std::string(file));
    }
    if (answer.status != 200) {
      throw LoadError(name_ + ": " + explain_refusal(answer, file) + " (" + status + ")");
    }
    // A proxy's login page must not replace a good copy in the cache.
    if (file.ends_with(".json") && !starts_like_json_object(answer.body)) {
      throw TransferError("what came for " + std::string(file) + " is not JSON");
    }
    return std::move(answer.body);
  }

  [[nodiscard]] std::string explain_refusal(const HttpClient::Answer& answer,
                                            std::string_view file) const {
    const std::string code = answer.header("x-error-code");
    if (code == "GatedRepo") {
      return "the model is gated; accept its terms on the hub, and set HF_TOKEN to a token of that "
             "account";
    }
    if (code == "RevisionNotFound") return "the hub has no revision \"" + revision_ + "\" of it";
    if (code == "EntryNotFound") return "the model has no " + std::string(file);
    if (answer.status == 401 || answer.status == 403 || answer.status == 404) {
      return "there is no such folder, and the hub gives no " + std::string(file) +
             " for that name; check the spelling, or set HF_TOKEN if the model is private";
    }
    return "the hub refused " + std::string(file);
  }

  std::string name_;
  std::string revision_;
  std::string ref_;  // The revision, as part of a URL and as a file name.
  std::string endpoint_;
  bool offline_;
  SnapshotCache cache_;
  HttpClient client_;
};

}  // namespace

FetchedModel fetch_from_hub(const SourceAddress& address, const FetchOptions& options) {
  return HubModel(address, options).fetch();
}

}  // namespace tokserve
