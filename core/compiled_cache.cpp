#include "core/compiled_cache.hpp"

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <random>
#include <system_error>

#include "core/sources/sha256.hpp"

// An entry is a line that says what it was made from, a line with the checksum of the tables, and
// the tables.
namespace tokserve {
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

std::string header_for(const ModelFiles& files, std::string_view hash) {
  std::string header = "tokserve tables " + std::to_string(kTablesVersion) +
                       (std::endian::native == std::endian::little ? " little " : " big ") +
                       std::to_string(8 * sizeof(void*)) + " " + std::string(hash);
  // The hash alone does not say which part of the bytes is which file.
  header += " " + std::to_string(files.tokenizer.content.size());
  for (const auto* file : {&files.tokenizer_config, &files.special_tokens_map, &files.config}) {
    header += " " + (file->has_value() ? std::to_string((*file)->content.size()) : "-");
  }
  return header + "\n";
}

std::string checksum_line(std::string_view tables) {
  return std::to_string(XXH3_64bits(tables.data(), tables.size())) + "\n";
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

CompiledCacheEntry::CompiledCacheEntry(const fs::path& cache_dir, const ModelFiles& files,
                                       std::string_view hash)
    : files_(files),
      header_(header_for(files, hash)),
      path_(cache_dir / "compiled" / sha256_hex(header_).append(kEntryExtension)) {}

std::shared_ptr<const Tokenizer> CompiledCacheEntry::restore(const LoadOptions& options) const {
  const MappedFile file(path_);
  std::string_view entry = file.bytes();
  if (!entry.starts_with(header_)) return nullptr;
  entry.remove_prefix(header_.size());
  const std::string_view checksum = entry.substr(0, entry.find('\n') + 1);
  const std::string_view tables = entry.substr(checksum.size());
  if (checksum != checksum_line(tables)) return nullptr;

  std::error_code ignored;
  fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
  return restore_tokenizer(files_, options, tables);
}

// It needs no sync: what a power cut leaves fails the checksum.
void CompiledCacheEntry::store(std::string_view tables) const {
  fs::create_directories(path_.parent_path());
  remove_unused_entries(path_.parent_path());
  fs::path unfinished = path_;
  unfinished.replace_extension(std::to_string(std::random_device{}()).append(kUnfinishedExtension));

  std::ofstream file(unfinished, std::ios::binary);
  file << header_ << checksum_line(tables) << tables;
  file.close();
  std::error_code error(errno, std::generic_category());
  if (file) fs::rename(unfinished, path_, error);
  if (file && !error) return;
  std::error_code ignored;
  fs::remove(unfinished, ignored);
  throw std::system_error(error, "cannot write " + path_.string());
}

}  // namespace tokserve
