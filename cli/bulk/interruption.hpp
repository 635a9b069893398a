#pragma once

#include <csignal>
#include <thread>

#include "bulk/output_set.hpp"

namespace tokserve::cli {

// While it lives, SIGINT, SIGTERM and SIGHUP give up the unfinished outputs and then end the
// process. A closed pipe or a limit on file sizes is an error of the write, and no signal.
// Make it before any other thread starts.
class InterruptionWatch {
 public:
  explicit InterruptionWatch(bulk::OutputSet& outputs);
  ~InterruptionWatch();

 private:
  void watch(const std::stop_token& stop, bulk::OutputSet& outputs) const noexcept;

  sigset_t signals_{};
  std::jthread thread_;
};

}  // namespace tokserve::cli
