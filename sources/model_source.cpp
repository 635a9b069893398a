#include "sources/model_source.hpp"

#include <utility>

#include "config/source_address.hpp"
#include "sources/cached_downloads.hpp"
#include "sources/cached_model.hpp"
#include "sources/file_names.hpp"
#include "sources/files_hash.hpp"
#include "sources/gcs_store.hpp"
#include "sources/hub.hpp"
#include "sources/hub_cache.hpp"
#include "sources/hub_settings.hpp"
#include "sources/openai_encodings.hpp"
#include "sources/s3_store.hpp"
#include "sources/stored_model.hpp"
#include "sources/web_store.hpp"

namespace tokserve::sources {

struct ModelFetcher::Shared {
  explicit Shared(FetchOptions given) : options(std::move(given)) {}

  FetchOptions options;
  HttpClient client{options.environment, options.progress};
  GoogleCredentials google{options.environment, client};
  AwsCredentials aws{options.environment, client};

  FetchedModel fetch(const config::SourceAddress& address, WantedModel wanted);

  std::unique_ptr<FileStore> store_for(const config::UrlParts& url) {
    if (url.scheme == "https" || url.scheme == "http") return open_web_store(url, client);
    if (url.scheme == "gs") return open_gcs_store(url, options.environment, client, google);
    if (url.scheme == "s3") return open_s3_store(url, options.environment, client, aws);
    throw LoadError(url.shown() + ": an address must start with https://, http://, gs:// or s3://");
  }
};

ModelFetcher::ModelFetcher(FetchOptions options)
    : shared_(std::make_unique<Shared>(std::move(options))) {}

ModelFetcher::~ModelFetcher() = default;

FetchedModel ModelFetcher::Shared::fetch(const config::SourceAddress& address, WantedModel wanted) {
  if (address.hides_hub_name) {
    throw LoadError(address.location + ": there is no such file or folder; if the hub's model of " +
                    "that name is meant, write " + address.location + "@main");
  }
  if (address.kind == config::SourceAddress::Kind::kPath) {
    return {
        tokenizers::read_model_files(address.location, wanted.rank_file), address.location, {}, {}};
  }
  if (address.kind == config::SourceAddress::Kind::kHub)
    return fetch_from_hub(address, wanted, options, client);
  if (address.kind == config::SourceAddress::Kind::kOpenAi) {
    wanted.source = address.location;
    if (wanted.rank_file.encoding.empty()) wanted.rank_file.encoding = address.revision;
    FetchedModel model =
        fetch_published_file(file_of_encoding(address.revision), wanted, options, client);
    model.revision = address.revision;
    return model;
  }
  const config::UrlParts url = config::split_url(address.location);
  if (!url.is_well_formed) {
    throw LoadError(url.shown() + ": the address is malformed; it needs a host or a bucket, and " +
                    "any password in it must be percent-encoded, as must an @ after a port or " +
                    "a password (%40)");
  }
  return fetch_from_store([this](const config::UrlParts& parts) { return store_for(parts); }, url,
                          wanted, options);
}

FetchedModel ModelFetcher::fetch(std::string_view source, std::string_view pin,
                                 const tokenizers::RankFileSettings& rank_file) {
  FetchedModel model = shared_->fetch(config::parse_source(source),
                                      {.pin = std::string(pin), .rank_file = rank_file});
  if (const auto names = leave_out_unpinned(model.files, pin); !names.empty()) {
    model.warnings.push_back(model.source + " is served without " + list_of_names(names) +
                             ", which its sha256 does not cover; to use every file, pin the hash " +
                             "that tokserve pull prints for the source alone");
  }
  return model;
}

void ModelFetcher::find_cached(std::string_view source,
                               const tokenizers::RankFileSettings& rank_file, CachedModel& found) {
  using Kind = config::SourceAddress::Kind;
  const config::SourceAddress address = config::parse_source(source);
  const FetchOptions& options = shared_->options;
  if (address.kind == Kind::kHub) {
    HubCache(address, options.cache_dir, read_hub_settings(options.environment).standard_cache)
        .find_latest(found);
  } else if (address.kind == Kind::kOpenAi) {
    find_published_file(file_of_encoding(address.revision), options, found);
  } else if (address.kind == Kind::kUrl) {
    find_cached_from_store([this](const config::UrlParts& url) { return shared_->store_for(url); },
                           config::split_url(address.location), options, found);
  } else {
    const FetchedModel model = fetch(source, {}, rank_file);
    found.checksums.insert(checksum_of(model.files.contents().front()));
    // It may lie in the cache, or its files may be links into it.
    const std::filesystem::path path = std::filesystem::canonical(address.location);
    found.paths.push_back(path);
    for (auto& file : real_entries(is_directory(path) ? path : path.parent_path())) {
      found.paths.push_back(std::move(file));
    }
  }
}

void ModelFetcher::cancel() noexcept { shared_->client.cancel(); }

}  // namespace tokserve::sources
