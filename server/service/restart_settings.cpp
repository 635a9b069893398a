#include "server/service/restart_settings.hpp"

#include <cstddef>

#include "config/setting_table.hpp"

namespace tokserve::service {

config::Settings applicable_settings(const config::Settings& running,
                                     const config::Settings& wanted) {
  config::Settings applied = running;
  applied.models = wanted.models;
  applied.pool_size = wanted.pool_size;
  applied.cache_dir = wanted.cache_dir;
  applied.compiled_cache = wanted.compiled_cache;
  applied.api_key = wanted.api_key;
  applied.log_level = wanted.log_level;
  applied.access_log = wanted.access_log;

  // The default pool follows the number of threads, which stays as it is.
  const bool is_default_pool = wanted.pool_size == wanted.workers + wanted.io_threads;
  if (is_default_pool && wanted.pool_size != running.pool_size) {
    for (config::ModelSettings& model : applied.models) {
      if (model.pool_size == wanted.pool_size)
        model.pool_size = running.workers + running.io_threads;
    }
  }
  return applied;
}

std::vector<std::string> differing_keys(config::Settings one, config::Settings other) {
  const std::vector<config::Setting> rows = config::setting_table(one);
  const std::vector<config::Setting> other_rows = config::setting_table(other);
  std::vector<std::string> keys;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].shown_default != other_rows[i].shown_default) keys.push_back(rows[i].key());
  }
  if (one.kernel != other.kernel) keys.emplace_back("kernel");  // Its row always shows "auto".
  return keys;
}

}  // namespace tokserve::service
