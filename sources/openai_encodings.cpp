#include "sources/openai_encodings.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>

#include "sources/cached_model.hpp"
#include "sources/fallback.hpp"
#include "sources/hub_settings.hpp"
#include "sources/sha256.hpp"
#include "sources/snapshot_cache.hpp"
#include "sources/variables.hpp"
#include "sources/wanted_file.hpp"
#include "tokenizers/formats/read_model_file.hpp"

namespace tokserve::sources {
namespace {

namespace fs = std::filesystem;

constexpr auto kPublishedFiles = std::to_array<PublishedFile>({
    {"r50k_base.tiktoken", "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
     "0ea1e91bbb3a60f729a8dc8f777fd2fc07cd8df4"},
    {"p50k_base.tiktoken", "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
     "ec7223a39ce59f226a68acc30dc1af2788490e15"},
    {"cl100k_base.tiktoken", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
     "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"},
    {"o200k_base.tiktoken", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
     "fb374d419588a4632f3f557e76b4b70aebbca790"},
});

SnapshotCache cache_of_encodings(const FetchOptions& options) {
  return SnapshotCache(options.cache_dir / "tiktoken");
}

std::string id_of_file(const PublishedFile& file) { return "sha256-" + std::string(file.sha256); }

// Empty if it is turned off.
fs::path tiktoken_cache_dir(const config::Environment& environment) {
  for (const char* variable : {"TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR"}) {
    const auto found = environment.variables.find(variable);
    if (found != environment.variables.end()) return found->second;
  }
  for (const char* variable : {"TMPDIR", "TEMP", "TMP"}) {
    if (const auto folder = environment.get(variable)) return fs::path(*folder) / "data-gym-cache";
  }
  return "/tmp/data-gym-cache";
}

std::optional<std::string> read_if_right(const fs::path& path, const PublishedFile& file) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    std::string content = tokenizers::read_model_file(path).content;
    if (sha256_hex(content) == file.sha256) return content;
    return std::nullopt;
  } catch (const LoadError&) {
    return std::nullopt;
  }
}

// Throws TransferError.
std::string download_published(const PublishedFile& file, const FetchOptions& options,
                               HttpClient& client) {
  if (is_offline(options.environment)) throw TransferError("HF_HUB_OFFLINE is set");
  const std::string name(file.name);
  const std::string folder = endpoint_in(options.environment, "TOKSERVE_TIKTOKEN_ENDPOINT", "https")
                                 .value_or("https://openaipublic.blob.core.windows.net/encodings");
  WebRequest request = WantedFile{name}.request(folder + "/" + name);
  request.find_fault = [&file](const WebAnswer& answer) -> std::string {
    if (answer.status != 200 || sha256_hex(answer.body) == file.sha256) return {};
    return "what came does not have the sha256 " + std::string(file.sha256);
  };
  WebAnswer answer = client.send(std::move(request), options.limits);
  if (answer.status != 200) throw TransferError(name + ": HTTP " + std::to_string(answer.status));
  return std::move(answer.body);
}

}  // namespace

const PublishedFile& file_of_encoding(std::string_view encoding) {
  // Those that differ only after the _ share a file.
  const std::string_view family = encoding.substr(0, encoding.find('_'));
  return *std::ranges::find_if(kPublishedFiles, [family](const PublishedFile& file) {
    return file.name.starts_with(family);
  });
}

void find_published_file(const PublishedFile& file, const FetchOptions& options,
                         CachedModel& found) {
  const fs::path folder = cache_of_encodings(options).path_of(id_of_file(file));
  std::optional<std::string> content = read_if_right(folder / file.name, file);
  if (!content) {
    content =
        read_if_right(tiktoken_cache_dir(options.environment) / file.name_in_tiktoken_cache, file);
  }
  found.add(folder, {{std::string(file.name), {std::move(content)}}});
}

FetchedModel fetch_published_file(const PublishedFile& file, const WantedModel& wanted,
                                  const FetchOptions& options, HttpClient& client) {
  const SnapshotCache cache = cache_of_encodings(options);
  const std::string id = id_of_file(file);
  cache.note_use(id);
  const fs::path their_folder = tiktoken_cache_dir(options.environment);
  const fs::path their_copy = their_folder / file.name_in_tiktoken_cache;

  std::optional<std::string> content = read_if_right(cache.path_of(id) / file.name, file);
  // Only a pull copies tiktoken's, so that our cache can stand alone in an image.
  bool must_store = !content && options.must_fill_cache;
  if (!content && !their_folder.empty()) content = read_if_right(their_copy, file);
  try {
    must_store = must_store || !content;
    if (!content) content = download_published(file, options, client);
  } catch (const TransferError& error) {
    throw SourceUnreachable(
        wanted.source + " cannot be downloaded (" + error.what() +
        "), and no whole copy is cached" +
        (their_folder.empty() ? "" : ", by us or by tiktoken as " + their_copy.string()) +
        "; run tokserve pull where it can be, or give a copy of " + std::string(file.name) +
        " as the source");
  }

  FetchedModel model{{}, wanted.source, {}, {}};
  if (must_store) {
    try_to_cache(options, model, [&] { cache.store(id, {{std::string(file.name), {content}}}); });
  }
  tokenizers::FoundFiles found;
  found.emplace(tokenizers::ModelFiles::kTokenizerName,
                tokenizers::ModelFile{std::string(file.name), std::move(*content)});
  model.files = tokenizers::assemble_model_files(std::move(found), wanted.source, wanted.rank_file);
  return model;
}

}  // namespace tokserve::sources
