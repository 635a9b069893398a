#include "loadtest/generator/load.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <deque>
#include <system_error>

namespace tokserve::loadtest {
namespace {

constexpr std::size_t kReadBytes = 256 * 1024;
constexpr int kLongestWaitMs = 100;

// A client, with what the run knows of its present request.
struct Slot : Client {
  using Client::Client;

  Exchange* exchange = nullptr;
  double planned_at = 0;
};

// Times are seconds since the run began.
class LoadRun {
 public:
  LoadRun(const LoadPlan& plan, std::span<Exchange> exchanges)
      : plan_(plan), exchanges_(exchanges), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
    if (epoll_ < 0) throw std::system_error(errno, std::generic_category(), "epoll");
    for (std::size_t i = 0; i < plan.connections; ++i) {
      free_.push_back(&slots_.emplace_back(epoll_, plan.port));
    }
  }
  LoadRun(const LoadRun&) = delete;
  LoadRun& operator=(const LoadRun&) = delete;
  ~LoadRun() { close(epoll_); }

  LoadReport run() && {
    while (true) {
      send_what_is_due();
      if (open_ == 0 && (free_.empty() || !has_more_to_send())) break;
      if (open_ > 0 && now() - last_progress_ > plan_.timeout) {
        report_.outcomes[Outcome::kLost] += open_;
        break;
      }
      receive();
    }
    report_.seconds = now();
    if (plan_.rate > 0) report_.unsent = planned_count() - sent_;
    std::ranges::sort(report_.latencies_ms);
    return std::move(report_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(Clock::now() - began_).count();
  }

  [[nodiscard]] std::size_t planned_count() const {
    return plan_.count > 0 ? plan_.count : static_cast<std::size_t>(plan_.rate * plan_.seconds);
  }

  [[nodiscard]] bool has_more_to_send() const {
    if (plan_.count > 0) return sent_ < plan_.count;
    return now() < plan_.seconds && (plan_.rate == 0 || sent_ < planned_count());
  }

  [[nodiscard]] double next_planned_time() const { return static_cast<double>(sent_) / plan_.rate; }

  void send_what_is_due() {
    while (!retries_.empty() && retries_.begin()->first <= now()) {
      send(*retries_.extract(retries_.begin()).mapped());
    }
    while (!free_.empty() && has_more_to_send()) {
      const double time = now();
      if (plan_.rate > 0 && next_planned_time() > time) return;
      Slot& slot = *free_.back();
      free_.pop_back();
      slot.planned_at = plan_.rate > 0 ? next_planned_time() : time;
      slot.exchange = &exchanges_[sent_++ % exchanges_.size()];
      if (open_++ == 0) last_progress_ = time;
      send(slot);
    }
  }

  void send(Slot& slot) {
    if (const auto outcome = slot.start(*slot.exchange, plan_.skim)) record(slot, *outcome);
  }

  void receive() {
    int wait_ms = plan_.spin ? 0 : kLongestWaitMs;
    if (plan_.rate > 0 && !free_.empty() && has_more_to_send()) {
      // epoll_wait() counts in milliseconds, which is too coarse to keep a rate by.
      const double seconds = std::clamp(next_planned_time() - now(), 0.0, kLongestWaitMs / 1e3);
      const timespec wait{.tv_sec = 0, .tv_nsec = std::lround(seconds * 1e9)};
      pollfd readable{.fd = epoll_, .events = POLLIN, .revents = 0};
      ppoll(&readable, 1, &wait, nullptr);
      wait_ms = 0;
    }
    const int ready = epoll_wait(epoll_, events_.data(), static_cast<int>(events_.size()), wait_ms);
    for (const epoll_event& event : std::span(events_).first(std::max(ready, 0))) {
      Slot& slot = *static_cast<Slot*>(static_cast<Client*>(event.data.ptr));
      if (const auto outcome = slot.on_events(event.events, scratch_)) record(slot, *outcome);
    }
  }

  void record(Slot& slot, Outcome outcome) {
    const double time = now();
    ++report_.outcomes[outcome];
    if (outcome == Outcome::kShed && plan_.retry) {
      retries_.emplace(time + static_cast<double>(slot.retry_after().count()), &slot);
      return;
    }
    if (outcome == Outcome::kRight) {
      report_.latencies_ms.push_back(static_cast<float>((time - slot.planned_at) * 1e3));
    }
    if (outcome == Outcome::kWrong && report_.first_wrong_line == 0) {
      report_.first_wrong_line = slot.exchange->line;
    }
    last_progress_ = time;
    --open_;
    if (outcome != Outcome::kRefused) free_.push_back(&slot);
  }

  const LoadPlan& plan_;
  std::span<Exchange> exchanges_;
  int epoll_;
  std::deque<Slot> slots_;
  std::vector<Slot*> free_;
  std::multimap<double, Slot*> retries_;
  std::size_t sent_ = 0;
  std::size_t open_ = 0;  // Sent, and without a final outcome.
  double last_progress_ = 0;
  std::array<epoll_event, 64> events_{};
  std::vector<char> scratch_ = std::vector<char>(kReadBytes);
  LoadReport report_;
  Clock::time_point began_ = Clock::now();
};

}  // namespace

std::size_t LoadReport::count(Outcome outcome) const {
  const auto found = outcomes.find(outcome);
  return found == outcomes.end() ? 0 : found->second;
}

std::size_t LoadReport::errors() const {
  std::size_t total = 0;
  for (const auto& [outcome, times] : outcomes) total += times;
  return total - count(Outcome::kRight) - count(Outcome::kShed);
}

double LoadReport::percentile_ms(double percent) const {
  if (latencies_ms.empty()) return 0;
  const double rank = std::ceil(percent / 100 * static_cast<double>(latencies_ms.size()));
  return latencies_ms[static_cast<std::size_t>(rank) - 1];
}

LoadReport run_load(const LoadPlan& plan, std::span<Exchange> exchanges) {
  return LoadRun(plan, exchanges).run();
}

}  // namespace tokserve::loadtest
