#include "server/service/service.hpp"

#include <utility>

#include "base/process.hpp"
#include "server/api/routes/router.hpp"

namespace tokserve::service {
namespace {

std::size_t max_pool_waiters(const config::Limits& limits, std::size_t model_count) noexcept {
  const std::size_t kept_for_other_models = model_count > 1 ? limits.max_queue / 4 : 0;
  return limits.max_queue - kept_for_other_models;
}

core::Scheduler::Options scheduler_options(const Service& service) {
  const config::Settings& settings = service.settings;
  return {.workers = settings.workers,
          // With only half of a core, an I/O thread falls behind in shedding, and so do the probes.
          .niceness = 5,
          .cache_bytes = settings.cache_bytes,
          .max_queue = settings.limits.max_queue,
          .max_pool_waiters = max_pool_waiters(settings.limits, settings.models.size()),
          .queue_timeout = settings.limits.queue_timeout,
          .idle_release = settings.idle_release,
          .on_idle = [&service] { service.release_idle_memory(); }};
}

}  // namespace

Service::Service(config::Settings given)
    : models([this](std::uint64_t load_number) {
        history_cache.forget(load_number);
        scheduler.retire_caches(load_number);
        for (IoThreadState& thread : io_threads) thread.caches.retire(load_number);
      }),
      settings(std::move(given)),
      api_key(settings.api_key),
      has_access_log(settings.access_log),
      budget(settings.limits.max_inflight_bytes),
      history_cache(settings.history_cache_bytes),
      scheduler(scheduler_options(*this)) {
  for (std::size_t i = 0; i < settings.io_threads; ++i) {
    io_threads.emplace_back(api::all_routes().size(), settings.cache_bytes);
  }
}

// The registry's thread uses members that are destroyed before it.
Service::~Service() { models.stop(); }

void Service::share_queue_between(std::size_t model_count) noexcept {
  scheduler.set_max_pool_waiters(max_pool_waiters(settings.limits, model_count));
}

void Service::release_idle_memory() const {
  const std::shared_ptr<const core::ModelSet> current = models.current();
  for (const auto& model : current->all()) model->pool().release_idle_memory();
  if (settings.idle_release > Clock::duration::zero()) {
    history_cache.release_if_unused_since(Clock::now() - settings.idle_release);
  }
  return_free_memory();
}

}  // namespace tokserve::service
