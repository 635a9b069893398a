#include "server/service/metrics.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "base/version.hpp"
#include "core/runtime/errors.hpp"
#include "server/api/routes/router.hpp"
#include "server/log/log.hpp"
#include "server/service/prometheus_text.hpp"

namespace tokserve::service {
namespace {

void write_requests(PrometheusText& text, const Service& service) {
  const auto routes = api::all_routes();
  text.begin("tokserve_requests_total", "counter", "Requests that have ended.");
  for (std::size_t route = 0; route < routes.size(); ++route) {
    for (std::size_t i = 0; i < RequestMetrics::kStatuses.size(); ++i) {
      std::uint64_t count = 0;
      for (const auto& thread : service.io_threads)
        count += thread.metrics.routes[route].requests[i];
      const std::string status = std::to_string(static_cast<int>(RequestMetrics::kStatuses[i]));
      if (count > 0) text.sample(count, {{"route", routes[route].path}, {"status", status}});
    }
  }

  text.begin("tokserve_request_duration_seconds", "histogram",
             "From a request's first byte until the end of its answer is ready to send.");
  for (std::size_t route = 0; route < routes.size(); ++route) {
    core::Histogram::Snapshot snapshot;
    for (const auto& thread : service.io_threads) {
      thread.metrics.routes[route].duration.add_to(snapshot);
    }
    // Most deployments use a few of the routes, and each costs over twenty series.
    if (snapshot.counts == core::Histogram::Snapshot().counts) continue;
    text.histogram(snapshot, {{"route", routes[route].path}});
  }
}

void write_load(PrometheusText& text, const Service& service) {
  core::Histogram::Snapshot wait;
  service.scheduler.queue_wait().add_to(wait);
  text.begin("tokserve_queue_wait_seconds", "histogram",
             "How long queued requests waited for their first worker and instance.")
      .histogram(wait);
  text.begin("tokserve_queue_depth", "gauge", "Requests that wait for a worker or an instance.")
      .sample(service.scheduler.waiting());
  text.begin("tokserve_shed_requests_total", "counter", "Requests refused for overload.");
  for (std::size_t reason = 0; reason < service.shed.size(); ++reason) {
    text.sample(service.shed[reason], {{"reason", core::Overloaded::kReasonNames[reason]}});
  }
  text.begin("tokserve_inflight_bytes", "gauge", "Memory charged to the requests in progress.")
      .sample(service.budget.used());
  text.begin("tokserve_inflight_limit_bytes", "gauge", "The value of --max-inflight-bytes.")
      .sample(service.budget.limit());
  text.begin("tokserve_connections", "gauge", "Open connections.").sample(service.connections);
}

void write_counters(PrometheusText& text, const Service& service, const core::ModelSet& models) {
  using Totals = core::ModelRegistry::Totals;
  const auto by_model = [&](std::string_view name, std::string_view help,
                            std::uint64_t Totals::* value) {
    text.begin(name, "counter", help);
    for (const auto& model : models.all()) {
      text.sample(service.models.totals(model->name()).*value, {{"model", model->name()}});
    }
  };
  by_model("tokserve_tokens_total", "Tokens given, with special tokens and padding.",
           &Totals::tokens);
  by_model("tokserve_text_bytes_total", "Bytes of the texts that were encoded.",
           &Totals::text_bytes);
  by_model("tokserve_truncated_texts_total", "Texts that did not fit in max_length.",
           &Totals::truncated_texts);
}

void write_pools(PrometheusText& text, const core::ModelSet& models) {
  using Usage = core::InstancePool::Usage;
  const auto by_model = [&](std::string_view name, std::string_view help,
                            std::size_t Usage::* value) {
    text.begin(name, "gauge", help);
    for (const auto& model : models.all()) {
      text.sample(model->pool().usage().*value, {{"model", model->name()}});
    }
  };
  by_model("tokserve_pool_size", "Instances in the pool.", &Usage::size);
  by_model("tokserve_pool_in_use", "Instances that are leased.", &Usage::leased);
  by_model("tokserve_pool_waiters", "Requests that wait for an instance.", &Usage::waiters);
}

void write_reloads(PrometheusText& text, const Service& service, const core::ModelSet& models) {
  ReloadMetrics::Counts counts = service.reloads.counts();
  text.begin("tokserve_reloads_total", "counter", "Reloads that have ended.");
  text.sample(counts.succeeded, {{"result", "ok"}});
  text.sample(counts.failed, {{"result", "failed"}});
  text.begin("tokserve_last_reload_failed", "gauge",
             "1 if the last reload met broken settings or a model that would not load.")
      .sample(counts.has_last_failed ? 1 : 0);

  // A series must start at 0 for its first rise to show.
  for (const auto& model : models.all()) counts.failures_by_model.try_emplace(model->name());
  text.begin("tokserve_model_load_failures_total", "counter", "Reloads in which a model failed.");
  for (const auto& [name, count] : counts.failures_by_model) text.sample(count, {{"model", name}});
  text.begin("tokserve_retired_models", "gauge", "Replaced or removed models not yet freed.")
      .sample(service.models.retired_count());
}

void write_caches(PrometheusText& text, const Service& service) {
  core::CacheStats stats = service.scheduler.cache_stats();
  for (const auto& thread : service.io_threads) stats += thread.caches.stats();
  text.begin("tokserve_cache_hits_total", "counter", "Words found in a word cache.")
      .sample(stats.hits);
  text.begin("tokserve_cache_misses_total", "counter", "Words looked up and not found.")
      .sample(stats.misses);
  text.begin("tokserve_cache_bytes", "gauge", "Memory of all word caches.").sample(stats.bytes);
}

void write_history_cache(PrometheusText& text, const Service& service) {
  const core::HistoryCache::Stats stats = service.history_cache.stats();
  text.begin("tokserve_history_cache_hits_total", "counter",
             "Blocks of prompts found in the history cache.")
      .sample(stats.hits);
  text.begin("tokserve_history_cache_misses_total", "counter", "Blocks looked up and not found.")
      .sample(stats.misses);
  text.begin("tokserve_history_cache_hit_bytes_total", "counter",
             "Bytes of prompts that were found, and so not encoded again.")
      .sample(stats.hit_bytes);
  text.begin("tokserve_history_cache_evictions_total", "counter", "Blocks dropped to make room.")
      .sample(stats.evictions);
  text.begin("tokserve_history_cache_bytes", "gauge", "Memory of the history cache.")
      .sample(stats.bytes);
}

void write_process(PrometheusText& text) {
  text.begin("tokserve_resident_memory_bytes", "gauge", "Resident memory of the process.")
      .sample(resident_bytes());
  text.begin("tokserve_cpu_seconds_total", "counter", "Processor time of the process.")
      .sample_seconds(cpu_seconds());
  text.begin("tokserve_dropped_lines_total", "counter",
             "Lines dropped because the log's reader was too far behind.")
      .sample(log::dropped_lines());
  text.begin("tokserve_build_info", "gauge", "Always 1.").sample(1, {{"version", version()}});
}

}  // namespace

void write_metrics_of(const Service& service, const core::ModelSet& models,
                      http::Response& response) {
  response.content_type = PrometheusText::kContentType;
  PrometheusText text(response.body);
  write_requests(text, service);
  write_load(text, service);
  write_counters(text, service, models);
  write_pools(text, models);
  write_reloads(text, service, models);
  write_caches(text, service);
  write_history_cache(text, service);
  write_process(text);
}

}  // namespace tokserve::service
