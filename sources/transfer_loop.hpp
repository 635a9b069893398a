#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "sources/progress_line.hpp"
#include "sources/transfer.hpp"

namespace tokserve::sources {

// Runs transfers side by side on a thread of its own, because libcurl shares connections only
// among the transfers of one thread. Any thread may call it.
class TransferLoop {
 public:
  explicit TransferLoop(std::ostream* progress);
  ~TransferLoop();  // Every answer must have arrived.

  [[nodiscard]] std::future<WebAnswer> start(std::unique_ptr<Transfer> transfer);

  // From now on every transfer ends at once, with a fault.
  void abort_all() noexcept;
  [[nodiscard]] bool is_aborted() const noexcept { return is_aborted_; }

 private:
  struct Entry {
    std::unique_ptr<Transfer> transfer;
    std::promise<WebAnswer> answer;
  };

  void run(const std::stop_token& stop);
  void admit_waiting();
  void finish(CURL* handle, CURLcode result);
  void show_progress();

  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::atomic<bool> is_aborted_ = false;
  std::mutex mutex_;
  std::list<Entry> waiting_;  // Guarded by the mutex. The next three belong to the thread.
  std::list<Entry> running_;
  std::size_t finished_bytes_ = 0;
  ProgressLine progress_;
  std::jthread thread_;
};

}  // namespace tokserve::sources
