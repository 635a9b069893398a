#include "core/sources/http_client.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

#include "core/sources/transfer_loop.hpp"

namespace tokserve {
namespace {

using std::chrono::milliseconds;

std::string fault_in(const WebAnswer& answer, const WebRequest& request) {
  if (!answer.fault.empty()) return answer.fault;
  if (answer.status == 408 || answer.status == 429 || answer.status >= 500) {
    return "HTTP " + std::to_string(answer.status);
  }
  return request.find_fault ? request.find_fault(answer) : std::string();
}

// The pauses between the attempts at one batch.
class BackOff {
 public:
  explicit BackOff(const DownloadLimits& limits) : limits_(limits), pause_(limits.first_pause) {}

  // Returns false, at once, if the limits leave no room for another attempt.
  bool wait(std::chrono::seconds at_least) {
    const auto now = std::chrono::steady_clock::now();
    if (++failures_ == 1) deadline_ = now + limits_.retry_window;
    if (failures_ >= limits_.attempts || at_least > limits_.retry_window) return false;
    // Chance keeps replicas that failed together from coming back together.
    std::random_device chance;
    const milliseconds drawn(
        std::uniform_int_distribution(pause_.count() / 2, pause_.count())(chance));
    const milliseconds pause = std::max<milliseconds>(drawn, at_least);
    if (now + pause > deadline_) return false;
    std::this_thread::sleep_for(pause);
    pause_ *= 2;
    return true;
  }

 private:
  DownloadLimits limits_;
  milliseconds pause_;
  int failures_ = 0;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

HttpClient::HttpClient(const Environment& environment, std::ostream* progress)
    : environment_(environment), progress_(progress) {}

HttpClient::~HttpClient() = default;

TransferLoop& HttpClient::loop() {
  const std::scoped_lock lock(mutex_);
  if (!loop_) loop_ = std::make_unique<TransferLoop>(progress_);
  return *loop_;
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
    std::vector<std::future<WebAnswer>> coming(requests.size());
    for (const std::size_t i : open) {
      coming[i] = loop().start(std::make_unique<Transfer>(requests[i], limits, environment_));
    }
    for (const std::size_t i : open) {
      answers[i] = coming[i].get();
      // A transfer that broke gets a connection to itself, in case sharing one was the cause.
      if (!answers[i].fault.empty()) requests[i].avoids_http2 = true;
      answers[i].fault = fault_in(answers[i], requests[i]);
    }
    std::erase_if(open, [&](std::size_t i) { return answers[i].fault.empty(); });

    std::chrono::seconds retry_after{0};
    for (const std::size_t i : open) {
      if (answers[i].is_lasting) throw failure(i);
      retry_after = std::max(retry_after, answers[i].retry_after);
    }
    if (!open.empty() && !back_off.wait(retry_after)) throw failure(open.front());
  }
  return answers;
}

WebAnswer HttpClient::send(WebRequest request, const DownloadLimits& limits) {
  return std::move(send_all({std::move(request)}, limits).front());
}

}  // namespace tokserve
