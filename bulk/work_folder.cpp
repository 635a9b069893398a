#include "bulk/work_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <map>
#include <system_error>
#include <utility>

#include "bulk/checksum.hpp"

namespace tokserve::bulk {
namespace {

constexpr std::uint64_t kSyncedSlot = 2;

struct SlotHeader {
  std::uint64_t number = 0;
  Checksum content;
};

// Whoever else could write there could change the output.
bool is_own_folder(const std::filesystem::path& path) noexcept {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

bool is_work_file(const std::filesystem::path& path) {
  const std::string name = path.filename();
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return stem != name && (stem == "draft-" || stem == "checkpoint-");
}

bool is_still_named(const FileHandle& file, const std::filesystem::path& path) noexcept {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

std::unique_ptr<WorkFolder> WorkFolder::claim(const std::filesystem::path& output, bool creates) {
  const std::filesystem::path path =
      output.parent_path() / ('.' + output.filename().string() + ".resume");
  const std::filesystem::path lock_path = path / "lock";
  for (;;) {  // A run that is just ending takes the folder away.
    const bool is_new = creates && mkdir(path.c_str(), S_IRWXU) == 0;
    if (!is_new && !is_own_folder(path)) return nullptr;
    FileHandle lock(open(lock_path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!lock && errno == ENOENT) continue;
    if (lock && flock(lock.get(), LOCK_EX | LOCK_NB) == 0) {
      if (is_still_named(lock, lock_path))
        return std::make_unique<WorkFolder>(path, std::move(lock));
      continue;
    }
    if (errno == EWOULDBLOCK) {
      throw BulkError("another run is writing " + output.string() + "; wait for it, or stop it");
    }
    std::error_code ignored;
    if (is_new) std::filesystem::remove_all(path, ignored);
    return nullptr;
  }
}

WorkFolder::WorkFolder(std::filesystem::path path, FileHandle lock)
    : path_(std::move(path)), lock_(std::move(lock)) {}

std::filesystem::path WorkFolder::slot_path(std::uint64_t slot) const {
  return path_ / ("checkpoint-" + std::to_string(slot));
}

bool WorkFolder::has_checkpoint() const noexcept {
  for (std::uint64_t slot = 0; slot <= kSyncedSlot; ++slot) {
    std::error_code error;
    if (std::filesystem::file_size(slot_path(slot), error) > 0 && !error) return true;
  }
  return false;
}

std::vector<std::string> WorkFolder::read_checkpoints() {
  std::map<std::uint64_t, std::string, std::greater<>> by_number;
  for (std::uint64_t slot = 0; slot <= kSyncedSlot; ++slot) {
    const std::string name = slot_path(slot);
    const FileHandle file(open(name.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) continue;
    std::string bytes(std::filesystem::file_size(name), '\0');
    SlotHeader header;
    if (file.read_at(0, bytes, name) < sizeof header) continue;
    std::memcpy(&header, bytes.data(), sizeof header);
    bytes = bytes.substr(sizeof header, header.content.size());
    Checksum found;
    found.add(bytes);
    if (found != header.content || bytes.empty()) continue;
    last_number_ = std::max(last_number_, header.number);
    by_number[header.number] = std::move(bytes);
  }
  std::vector<std::string> checkpoints;
  checkpoints.reserve(by_number.size());
  for (auto& [number, content] : by_number) checkpoints.push_back(std::move(content));
  return checkpoints;
}

// In place, since ext4 sends a file to the disk at once if it is emptied or renamed over another.
void WorkFolder::write_checkpoint(std::initializer_list<std::string_view> content, bool is_synced) {
  SlotHeader header{++last_number_, {}};
  for (const std::string_view piece : content) header.content.add(piece);
  const std::string name = slot_path(is_synced ? kSyncedSlot : header.number % 2);
  FileHandle file(open(name.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file) fail_to("write", name);
  file.write_all({reinterpret_cast<const char*>(&header), sizeof header}, name);
  for (const std::string_view piece : content) file.write_all(piece, name);
  if (is_synced && fdatasync(file.get()) != 0) fail_to("write", name);
  file.close_written(name);
}

void WorkFolder::clear(std::span<const std::filesystem::path> spared) const noexcept {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; entry != end;
       entry.increment(error)) {
    const std::filesystem::path& path = entry->path();
    if (is_work_file(path) && std::ranges::count(spared, path) == 0) unlink(path.c_str());
  }
}

void WorkFolder::remove() noexcept {
  clear({});
  unlink((path_ / "lock").c_str());
  lock_ = {};  // NFS keeps an open file under another name.
  rmdir(path_.c_str());
}

}  // namespace tokserve::bulk
