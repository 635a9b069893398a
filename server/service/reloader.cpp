#include "server/service/reloader.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "base/clock.hpp"
#include "base/process.hpp"
#include "config/aliases.hpp"
#include "server/log/log.hpp"
#include "server/service/restart_settings.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {
namespace {

// Models with their origins, the default first.
struct Lineup {
  std::vector<std::shared_ptr<core::Model>> models;
  std::vector<ModelOrigin> origins;

  // The number of models if there is none of that name.
  [[nodiscard]] std::size_t place_of(const std::string& name) const noexcept {
    const auto is_named = [&name](const auto& model) { return model->name() == name; };
    return std::ranges::find_if(models, is_named) - models.begin();
  }
  [[nodiscard]] bool has(const std::string& name) const noexcept {
    return place_of(name) < models.size();
  }

  // One of the same name gives up its place to it.
  void put(std::shared_ptr<core::Model> model, ModelOrigin origin) {
    const std::size_t place = place_of(model->name());
    models.resize(std::max(models.size(), place + 1));
    origins.resize(models.size());
    models[place] = std::move(model);
    origins[place] = std::move(origin);
  }
  void keep(const Lineup& from, std::size_t place) { put(from.models[place], from.origins[place]); }
};

// An alias whose new model has failed to load stays where it was, as an old version does.
config::Aliases aliases_to_serve(const config::Aliases& wanted, const config::Aliases& old,
                                 const Lineup& next) {
  config::Aliases aliases;
  for (const auto& [alias, model] : wanted) {
    if (next.has(alias)) continue;  // The old default, which serves on under that name.
    if (next.has(model)) {
      aliases.emplace(alias, model);
    } else if (const auto before = old.find(alias);
               before != old.end() && next.has(before->second)) {
      aliases.insert(*before);
    }
  }
  return aliases;
}

std::string message_of_error(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& caught) {
    return caught.what();
  }
}

void warn_of_restart(const config::Settings& applied, const config::Settings& wanted) {
  std::string keys;
  for (const std::string& key : differing_keys(applied, wanted)) {
    keys.append(keys.empty() ? "" : ",").append(key);
  }
  if (keys.empty()) return;
  log::write(config::LogLevel::kWarning, "these settings change only with a restart",
             {{"settings", keys}});
}

}  // namespace

Reloader::Reloader(Service& service, std::vector<LoadedModel> first, ReadSettings read_settings)
    : service_(service), read_settings_(std::move(read_settings)) {
  std::vector<std::unique_ptr<core::Model>> models;
  for (LoadedModel& loaded : first) {
    models.push_back(std::move(loaded.model));
    origins_.push_back(std::move(loaded.origin));
  }
  service_.models.publish(std::move(models), config::aliases_of(service_.settings.models));
}

Reloader::~Reloader() {
  cancel();
  if (thread_.joinable()) thread_.join();
}

void Reloader::request() {
  const std::lock_guard lock(mutex_);
  is_requested_ = true;
  has_request_.notify_one();
  try {
    if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  } catch (const std::system_error& error) {
    is_requested_ = false;
    log::write(config::LogLevel::kError, "the reload cannot start", {{"error", error.what()}});
  }
}

void Reloader::cancel() noexcept {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  has_request_.notify_one();
}

bool Reloader::is_busy() const {
  const std::lock_guard lock(mutex_);
  return is_reloading_ || (is_requested_ && !is_cancelled_);
}

void Reloader::run() {
  name_this_thread("tokserve-reload");
  std::unique_lock lock(mutex_);
  for (;;) {
    has_request_.wait(lock, [this] { return is_requested_ || is_cancelled_; });
    if (is_cancelled_) return;
    is_requested_ = false;
    is_reloading_ = true;
    lock.unlock();

    log::write(config::LogLevel::kInfo, "reloading");
    counts_.has_last_failed = !reload();
    ++(counts_.has_last_failed ? counts_.failed : counts_.succeeded);
    return_free_memory();  // Loading takes several times what a model keeps.
    service_.reloads.publish(counts_);

    lock.lock();
    is_reloading_ = false;
  }
}

bool Reloader::reload() {
  try {
    const Clock::time_point start = Clock::now();
    const config::Settings wanted = read_settings_();
    const config::Settings settings = applicable_settings(service_.settings, wanted);
    warn_of_restart(settings, wanted);
    std::vector<LoadedModel> loaded = load_changed_models(settings, origins_);
    const auto is_built = [](const LoadedModel& one) { return one.model != nullptr; };
    const std::uint64_t built = std::ranges::count_if(loaded, is_built);

    const std::lock_guard lock(mutex_);
    if (is_cancelled_) return false;
    // The key comes first, so that a model which is added with it is never open to all.
    const bool has_applied_all = apply_settings(settings);
    const bool has_all = swap_models(settings, std::move(loaded));
    const auto took = std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start);
    log::write(config::LogLevel::kInfo, "reloaded",
               {{"models", origins_.size()},
                {"built", built},
                {"duration_ms", static_cast<std::uint64_t>(took.count())}});
    return has_all && has_applied_all;
  } catch (const std::exception& error) {
    log::write(config::LogLevel::kError, "the reload failed, and the models are as they were",
               {{"error", error.what()}});
    return false;
  }
}

bool Reloader::swap_models(const config::Settings& settings, std::vector<LoadedModel> loaded) {
  const std::shared_ptr<const core::ModelSet> current = service_.models.current();
  const Lineup old{{current->all().begin(), current->all().end()}, origins_};
  Lineup next;
  bool has_all = true;
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    const std::string& name = settings.models[i].name;
    if (loaded[i].model) {
      next.put(service_.models.adopt(std::move(loaded[i].model)), std::move(loaded[i].origin));
    } else if (old.has(name)) {
      next.keep(old, old.place_of(name));
    } else if (i == 0) {
      // Requests that name no model must not fall to whichever is listed next.
      next.keep(old, 0);
    }
    if (!loaded[i].error) continue;
    has_all = false;
    ++counts_.failures_by_model[name];
    const std::string_view outcome = old.has(name) ? "its old version serves on"
                                     : i == 0      ? "the old default model serves on"
                                                   : "is not served";
    log::write(config::LogLevel::kError, "a model failed to load, and " + std::string(outcome),
               {{"model", name}, {"error", message_of_error(loaded[i].error)}});
  }

  config::Aliases aliases =
      aliases_to_serve(config::aliases_of(settings.models), current->aliases(), next);
  if (next.models == old.models && aliases == current->aliases()) return has_all;
  service_.models.publish(next.models, std::move(aliases));
  origins_ = std::move(next.origins);
  service_.share_queue_between(next.models.size());
  for (const auto& model : old.models) {
    if (!next.has(model->name()))
      log::write(config::LogLevel::kInfo, "removed", {{"model", model->name()}});
  }
  return has_all;
}

bool Reloader::apply_settings(const config::Settings& settings) {
  const bool is_other_key = settings.api_key != service_.api_key.get();
  const bool drops_key = is_other_key && settings.api_key.empty();
  if (drops_key) {
    log::write(config::LogLevel::kError,
               "the settings have no API key, and the old one stays; only a restart removes it");
  } else if (is_other_key) {
    service_.api_key.replace(settings.api_key);
    log::write(config::LogLevel::kInfo, "the API key has changed");
  }
  service_.has_access_log = settings.access_log;
  log::set_level(settings.log_level);
  return !drops_key;
}

}  // namespace tokserve::service
