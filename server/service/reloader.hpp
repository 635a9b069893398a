#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "config/settings.hpp"
#include "server/service/load_models.hpp"
#include "server/service/reload_metrics.hpp"

namespace tokserve::service {

struct Service;

// Keeps a service's models, and the settings that can change while it runs, up to date. It reloads
// on a thread of its own, and reports to the log and the metrics. One thread controls it.
class Reloader {
 public:
  using ReadSettings =
      std::function<config::Settings()>;  // It gives at least one model, or throws.

  // Publishes the first models. The service must outlive this.
  Reloader(Service& service, std::vector<LoadedModel> first, ReadSettings read_settings);
  ~Reloader();  // Cancels, and waits while it is busy.

  // Returns at once. However many requests come during a reload, one more reload follows it.
  void request();
  // From now on nothing changes. A reload under way goes on loading, for nothing.
  void cancel() noexcept;
  [[nodiscard]] bool is_busy() const;

 private:
  void run();
  // These return whether all went well.
  [[nodiscard]] bool reload();
  [[nodiscard]] bool swap_models(const config::Settings& settings, std::vector<LoadedModel> loaded);
  [[nodiscard]] bool apply_settings(const config::Settings& settings);

  Service& service_;
  const ReadSettings read_settings_;
  // These two belong to the thread.
  std::vector<ModelOrigin> origins_;  // Of the current models, in their order.
  ReloadMetrics::Counts counts_;

  mutable std::mutex mutex_;
  std::condition_variable has_request_;
  bool is_requested_ = false;
  bool is_reloading_ = false;
  bool is_cancelled_ = false;
  std::thread thread_;  // Started by the first request.
};

}  // namespace tokserve::service
