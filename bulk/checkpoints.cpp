#include "bulk/checkpoints.hpp"

#include <sys/stat.h>

#include <chrono>
#include <random>
#include <utility>

#include "base/hash.hpp"
#include "bulk/token_names.hpp"

namespace tokserve::bulk {
namespace {

// Checkpoints may take this much time, and a fiftieth of the run's, however many files there are.
constexpr auto kFreeTime = std::chrono::milliseconds{5};
constexpr int kTimeShare = 50;
// So a power cut, which may spoil those that were not synced, costs little more than this.
constexpr auto kSyncInterval = std::chrono::minutes{5};

}  // namespace

struct Checkpoints::Head {
  std::uint64_t parts_done = 0;
  std::uint64_t input_stamp = 0;
  BulkTotals totals;
  std::vector<Checksum> files;

  void carry(RunState& state) { state(parts_done, input_stamp, totals, files); }
};

Checkpoints::Checkpoints(OutputSet& outputs, std::span<const InputPart> parts,
                         std::uint64_t fingerprint, Carry carry)
    : outputs_(outputs),
      fingerprint_(hash_words(fingerprint, sizeof(Head))),
      input_stamps_{0},
      carry_(std::move(carry)) {
  for (const InputPart& part : parts) {
    // A journal knows a file by its number.
    std::uint64_t stamp = hash_words(input_stamps_.back(), part.file->number);
    stamp = stamp_file(stamp, part.file->name);
    for (const std::string& path : files_read_beside(part.file->name, part.file->binary_format)) {
      stamp = stamp_file(stamp, path);
    }
    input_stamps_.push_back(hash_words(hash_words(stamp, part.begin), part.end));
  }
}

Checkpoints::Start Checkpoints::start(bool skips_bad_records) {
  constexpr std::string_view kDamaged = "its work files are damaged";
  WorkFolder& folder = outputs_.work_folder();
  Start start;
  if (folder.has_checkpoint()) start.refusal = kDamaged;
  for (const std::string& checkpoint : folder.read_checkpoints()) {
    RunState state(checkpoint);
    std::uint64_t fingerprint = 0;
    state(fingerprint);
    if (fingerprint != fingerprint_) {  // Another version may have laid out the rest otherwise.
      start.refusal = "it had other options or inputs, another model, version or date";
      continue;
    }
    Head head;
    head.carry(state);
    start.refusal = refusal_of(head, skips_bad_records);
    if (!start.refusal.empty()) continue;
    if (outputs_.resume(head.files)) {
      carry_(state);
      parts_done_ = head.parts_done;
      return {true, head.parts_done, head.totals, {}};
    }
    start.refusal = kDamaged;
  }
  outputs_.start();
  return start;
}

std::string_view Checkpoints::refusal_of(const Head& head, bool skips_bad_records) const {
  if (head.parts_done >= input_stamps_.size() ||
      input_stamps_[head.parts_done] != head.input_stamp) {
    return "the files that it had read have changed";
  }
  if (head.totals.bad_records > 0 && !skips_bad_records) return "it had skipped bad records";
  return {};
}

void Checkpoints::reach(std::size_t parts_done, const BulkTotals& totals) {
  const Clock::time_point now = Clock::now();
  if (parts_done == parts_done_ || spent_ > kFreeTime + (now - start_) / kTimeShare) return;
  Head head{parts_done, input_stamps_[parts_done], totals, {}};
  // A sink may write as it saves its state, so its files are measured after that.
  RunState of_sinks;
  carry_(of_sinks);
  head.files = outputs_.checksums();

  RunState state;
  state(fingerprint_);
  head.carry(state);
  const bool syncs = now - last_sync_ >= kSyncInterval;
  outputs_.write_checkpoint({state.saved(), of_sinks.saved()}, syncs);
  parts_done_ = parts_done;
  if (syncs) {
    last_sync_ = Clock::now();
  } else {
    spent_ += Clock::now() - now;
  }
}

// Unlike the time of modification, that of change cannot be set back.
std::uint64_t stamp_file(std::uint64_t stamp, const std::string& path) {
  stamp = hash_words(stamp, hash_bytes(path));
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return stamp;
  if (S_ISFIFO(status.st_mode)) return hash_words(stamp, std::random_device{}());
  if (!S_ISREG(status.st_mode)) return stamp;
  for (const auto number : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                            status.st_ctim.tv_sec, status.st_ctim.tv_nsec}) {
    stamp = hash_words(stamp, static_cast<std::uint64_t>(number));
  }
  return stamp;
}

}  // namespace tokserve::bulk
