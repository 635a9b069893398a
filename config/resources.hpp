#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace tokserve::config {

// What this process may use, which in a container is less than what the machine has.
struct Resources {
  std::size_t cpus = 1;
  std::optional<std::size_t> memory_bytes;  // Absent if no limit is set.

  // The affinity mask, narrowed by the limits of the process's cgroups.
  [[nodiscard]] static Resources of_this_process();
};

// Narrows `resources` by the cgroup limits (v1 and v2) that the file system at `root` shows.
// A file that is missing or unreadable sets no limit.
[[nodiscard]] Resources within_cgroup_limits(Resources resources,
                                             const std::filesystem::path& root);

}  // namespace tokserve::config
