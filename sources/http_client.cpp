#include "sources/http_client.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

#include "sources/transfer_loop.hpp"

namespace tokserve::sources {
namespace {

using std::chrono::milliseconds;

std::string fault_in(const WebAnswer& answer, const WebRequest& request) {
  if (!answer.fault.empty()) return answer.fault;
  if (answer.status == 408 || answer.status == 429 || answer.status >= 500) {
    const auto wait = answer.retry_after.count();
    return "HTTP " + std::to_string(answer.status) +
           (wait > 0 ? ", which asks for a wait of " + std::to_string(wait) + " s" : "");
  }
  return request.find_fault ? request.find_fault(answer) : std::string();
}

// The pauses between the attempts at one batch.
class BackOff {
 public:
  explicit BackOff(const DownloadLimits& limits) : limits_(limits), pause_(limits.first_pause) {}

  // Nothing if the limits leave no room for another attempt.
  std::optional<milliseconds> next_pause(std::chrono::seconds at_least) {
    const auto now = std::chrono::steady_clock::now();
    if (++failures_ == 1) deadline_ = now + limits_.retry_window;
    if (failures_ >= limits_.attempts || at_least > limits_.retry_window) return std::nullopt;
    // Chance keeps replicas that failed together from coming back together.
    std::random_device chance;
    const milliseconds drawn(
        std::uniform_int_distribution(pause_.count() / 2, pause_.count())(chance));
    const milliseconds pause = std::max<milliseconds>(drawn, at_least);
    if (now + pause > deadline_) return std::nullopt;
    pause_ *= 2;
    return pause;
  }

 private:
  DownloadLimits limits_;
  milliseconds pause_;
  int failures_ = 0;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

HttpClient::HttpClient(const config::Environment& environment, std::ostream* progress)
    : environment_(environment), progress_(progress) {}

HttpClient::~HttpClient() = default;

TransferLoop& HttpClient::loop() {
  const std::scoped_lock lock(mutex_);
  if (is_cancelled_) throw DownloadCancelled();
  if (!loop_) loop_ = std::make_unique<TransferLoop>(progress_);
  return *loop_;
}

void HttpClient::cancel() noexcept {
  const std::scoped_lock lock(mutex_);
  is_cancelled_ = true;
  cancelled_.notify_all();
  if (loop_) loop_->abort_all();
}

void HttpClient::sleep_unless_cancelled(milliseconds pause) {
  std::unique_lock lock(mutex_);
  if (cancelled_.wait_for(lock, pause, [this] { return is_cancelled_; })) throw DownloadCancelled();
}

std::vector<WebAnswer> HttpClient::send_all(std::vector<WebRequest> requests,
                                            const DownloadLimits& limits) {
  std::vector<WebAnswer> answers(requests.size());
  std::vector<std::size_t> open(requests.size());
  std::iota(open.begin(), open.end(), 0);
  const auto failure = [&](std::size_t i) {
    return TransferError(requests[i].subject + ": " + answers[i].fault);
  };

  for (BackOff back_off(limits); !open.empty();) {
    TransferLoop& transfers = loop();
    std::vector<std::future<WebAnswer>> coming(requests.size());
    for (const std::size_t i : open) {
      coming[i] = transfers.start(std::make_unique<Transfer>(requests[i], limits, environment_));
    }
    for (const std::size_t i : open) answers[i] = coming[i].get();
    if (transfers.is_aborted()) throw DownloadCancelled();
    for (const std::size_t i : open) {
      if (answers[i].has_unknown_encoding) requests[i].ignores_encoding = true;
      // A transfer that broke gets a connection to itself, in case sharing one was the cause.
      if (!answers[i].fault.empty()) requests[i].avoids_http2 = true;
      answers[i].fault = fault_in(answers[i], requests[i]);
    }
    std::erase_if(open, [&](std::size_t i) { return answers[i].fault.empty(); });
    if (open.empty()) break;

    std::chrono::seconds retry_after{0};
    for (const std::size_t i : open) {
      if (answers[i].is_lasting) throw failure(i);
      retry_after = std::max(retry_after, answers[i].retry_after);
    }
    const std::optional<milliseconds> pause = back_off.next_pause(retry_after);
    if (!pause) throw failure(open.front());
    sleep_unless_cancelled(*pause);
  }
  return answers;
}

WebAnswer HttpClient::send(WebRequest request, const DownloadLimits& limits) {
  return std::move(send_all({std::move(request)}, limits).front());
}

}  // namespace tokserve::sources
