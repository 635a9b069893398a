#include "server/service/load_models.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <future>
#include <mutex>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/clock.hpp"
#include "base/errors.hpp"
#include "config/resources.hpp"
#include "config/source_address.hpp"
#include "config/values.hpp"
#include "core/encode_plan.hpp"
#include "core/loading/load_model.hpp"
#include "server/log/log.hpp"
#include "sources/file_names.hpp"
#include "sources/files_hash.hpp"
#include "sources/http_client.hpp"
#include "sources/model_source.hpp"

namespace tokserve::service {
namespace {

// Defaults that would fail every request that relies on them are the operator's to mend.
void check_defaults(const core::Model& model, const config::Limits& limits, bool names_pad_token) {
  core::RequestOptions options = model.defaults();
  if (names_pad_token && !options.padding)
    options.padding = tokenizers::Padding::Strategy::kLongest;
  std::ignore = core::plan_encoding(options, model, limits);
}

// All that is known before the build.
ModelOrigin origin_of(const config::ModelSettings& wanted, const sources::FetchedModel& fetched) {
  ModelOrigin origin;
  origin.settings = wanted;
  origin.settings.aliases.clear();  // They belong to the set, and can change without a build.
  origin.revision = fetched.revision;
  origin.fetch_warnings = fetched.warnings;
  std::error_code not_a_path;
  if (std::filesystem::is_regular_file(wanted.chat_template, not_a_path)) {
    try {
      origin.template_file = config::read_text_file(wanted.chat_template);
    } catch (const config::BadValue& error) {
      throw LoadError("the chat_template of model " + wanted.name + " " + error.what());
    }
  }
  origin.files = sources::ModelVersion(fetched.files);
  return origin;
}

// Says what clients would lose by the new version, if it looks unfinished. Else returns nothing.
std::string find_loss(const ModelOrigin& served, const ModelOrigin& next,
                      const chat::ChatTemplates& chat) {
  if (std::string cut = next.files.find_cut_file(served.files); !cut.empty()) return cut;
  // At start-up a broken template is only a warning, but here clients are using the old one.
  if (served.has_sound_template && !chat.warnings().empty()) return chat.warnings().front();

  std::vector<std::string_view> lost = next.files.lost_files(served.files);
  if (!next.settings.chat_template.empty()) std::erase_if(lost, sources::is_template_name);
  if (!lost.empty()) return "it has lost " + sources::list_of_names(lost);
  const bool is_meant = next.files.is_another_model_than(served.files) ||
                        next.settings.chat_template != served.settings.chat_template;
  return served.has_sound_template && !chat.is_sound() && !is_meant
             ? "it has lost its chat template"
             : "";
}

// A turn at one of the cores that builds may use. Waits for it if none is free.
class BuildTurn {
 public:
  struct Cores {
    std::size_t free;
    std::mutex mutex = {};
    std::condition_variable has_free = {};
  };

  explicit BuildTurn(Cores& cores) : cores_(cores) {
    std::unique_lock lock(cores_.mutex);
    cores_.has_free.wait(lock, [this] { return cores_.free > 0; });
    --cores_.free;
  }
  BuildTurn(const BuildTurn&) = delete;
  BuildTurn& operator=(const BuildTurn&) = delete;
  ~BuildTurn() {
    const std::lock_guard lock(cores_.mutex);
    ++cores_.free;
    cores_.has_free.notify_one();
  }

 private:
  Cores& cores_;
};

// One round of loading: the first, or with models being served, a reload.
class LoadRound {
 public:
  LoadRound(const config::Settings& settings, std::span<const ModelOrigin> served)
      : settings_(settings),
        served_(served),
        fetcher_({.cache_dir = settings.cache_dir}),
        cores_{most_builds()} {}

  std::vector<LoadedModel> run() {
    // A fetch mostly waits, so each has a thread. The first has this one.
    std::vector<std::future<Attempt>> attempts;
    attempts.reserve(settings_.models.size());
    for (const config::ModelSettings& wanted : settings_.models) {
      attempts.push_back(std::async(attempts.empty() ? std::launch::deferred : std::launch::async,
                                    [this, &wanted] { return attempt_to_load(wanted); }));
    }
    std::vector<LoadedModel> models;
    for (std::future<Attempt>& future : attempts) {
      Attempt attempt = future.get();
      if (attempt.is_cancelled) continue;  // A later one has the error.
      if (attempt.loaded.error && !is_reload()) {
        is_given_up_ = true;
        std::rethrow_exception(attempt.loaded.error);
      }
      log_attempt(attempt);
      models.push_back(std::move(attempt.loaded));
    }
    return models;
  }

 private:
  struct Attempt {
    LoadedModel loaded;
    std::vector<std::string> warnings;
    bool is_cancelled = false;
    Clock::duration took{};
  };

  [[nodiscard]] bool is_reload() const noexcept { return !served_.empty(); }

  [[nodiscard]] std::size_t most_builds() const {
    if (settings_.models.size() < 2) return 1;
    const std::size_t cpus = config::Resources::of_this_process().cpus;
    return is_reload() ? (cpus + 1) / 2 : cpus;
  }

  Attempt attempt_to_load(const config::ModelSettings& wanted) noexcept {
    const Clock::time_point start = Clock::now();
    Attempt attempt;
    try {
      try {
        load(wanted, attempt);
      } catch (const InputError& error) {
        throw config::SettingsError("the request defaults of model " + wanted.name + ": " +
                                    error.what());
      }
    } catch (const sources::DownloadCancelled&) {
      attempt.is_cancelled = true;
    } catch (...) {
      attempt.loaded.error = std::current_exception();
      if (!is_reload()) fetcher_.cancel();
    }
    attempt.took = Clock::now() - start;
    return attempt;
  }

  void load(const config::ModelSettings& wanted, Attempt& attempt) {
    check_path_is_still_there(wanted.source);
    const core::ModelParts parts = core::fetch_model_parts(wanted, fetcher_);
    const sources::FetchedModel& fetched = parts.fetched;
    ModelOrigin& origin = attempt.loaded.origin = origin_of(wanted, fetched);

    const BuildTurn turn(cores_);
    if (is_given_up_) return;
    if (is_served(origin, fetched.files)) {
      attempt.warnings = fetched.warnings;
      return;
    }
    std::unique_ptr<core::Model> model = core::build_model(parts, settings_);
    check_defaults(*model, settings_.limits, parts.defaults.pad_token.has_value());
    origin.hash = model->hash();
    origin.has_sound_template = model->chat().is_sound();
    check_nothing_is_lost(origin, *model);
    attempt.warnings = model->warnings();
    attempt.loaded.model = std::move(model);
  }

  // Else a folder that is being replaced would give way to a stranger's hub model of that name, or
  // to OpenAI's.
  void check_path_is_still_there(const std::string& source) const {
    const auto was_off_hub = [&source](const ModelOrigin& served) {
      return served.settings.source == source && served.revision.empty();
    };
    if (std::ranges::any_of(served_, was_off_hub) &&
        !config::parse_source(source).revision.empty()) {
      throw LoadError(source + ": the folder is gone");
    }
  }

  // A new source, or a pin of all the files, shows that the operator means the change.
  void check_nothing_is_lost(const ModelOrigin& next, const core::Model& model) const {
    const auto served = std::ranges::find_if(served_, [&next](const ModelOrigin& origin) {
      return origin.settings.name == next.settings.name &&
             origin.settings.source == next.settings.source;
    });
    if (served == served_.end()) return;
    const bool is_vouched_for = next.settings.sha256 == next.hash && next.hash != served->hash;
    if (is_vouched_for) return;
    if (const std::string loss = find_loss(*served, next, model.chat()); !loss.empty()) {
      throw LoadError(model.source() + ": " + loss +
                      "; if that is meant, restart, or pin the sha256 " + next.hash);
    }
  }

  [[nodiscard]] bool is_served(const ModelOrigin& fetched,
                               const tokenizers::ModelFiles& files) const {
    return std::ranges::any_of(served_, [&](const ModelOrigin& served) {
      ModelOrigin origin = fetched;
      origin.hash = served.hash;
      origin.has_sound_template = served.has_sound_template;
      // A new outage changes nothing, but a model must not go on telling of one that is over.
      if (served.fetch_warnings.empty()) origin.fetch_warnings.clear();
      return origin == served && sources::hash_of_files(files) == served.hash;
    });
  }

  static void log_attempt(const Attempt& attempt) {
    const config::ModelSettings& wanted = attempt.loaded.origin.settings;
    if (const auto& model = attempt.loaded.model) {
      const auto took = std::chrono::ceil<std::chrono::milliseconds>(attempt.took);
      log::write(config::LogLevel::kInfo, "loaded",
                 {{"model", wanted.name},
                  {"family", model->tokenizer().family()},
                  {"vocabulary_size", model->tokenizer().vocabulary_size()},
                  {"pool_size", wanted.pool_size},
                  {"from", model->is_from_cache() ? "compiled_cache" : "files"},
                  {"duration_ms", static_cast<std::uint64_t>(took.count())}});
    }
    for (const std::string& warning : attempt.warnings) {
      log::write(config::LogLevel::kWarning, warning, {{"model", wanted.name}});
    }
  }

  const config::Settings& settings_;
  std::span<const ModelOrigin> served_;
  sources::ModelFetcher fetcher_;
  BuildTurn::Cores cores_;
  std::atomic<bool> is_given_up_ = false;  // Start-up has failed, so no more need be built.
};

}  // namespace

std::vector<std::unique_ptr<core::Model>> load_models(const config::Settings& settings) {
  std::vector<std::unique_ptr<core::Model>> models;
  for (LoadedModel& loaded : load_first_models(settings)) models.push_back(std::move(loaded.model));
  return models;
}

std::vector<LoadedModel> load_first_models(const config::Settings& settings) {
  return LoadRound(settings, {}).run();
}

std::vector<LoadedModel> load_changed_models(const config::Settings& settings,
                                             std::span<const ModelOrigin> served) {
  return LoadRound(settings, served).run();
}

}  // namespace tokserve::service
