#include "bulk/output_set.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <ranges>
#include <tuple>
#include <utility>
#include <vector>

#include "config/settings.hpp"

namespace tokserve::bulk {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const struct stat& one, const struct stat& other) noexcept {
  return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// As /dev/stdout is. A draft would take the place of the file that the shell has opened.
bool is_standard_output(const std::string& path) {
  struct stat named{};
  struct stat standard{};
  return path == "-" || (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                         is_same_file(named, standard));
}

// ext4 books the blocks of a write one by one, unless they are reserved. Elsewhere reserving can do
// harm: it turns compression off, or costs a round trip.
bool gains_by_reserving(const FileHandle& file) noexcept {
  struct statfs system{};
  return fstatfs(file.get(), &system) == 0 && system.f_type == EXT4_SUPER_MAGIC;
}

// A rename lasts through a power cut only once its folder is on the disk.
void sync_folder_of(const fs::path& path) {
  const std::string name = fs::absolute(path).parent_path();
  const FileHandle folder(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some folders cannot be read, and some file systems cannot do it.
  if (folder && fsync(folder.get()) != 0 && errno != EINVAL) fail_to("write", name);
}

fs::path name_beside(const fs::path& path, std::string_view word) {
  return path.string() + '.' + std::string(word) + '-' + std::to_string(std::random_device{}());
}

// Renames that are undone, the latest first, unless they are kept.
class Renames {
 public:
  explicit Renames(bool waits_for_disk) noexcept : waits_for_disk_(waits_for_disk) {}
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    // To go on past a failure could put a main file beside the files of another run.
    while (!done_.empty() && rename(done_.back().second.c_str(), done_.back().first.c_str()) == 0) {
      done_.pop_back();
    }
  }

  void add(const fs::path& from, const fs::path& to, std::string_view name) {
    if (rename(from.c_str(), to.c_str()) != 0) fail_to("write", name);
    done_.emplace_back(from, to);
    if (waits_for_disk_) sync_folder_of(to);
  }
  void keep() noexcept { done_.clear(); }

 private:
  bool waits_for_disk_;
  std::vector<std::pair<fs::path, fs::path>> done_;
};

bool is_taken_by_file(const fs::path& path) noexcept {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode);
}

}  // namespace

void OutputFile::append(std::string_view bytes) {
  constexpr std::size_t kLeastReserved = 64 * kKiB;
  if (reserves_blocks_ && bytes.size() >= kLeastReserved) {  // If it fails, the write tells why.
    std::ignore = fallocate(handle_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_),
                            static_cast<off_t>(bytes.size()));
  }
  handle_.write_all(bytes, name_);
  size_ += bytes.size();
}

void OutputFile::overwrite_start(std::string_view bytes) {
  if (lseek(handle_.get(), 0, SEEK_SET) != 0) fail_to("go back in", name_);
  handle_.write_all(bytes, name_);
}

OutputFile& OutputSet::add(const std::string& path) {
  refuse_input(path);
  OutputFile file;
  file.name_ = path == "-" ? "standard output" : path;
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  std::unique_lock lock(mutex_, std::defer_lock);
  if (is_standard_output(path)) {
    file.handle_ = FileHandle(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !S_ISREG(old.st_mode)) {
    file.handle_ = FileHandle(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (!exists || access(path.c_str(), W_OK) == 0) {
    file.target_ = exists ? fs::canonical(path) : fs::path(path);
    file.draft_ = name_beside(file.target_, "partial");
    file.earlier_size_ = exists ? old.st_size : 0;
    lock.lock();
    constexpr int kFlags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    file.handle_ = FileHandle(open(file.draft_.c_str(), kFlags, 0666));
    if (file.handle_ && exists) fchmod(file.handle_.get(), old.st_mode & 0777U);
  }
  if (!file.handle_) fail_to("write", file.name_);
  file.reserves_blocks_ = !file.is_stream() && gains_by_reserving(file.handle_);
  if (!lock) lock.lock();
  return files_.emplace_back(std::move(file));
}

void OutputSet::add_left_out(const std::string& path) {
  refuse_input(path);
  const std::lock_guard lock(mutex_);
  OutputFile& file = files_.emplace_back();
  file.target_ = file.name_ = path;
  file.leave_out();
}

void OutputSet::refuse_input(const std::string& path) const {
  struct stat output{};
  const int result = path == "-" ? fstat(STDOUT_FILENO, &output) : stat(path.c_str(), &output);
  if (result != 0 || !S_ISREG(output.st_mode)) return;
  for (const InputFile& file : inputs_) {
    struct stat input{};
    if ((file.handle ? fstat(file.handle->get(), &input) : stat(file.name.c_str(), &input)) == 0 &&
        is_same_file(input, output)) {
      throw BulkError(file.name + " is both an input and the output; write the output elsewhere");
    }
  }
}

bool OutputSet::is_awaited() const noexcept {
  struct stat status{};
  return fstat(files_.front().handle_.get(), &status) == 0 && !S_ISREG(status.st_mode);
}

void OutputSet::commit(bool waits_for_disk) {
  for (OutputFile& file : files_) {
    if (file.is_stream() || file.is_left_out_) continue;
    if (waits_for_disk && fdatasync(file.handle_.get()) != 0) fail_to("write", file.name_);
    file.handle_.close_written(file.name_);
  }
  const std::lock_guard lock(mutex_);
  std::vector<OutputFile*> changed;
  for (OutputFile& file : files_) {
    if (file.is_stream() || (file.is_left_out_ && !is_taken_by_file(file.target_))) continue;
    changed.push_back(&file);
  }
  if (changed.size() == 1) {  // One rename does it, and the name is never free.
    const OutputFile& file = *changed.front();
    if (rename(file.draft_.c_str(), file.target_.c_str()) != 0) fail_to("write", file.name_);
    if (waits_for_disk) sync_folder_of(file.target_);
    return;
  }

  Renames renames(waits_for_disk);
  std::vector<fs::path> earlier;
  for (const OutputFile* file : changed) {
    if (!is_taken_by_file(file->target_)) continue;
    earlier.push_back(name_beside(file->target_, "earlier"));
    renames.add(file->target_, earlier.back(), file->name_);
  }
  for (const OutputFile* file : std::views::reverse(changed)) {
    if (!file->is_left_out_) renames.add(file->draft_, file->target_, file->name_);
  }
  renames.keep();
  for (const fs::path& path : earlier) unlink(path.c_str());
}

void OutputSet::abandon() noexcept {
  mutex_.lock();
  remove_drafts();
}

void OutputSet::remove_drafts() noexcept {
  for (const OutputFile& file : files_) {
    if (!file.draft_.empty()) unlink(file.draft_.c_str());
  }
}

}  // namespace tokserve::bulk
