#pragma once

#include <deque>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/checksum.hpp"
#include "bulk/input_files.hpp"
#include "bulk/output_file.hpp"
#include "bulk/work_folder.hpp"

// These throw BulkError.
namespace tokserve::bulk {

// The files of one result. Each is written as a draft beside its place, and all move there in
// commit(). Until then, what was there before is untouched. The drafts of a resumable set are in a
// WorkFolder, where they outlast the process once there is a checkpoint.
class OutputSet {
 public:
  // If a set is given up and its work stays, `on_kept` is called with the folder that has it.
  explicit OutputSet(void (*on_kept)(const std::filesystem::path&) = nullptr) noexcept
      : on_kept_(on_kept) {}
  ~OutputSet() { give_up(); }

  // No file that is added may be one of these, which must outlive the calls.
  void protect(std::span<const InputFile> inputs) noexcept { inputs_ = inputs; }

  // Call it before add(), with the main file. It makes the set resumable if it may and can be, and
  // throws if a resumable run is writing that file.
  void claim(const std::string& path, bool may_resume);
  [[nodiscard]] bool is_resumable() const noexcept { return is_resumable_; }

  // "-" is standard output. The file lasts as long as the set.
  OutputFile& add(const std::string& path);
  // A file that an earlier result may have had, and that would be taken for a part of this one.
  void add_left_out(const std::string& path);

  // These are only for a resumable set.
  // A file that is resumed like the others, but is no part of the result.
  OutputFile& add_work_file();
  // Once all files are added, it starts from nothing, or resumes. The second changes nothing and
  // returns false unless the drafts have what checksums() once gave.
  void start();
  [[nodiscard]] bool resume(std::span<const Checksum> checksums);
  [[nodiscard]] std::vector<Checksum> checksums() const;
  [[nodiscard]] WorkFolder& work_folder() const noexcept { return *folder_; }
  void write_checkpoint(std::initializer_list<std::string_view> content, bool waits_for_disk);
  // From then on, nothing need be written only for a later process.
  void end_checkpoints() noexcept { expects_checkpoints_ = false; }
  [[nodiscard]] bool expects_checkpoints() const noexcept { return expects_checkpoints_; }

  // These are of the first file, which is the main one.
  // Whether it goes to a pipe or a terminal, where somebody may be waiting for it.
  [[nodiscard]] bool is_awaited() const noexcept;
  [[nodiscard]] bool replaces_file() const noexcept { return files_.front().earlier_size_ > 0; }
  [[nodiscard]] bool replaces_file_of_other_size() const noexcept {
    return replaces_file() && files_.front().earlier_size_ != files_.front().size_;
  }

  // The earlier main file goes first and the new one comes last, so wherever the process dies, a
  // main file has its own others beside it. Only waiting for the disk makes that hold through a
  // power cut. If it throws, the earlier files are back.
  void commit(bool waits_for_disk);

  // For another thread that is about to end the process. It gives up the drafts, and from then on
  // the other calls may block for ever.
  void abandon() noexcept;

 private:
  void refuse_input(const std::string& path) const;
  void open_draft(OutputFile& file) const;
  void move_drafts(bool waits_for_disk);
  void give_up() noexcept;

  void (*on_kept_)(const std::filesystem::path&);
  std::span<const InputFile> inputs_;
  std::mutex mutex_;  // Held while drafts come, go or move.
  std::deque<OutputFile> files_;
  std::unique_ptr<WorkFolder> folder_;  // A set that is not resumable only removes an earlier one.
  bool is_resumable_ = false;
  bool expects_checkpoints_ = true;
  bool has_stream_ = false;
};

}  // namespace tokserve::bulk
