#include "sources/transfer_loop.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "base/errors.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve::sources {
namespace {

// Enough for all the files of eight models at once, where a connection carries one at a time.
constexpr long kMostConnections = 8 * (1 + tokenizers::ModelFiles::kOptionalNames.size());
constexpr int kLongestPollMs = 100;

CURLM* open_multi() {
  static const CURLcode kSetUp = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kSetUp != CURLE_OK) throw LoadError("libcurl cannot be set up");
  CURLM* const multi = curl_multi_init();
  if (multi == nullptr) throw std::bad_alloc();
  curl_multi_setopt(multi, CURLMOPT_MAX_HOST_CONNECTIONS, kMostConnections);
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, kMostConnections);
  return multi;
}

}  // namespace

TransferLoop::TransferLoop(std::ostream* progress)
    : multi_(open_multi(), curl_multi_cleanup),
      progress_(progress),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

TransferLoop::~TransferLoop() {
  thread_.request_stop();
  curl_multi_wakeup(multi_.get());
}

std::future<WebAnswer> TransferLoop::start(std::unique_ptr<Transfer> transfer) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back({std::move(transfer), {}});
  curl_multi_wakeup(multi_.get());
  return waiting_.back().answer.get_future();
}

void TransferLoop::abort_all() noexcept {
  is_aborted_ = true;
  curl_multi_wakeup(multi_.get());
}

void TransferLoop::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    admit_waiting();
    while (is_aborted_ && !running_.empty()) {
      finish(running_.front().transfer->handle(), CURLE_ABORTED_BY_CALLBACK);
    }
    int ignored = 0;
    curl_multi_perform(multi_.get(), &ignored);
    while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &ignored)) {
      if (message->msg == CURLMSG_DONE) finish(message->easy_handle, message->data.result);
    }
    if (!running_.empty()) show_progress();
    curl_multi_poll(multi_.get(), nullptr, 0, kLongestPollMs, nullptr);
  }
}

void TransferLoop::admit_waiting() {
  const std::scoped_lock lock(mutex_);
  while (!waiting_.empty()) {
    running_.splice(running_.end(), waiting_, waiting_.begin());
    CURL* const handle = running_.back().transfer->handle();
    if (curl_multi_add_handle(multi_.get(), handle) != CURLM_OK) finish(handle, CURLE_FAILED_INIT);
  }
}

void TransferLoop::finish(CURL* handle, CURLcode result) {
  const auto entry = std::ranges::find(running_, handle,
                                       [](const Entry& each) { return each.transfer->handle(); });
  curl_multi_remove_handle(multi_.get(), handle);
  finished_bytes_ += entry->transfer->received_bytes();
  WebAnswer answer = entry->transfer->take_answer(result);
  std::promise<WebAnswer> promise = std::move(entry->answer);
  running_.erase(entry);
  if (running_.empty()) {
    progress_.clear();
    finished_bytes_ = 0;
  }
  promise.set_value(std::move(answer));
}

void TransferLoop::show_progress() {
  std::size_t received = finished_bytes_;
  std::size_t expected = finished_bytes_;
  for (const Entry& entry : running_) {
    received += entry.transfer->received_bytes();
    expected += std::max(entry.transfer->expected_bytes(), entry.transfer->received_bytes());
  }
  progress_.show(received, expected, std::chrono::steady_clock::now());
}

}  // namespace tokserve::sources
