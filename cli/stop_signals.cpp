#include "cli/stop_signals.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <tuple>

namespace tokserve::cli {
namespace {

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void handle(int signal, void (*handler)(int)) {
  std::ignore = std::signal(signal, handler);
  const sigset_t set = set_of({signal});
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

}  // namespace

void hold_reload_signal() {
  const sigset_t set = set_of({SIGHUP});
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

void hold_stop_signals() {
  const sigset_t set = set_of({SIGTERM, SIGINT});
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  // A thread that began during loading does not block them, and may still be there to get one.
  static const pthread_t kMainThread = pthread_self();
  for (const int signal : {SIGTERM, SIGINT}) {
    std::ignore = std::signal(signal, [](int received) { pthread_kill(kMainThread, received); });
  }
}

void exit_on_stop_signal() {
  for (const int signal : {SIGTERM, SIGINT}) handle(signal, [](int) { std::_Exit(EXIT_SUCCESS); });
}

std::string_view wait_for_stop_signal(const std::function<void()>& on_reload) {
  const sigset_t set = set_of({SIGTERM, SIGINT, SIGHUP});
  int received = 0;
  while (sigwait(&set, &received) == 0 && received == SIGHUP) on_reload();
  handle(SIGINT, [](int signal) { std::_Exit(128 + signal); });
  return received == SIGTERM ? "SIGTERM" : "SIGINT";
}

}  // namespace tokserve::cli
