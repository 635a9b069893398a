#include "cli/bulk/interruption.hpp"

#include <pthread.h>

#include <cstdlib>
#include <tuple>

namespace tokserve::cli {

InterruptionWatch::InterruptionWatch(bulk::OutputSet& outputs) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  sigemptyset(&signals_);
  sigaddset(&signals_, SIGINT);
  sigaddset(&signals_, SIGTERM);
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // Not under nohup.
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::jthread([this, &outputs](const std::stop_token& stop) { watch(stop, outputs); });
}

InterruptionWatch::~InterruptionWatch() {
  thread_.request_stop();
  pthread_kill(thread_.native_handle(), SIGINT);
}

void InterruptionWatch::watch(const std::stop_token& stop,
                              bulk::OutputSet& outputs) const noexcept {
  int received = 0;
  sigwait(&signals_, &received);
  if (stop.stop_requested()) return;
  outputs.abandon();
  // A shell stops its loop only if the signal itself ends us. It cannot end process 1.
  std::ignore = std::signal(received, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  std::ignore = std::raise(received);
  std::_Exit(128 + received);
}

}  // namespace tokserve::cli
