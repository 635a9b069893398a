#include "core/loading/compiled_cache.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>

#include "sources/checksum.hpp"
#include "sources/sha256.hpp"

// An entry is three lines and the tables. The first says what they were made from, by quick hashes,
// and gives the entry its name. The second is the hash of the files that nobody can forge. The
// third is the checksum of the tables.
namespace tokserve::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEntryExtension = ".tables";
constexpr std::string_view kUnfinishedExtension = ".unfinished";

// Mapping spares a buffer, whose fresh pages would take longer than the rest of the restoring.
// Entries are replaced by renaming, so a mapped one never shrinks.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return;
    if (struct stat status{}; fstat(descriptor, &status) == 0) {
      size_ = static_cast<std::size_t>(status.st_size);
      pages_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    }
    close(descriptor);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (pages_ != MAP_FAILED) munmap(pages_, size_);
  }

  // Empty if the file cannot be read.
  [[nodiscard]] std::string_view bytes() const noexcept {
    if (pages_ == MAP_FAILED) return {};
    return {static_cast<const char*>(pages_), size_};
  }

 private:
  void* pages_ = MAP_FAILED;
  std::size_t size_ = 0;
};

// Each text comes with its length, so that no two sets of settings spell the same.
std::string hash_of_settings(const tokenizers::RankFileSettings& settings) {
  std::string text;
  const auto add = [&text](const std::string& part) {
    text.append(std::to_string(part.size())).append(":").append(part);
  };
  add(settings.encoding);
  add(settings.pattern);
  for (const auto& [token, id] : settings.special_tokens) {
    add(token);
    add(std::to_string(id));
  }
  return sources::sha256_hex(text);
}

std::string format_of_tables() {
  return "tokserve tables " + std::to_string(tokenizers::kTablesVersion) +
         (std::endian::native == std::endian::little ? " little " : " big ") +
         std::to_string(8 * sizeof(void*)) + ' ';
}

std::string header_for(const tokenizers::ModelFiles& files) {
  std::string header = format_of_tables();
  // It matters which content is which.
  const auto note = [&](std::string_view name) {
    header += files.find(name) != nullptr ? '+' : '-';
  };
  std::ranges::for_each(tokenizers::ModelFiles::kVocabularyNames, note);
  std::ranges::for_each(tokenizers::ModelFiles::kOptionalNames, note);
  for (const std::string_view content : files.contents())
    header += " " + sources::checksum_of(content);
  if (!files.rank_file.empty()) header += " " + hash_of_settings(files.rank_file);
  return header;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool is_entry_name(const fs::path& path) {
  constexpr std::size_t kHashDigits = 64;
  return path.filename().native().find_first_not_of("0123456789abcdef") == kHashDigits &&
         (path.extension() == kEntryExtension || path.extension() == kUnfinishedExtension);
}

// Any changed file of a model makes a new entry, so the folder would grow without end.
void remove_unused_entries(const fs::path& folder) {
  const auto now = fs::file_time_type::clock::now();
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path extension = entry.path().extension();
    if (extension != kEntryExtension && extension != kUnfinishedExtension) continue;
    const std::chrono::hours kept{extension == kEntryExtension ? 30 * 24 : 1};
    if (entry.last_write_time(ignored) < now - kept) fs::remove(entry, ignored);
  }
}

}  // namespace

CompiledCacheEntry::CompiledCacheEntry(const fs::path& cache_dir,
                                       const tokenizers::ModelFiles& files,
                                       std::shared_future<std::string> hash)
    : files_(files),
      hash_(std::move(hash)),
      header_(header_for(files)),
      path_(cache_dir / "compiled" / sources::sha256_hex(header_).append(kEntryExtension)) {}

std::shared_ptr<const tokenizers::Tokenizer> CompiledCacheEntry::restore(
    const tokenizers::LoadOptions& options) const {
  const MappedFile file(path_);
  std::string_view entry = file.bytes();
  if (take_line(entry) != header_) return nullptr;
  const std::string_view hash = take_line(entry);
  if (const std::string_view checksum = take_line(entry); checksum != sources::checksum_of(entry))
    return nullptr;
  auto tokenizer = tokenizers::restore_tokenizer(files_, options, entry);
  if (hash != hash_.get()) return nullptr;

  std::error_code ignored;
  fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
  return tokenizer;
}

// It needs no sync: what a power cut leaves fails the checksum.
void CompiledCacheEntry::store(std::string_view tables) const {
  const fs::path folder = path_.parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make " + folder.string());
  remove_unused_entries(folder);
  fs::path unfinished = path_;
  unfinished.replace_extension(std::to_string(std::random_device{}()).append(kUnfinishedExtension));

  std::ofstream file(unfinished, std::ios::binary);
  file << header_ << '\n' << hash_.get() << '\n' << sources::checksum_of(tables) << '\n' << tables;
  file.close();
  error.assign(errno, std::generic_category());
  if (file) fs::rename(unfinished, path_, error);
  if (file && !error) return;
  std::error_code ignored;
  fs::remove(unfinished, ignored);
  throw std::system_error(error, "cannot write " + path_.string());
}

std::vector<sources::CacheItem> list_compiled(const fs::path& cache_dir) {
  std::vector<sources::CacheItem> items;
  for (const fs::path& path : sources::real_entries(cache_dir / "compiled")) {
    std::error_code gone;  // Another process may rename or remove it at any time.
    if (!is_entry_name(path) || !fs::is_regular_file(fs::symlink_status(path, gone))) continue;
    sources::CacheItem item{path, {path}, fs::file_size(path, gone)};
    if (!gone) item.last_used = fs::last_write_time(path, gone);
    if (!gone) items.push_back(std::move(item));
  }
  return items;
}

bool is_compiled_from(const fs::path& entry, const std::set<std::string>& checksums) {
  const MappedFile file(entry);
  std::string_view bytes = file.bytes();
  const std::string format = format_of_tables();
  if (entry.extension() != kEntryExtension || !bytes.starts_with(format)) return false;
  std::istringstream header{std::string(take_line(bytes).substr(format.size()))};
  std::string names;
  std::string checksum;
  return header >> names >> checksum && checksums.contains(checksum);
}

}  // namespace tokserve::core
