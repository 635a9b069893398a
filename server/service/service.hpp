#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "config/settings.hpp"
#include "core/model_registry.hpp"
#include "core/runtime/errors.hpp"
#include "core/runtime/history_cache.hpp"
#include "core/runtime/memory_budget.hpp"
#include "core/runtime/scheduler.hpp"
#include "core/runtime/thread_caches.hpp"
#include "server/service/api_key.hpp"
#include "server/service/reload_metrics.hpp"
#include "server/service/request_metrics.hpp"

namespace tokserve::service {

// What all requests share. Any thread may use its members, as their own headers allow.
struct Service {
  struct IoThreadState {
    IoThreadState(std::size_t route_count, std::size_t cache_bytes)
        : metrics(route_count), caches(cache_bytes) {}

    RequestMetrics metrics;
    core::ThreadCaches caches;
  };

  explicit Service(config::Settings given);
  ~Service();

  // With several models, no one of them may fill the queue.
  void share_queue_between(std::size_t model_count) noexcept;

  // Frees the buffers of the instances that are not in use, and the history cache after a quiet
  // spell. Then it trims the heaps.
  void release_idle_memory() const;

  core::ModelRegistry models;
  // As at start-up. A reload changes the models and the next two members instead.
  const config::Settings settings;
  ApiKey api_key;
  std::atomic<bool> has_access_log;
  ReloadMetrics reloads;
  core::MemoryBudget budget;
  mutable core::HistoryCache history_cache;
  std::deque<IoThreadState> io_threads;
  std::array<std::atomic<std::uint64_t>, core::Overloaded::kReasonNames.size()>
      shed{};  // By reason.
  std::atomic<std::size_t> connections = 0;
  std::atomic<bool> is_draining = false;
  core::Scheduler scheduler;  // Last, so that its workers stop before the rest is destroyed.
};

}  // namespace tokserve::service
