#include "sources/hub_cache.hpp"

#include <algorithm>

#include "sources/web_text.hpp"

namespace tokserve::sources {
namespace {

std::string hub_folder_name(std::string name) {
  if (const std::size_t slash = name.find('/'); slash != std::string::npos) {
    name.replace(slash, 1, "--");
  }
  return "models--" + name;
}

}  // namespace

bool is_commit(std::string_view text) noexcept {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// huggingface_hub keeps only what was asked for, and hardly a caller asks for all of our files.
// So the rest may be unknown, but not the config, which changes the answers of most models.
bool HubVersion::has_essentials() const {
  return std::ranges::all_of(unknown_names(files, file), [this](std::string_view name) {
    return name != file && name != tokenizers::ModelFiles::kTokenizerName &&
           name != "tokenizer_config.json";
  });
}

bool HubVersion::is_settled() const {
  return unknown_names(files, file).empty() && names_in_doubt(files).empty();
}

HubCache::HubCache(const config::SourceAddress& address, const std::filesystem::path& cache_dir,
                   const std::optional<std::filesystem::path>& standard_cache)
    : revision_(address.revision),
      // Each file has a ref of its own, so that fetching one leaves the others their commits.
      ref_(escape_segment(address.file.empty() ? revision_ : revision_ + ":" + address.file)),
      file_(std::filesystem::path(address.file).filename()),
      own_(cache_dir / "hub" / hub_folder_name(address.location),
           std::filesystem::path(address.file).parent_path()) {
  if (!standard_cache) return;
  standard_.emplace(*standard_cache / hub_folder_name(address.location),
                    std::filesystem::path(address.file).parent_path());
}

HubVersion HubCache::read(const std::string& id) const {
  HubVersion version{.id = id, .is_stored = true, .file = file_};
  own_.read_into(version.files, id, file_);
  if (!standard_ || version.is_settled()) return version;

  Snapshot doubts;
  for (const std::string_view name : names_in_doubt(version.files)) {
    doubts.insert(version.files.extract(version.files.find(name)));
  }
  const std::size_t known = version.files.size();
  standard_->read_into(version.files, id, file_);
  version.is_stored = version.files.size() == known;
  // huggingface_hub records a file as missing only on the hub's own word.
  for (auto& entry : version.files) entry.second.is_in_doubt = false;
  version.files.merge(doubts);
  return version;
}

HubVersion HubCache::read_latest() const {
  if (is_commit(revision_)) return read(revision_);
  HubVersion version{.id = {}, .file = file_};
  if (const auto id = own_.resolve(ref_)) version = read(*id);
  if (!version.has_essentials() && standard_) {
    if (const auto id = standard_->resolve(revision_)) version = read(*id);
  }
  return version;
}

void HubCache::find_latest(CachedModel& found) const {
  if (const auto id = own_.resolve(ref_)) found.paths.push_back(own_.path_of(*id));
  const HubVersion version = read_latest();
  if (!version.id.empty()) found.add(own_.path_of(version.id), version.files);
}

void HubCache::store(const HubVersion& version) const {
  if (!version.is_stored) own_.store(version.id, version.files);
  if (!is_commit(revision_)) own_.point(ref_, version.id);
}

}  // namespace tokserve::sources
