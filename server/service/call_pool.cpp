#include "server/service/call_pool.hpp"

#include <utility>

namespace tokserve::service {
namespace {

constexpr std::size_t kMostCalls = 256;
constexpr std::size_t kMostBytes = 32 * kMiB;
constexpr std::size_t kMostBytesOfOneCall = 4 * kMiB;

}  // namespace

CallPool::CallPool(Service& service) : service_(service), models_(service.models.current()) {
  spare_.reserve(kMostCalls);
}

std::unique_ptr<CallJob> CallPool::take() {
  follow_reload();
  if (spare_.empty()) return std::make_unique<CallJob>(service_, models_);
  std::unique_ptr<CallJob> call = std::move(spare_.back());
  spare_.pop_back();
  return call;
}

void CallPool::put_back(std::unique_ptr<CallJob> call) noexcept {
  bytes_ -= call->inherited_bytes();
  if (call->is_cancelled() || &call->models() != models_.get()) return;
  const std::size_t bytes = call->allocated_bytes();
  if (spare_.size() == kMostCalls || bytes > kMostBytesOfOneCall) return;
  const std::size_t kept = bytes_ + bytes;
  if (kept > kMostBytes || kept * service_.settings.io_threads > service_.budget.limit() / 8)
    return;
  bytes_ = kept;
  spare_.push_back(std::move(call));
}

void CallPool::release_memory() noexcept {
  for (const auto& call : spare_) bytes_ -= call->allocated_bytes();
  spare_.clear();
}

void CallPool::follow_reload() {
  const std::uint64_t version = service_.models.version();
  if (version == models_version_) return;
  release_memory();
  models_version_ = version;
  models_ = service_.models.current();
}

}  // namespace tokserve::service
