#include "bulk/output_set.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <random>
#include <ranges>
#include <system_error>
#include <utility>
#include <vector>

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

void OutputSet::claim(const std::string& path, bool may_resume) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (is_standard_output(path) || (exists && !S_ISREG(old.st_mode))) return;
  const std::lock_guard lock(mutex_);
  folder_ = WorkFolder::claim(exists ? fs::canonical(path) : fs::path(path), may_resume);
  is_resumable_ = folder_ && may_resume;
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
    file.earlier_size_ = exists ? old.st_size : 0;
    lock.lock();
    open_draft(file);
    if (file.handle_ && exists) fchmod(file.handle_.get(), old.st_mode & 0777U);
  }
  if (!file.handle_) fail_to("write", file.name_);
  file.reserves_blocks_ = !file.is_stream() && gains_by_reserving(file.handle_);
  has_stream_ = has_stream_ || file.is_stream();
  if (!lock) lock.lock();
  return files_.emplace_back(std::move(file));
}

void OutputSet::open_draft(OutputFile& file) const {
  int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW;
  if (is_resumable_) {
    const std::string number = std::to_string(files_.size());
    file.draft_ = folder_->path() / ("draft-" + number);
    // A link may lead to another file system, to which nothing can be renamed.
    std::error_code ignored;
    if (!file.target_.empty() && !fs::equivalent(fs::absolute(file.target_).parent_path(),
                                                 folder_->path() / "..", ignored)) {
      file.draft_ =
          file.target_.parent_path() / ('.' + file.target_.filename().string() + ".draft");
    }
    file.held_header_.emplace();
  } else {
    file.draft_ = name_beside(file.target_, "partial");
    flags |= O_EXCL;
  }
  file.handle_ = FileHandle(open(file.draft_.c_str(), flags, 0666));
}

OutputFile& OutputSet::add_work_file() {
  const std::lock_guard lock(mutex_);
  OutputFile file;
  open_draft(file);
  file.name_ = file.draft_;
  if (!file.handle_) fail_to("write", file.name_);
  file.reserves_blocks_ = gains_by_reserving(file.handle_);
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

void OutputSet::start() {
  const std::lock_guard lock(mutex_);
  std::vector<fs::path> drafts;
  drafts.reserve(files_.size());
  for (const OutputFile& file : files_) drafts.push_back(file.draft_);
  folder_->clear(drafts);
  for (OutputFile& file : files_) {
    if (file.held_header_) file.go_on_after({});
  }
}

bool OutputSet::resume(std::span<const Checksum> checksums) {
  const auto holds = [](const OutputFile& file, const Checksum& body) {
    return file.held_header_ ? file.holds(body) : body.size() == 0;
  };
  if (has_stream_ || !std::ranges::equal(files_, checksums, holds)) return false;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (files_[i].held_header_) files_[i].go_on_after(checksums[i]);
  }
  return true;
}

std::vector<Checksum> OutputSet::checksums() const {
  std::vector<Checksum> checksums;
  checksums.reserve(files_.size());
  for (const OutputFile& file : files_) checksums.push_back(file.body_.value_or(Checksum()));
  return checksums;
}

void OutputSet::write_checkpoint(std::initializer_list<std::string_view> content,
                                 bool waits_for_disk) {
  if (has_stream_) return;
  for (const OutputFile& file : files_) {
    if (waits_for_disk && file.body_ && fdatasync(file.handle_.get()) != 0) {
      fail_to("write", file.name_);
    }
  }
  const std::lock_guard lock(mutex_);
  folder_->write_checkpoint(content, waits_for_disk);
  if (waits_for_disk) sync_folder_of(folder_->path() / "");
}

bool OutputSet::is_awaited() const noexcept {
  struct stat status{};
  return fstat(files_.front().handle_.get(), &status) == 0 && !S_ISREG(status.st_mode);
}

void OutputSet::commit(bool waits_for_disk) {
  for (OutputFile& file : files_) {
    if (file.target_.empty() || file.is_left_out_) continue;
    if (waits_for_disk && fdatasync(file.handle_.get()) != 0) fail_to("write", file.name_);
    file.handle_.close_written(file.name_);
  }
  const std::lock_guard lock(mutex_);
  move_drafts(waits_for_disk);
  if (folder_) folder_->clear({});
}

void OutputSet::move_drafts(bool waits_for_disk) {
  std::vector<OutputFile*> changed;
  for (OutputFile& file : files_) {
    if (file.target_.empty() || (file.is_left_out_ && !is_taken_by_file(file.target_))) continue;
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
  give_up();
}

void OutputSet::give_up() noexcept {
  const bool keeps_work = folder_ && folder_->has_checkpoint();
  for (const OutputFile& file : files_) {
    if (!file.draft_.empty() && !(keeps_work && is_resumable_)) unlink(file.draft_.c_str());
  }
  if (folder_ && !keeps_work) folder_->remove();
  if (keeps_work && is_resumable_ && on_kept_ != nullptr) on_kept_(folder_->path());
}

}  // namespace tokserve::bulk
