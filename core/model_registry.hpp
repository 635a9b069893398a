#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/model_set.hpp"

namespace tokserve::core {

// The models being served, which a reload replaces while requests still use them.
//
// Whoever holds a set keeps its models alive. Letting go is cheap on any thread, since a thread of
// the registry does the freeing. The registry must outlive every set and model that it gives out.
// One thread at a time may adopt and publish, and any may call the rest.
class ModelRegistry {
 public:
  struct Totals {
    std::uint64_t tokens = 0;
    std::uint64_t text_bytes = 0;
    std::uint64_t truncated_texts = 0;
  };

  // It is called with a model's load number when the model leaves the current set, and again when
  // it is freed: the times to drop what is cached for it. It must not throw.
  using OnRetired = std::function<void(std::uint64_t)>;

  explicit ModelRegistry(OnRetired on_retired = {});
  ~ModelRegistry() { stop(); }

  // After this nothing is freed, and `on_retired` is not called, until the registry is destroyed.
  void stop() noexcept;

  [[nodiscard]] std::shared_ptr<Model> adopt(std::unique_ptr<Model> model);
  // Makes these the current set: at least one, each adopted here. The first is the default.
  void publish(std::vector<std::shared_ptr<Model>> models, config::Aliases aliases = {});
  // Adopts them first.
  void publish(std::vector<std::unique_ptr<Model>> models, config::Aliases aliases = {});

  // How many sets have been published. Unlike current(), it is cheap enough for every request.
  [[nodiscard]] std::uint64_t version() const noexcept {
    return version_.load(std::memory_order_acquire);
  }
  [[nodiscard]] bool is_loaded() const noexcept { return version() > 0; }
  // Empty until the first is published.
  [[nodiscard]] std::shared_ptr<const ModelSet> current() const;

  // The counters of every model that has had this name, so that a reload never lowers them.
  [[nodiscard]] Totals totals(const std::string& name) const;
  // How many models are in memory and not in the current set.
  [[nodiscard]] std::size_t retired_count() const;

 private:
  struct Adopted {
    std::unique_ptr<Model> model;
    Totals* totals_of_name;
    bool is_unused = false;
  };

  void free_unused_models();

  // Every request reads this, so nothing that is written often may share its cache line.
  alignas(64) std::atomic<std::uint64_t> version_ = 0;
  const OnRetired on_retired_;

  alignas(64) mutable std::mutex mutex_;
  std::condition_variable has_unused_;
  std::map<std::string, Totals> totals_of_freed_;
  std::list<Adopted> adopted_;
  bool is_freeing_ = false;  // One model, which has left the list.
  bool is_stopping_ = false;
  std::thread freeing_thread_;  // Started by the first reload.
  std::shared_ptr<const ModelSet> current_;
};

}  // namespace tokserve::core
