#include "server/service.hpp"

#include <utility>

#include "core/process.hpp"
#include "server/routes/router.hpp"

namespace tokserve {
namespace {

Scheduler::Options scheduler_options(const Service& service) {
  const Settings& settings = service.settings;
  const std::size_t max_queue = settings.limits.max_queue;
  const std::size_t kept_for_other_models = settings.models.size() > 1 ? max_queue / 4 : 0;
  return {.workers = settings.workers,
          .cache_bytes = settings.cache_bytes,
          .max_queue = max_queue,
          .max_pool_waiters = max_queue - kept_for_other_models,
          .queue_timeout = settings.limits.queue_timeout,
          .idle_release = settings.idle_release,
          .on_idle = [&service] { service.release_idle_memory(); }};
}

}  // namespace

Service::Service(Settings given)
    : settings(std::move(given)),
      budget(settings.limits.max_inflight_bytes),
      scheduler(scheduler_options(*this)) {
  for (std::size_t i = 0; i < settings.io_threads; ++i) {
    io_threads.emplace_back(all_routes().size(), settings.cache_bytes);
  }
}

void Service::release_idle_memory() const {
  for (const auto& model : models.current().all()) model->pool().release_idle_memory();
  return_free_memory();
}

}  // namespace tokserve
