#include "config/resources.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstddef>

#include "config/memory_shares.hpp"
#include "config/read_settings.hpp"
#include "config/settings.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::config {
namespace {

Resources on_16_cores(const test::TempFolder& root) {
  return within_cgroup_limits({.cpus = 16, .memory_bytes = {}}, root.path());
}

TEST_CASE("without cgroups the affinity mask decides", "[resources]") {
  const test::TempFolder root;
  CHECK(on_16_cores(root).cpus == 16);
  CHECK_FALSE(on_16_cores(root).memory_bytes);
}

TEST_CASE("cgroup v2 limits cores and memory", "[resources]") {
  test::TempFolder root;
  root.write("proc/self/cgroup", "0::/pods/ours\n");
  root.write("sys/fs/cgroup/pods/ours/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/pods/ours/memory.max", "max\n");

  SECTION("max is no limit") {
    CHECK(on_16_cores(root).cpus == 16);
    CHECK_FALSE(on_16_cores(root).memory_bytes);
  }
  SECTION("a part of a core counts as a core") {
    root.write("sys/fs/cgroup/pods/ours/cpu.max", "250000 100000\n");
    CHECK(on_16_cores(root).cpus == 3);
    root.write("sys/fs/cgroup/pods/ours/cpu.max", "10000 100000\n");
    CHECK(on_16_cores(root).cpus == 1);
  }
  SECTION("a quota above the mask changes nothing") {
    root.write("sys/fs/cgroup/pods/ours/cpu.max", "6400000 100000\n");
    CHECK(on_16_cores(root).cpus == 16);
  }
  SECTION("the tightest ancestor wins") {
    root.write("sys/fs/cgroup/pods/ours/memory.max", "1073741824\n");
    root.write("sys/fs/cgroup/pods/memory.max", "536870912\n");
    CHECK(on_16_cores(root).memory_bytes == 512 * kMiB);
  }
}

TEST_CASE("cgroup v1 limits are found at the mount point too", "[resources]") {
  test::TempFolder root;
  root.write("proc/self/cgroup", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  CHECK(on_16_cores(root).cpus == 2);
  CHECK(on_16_cores(root).memory_bytes == 256 * kMiB);

  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK(on_16_cores(root).cpus == 16);
  CHECK_FALSE(on_16_cores(root).memory_bytes);
}

TEST_CASE("the default bounds fit under a memory limit, with the models", "[resources]") {
  const std::size_t memory = GENERATE(256 * kMiB, kGiB, 16 * kGiB);
  const Resources resources{.cpus = GENERATE(1U, 2U, 64U), .memory_bytes = memory};
  const std::size_t models = memory / 100 * GENERATE(1U, 18U, 35U);
  const Settings settings = read_settings({}, {}, resources);
  const auto [budget, fits] = fit_budget_to_models(settings, resources, models);
  CHECK(fits);
  CHECK(budget >= std::min(kGiB, memory / 16));
  const std::size_t caches = (settings.workers + settings.io_threads) * settings.cache_bytes;
  CHECK(2 * budget + caches + settings.history_cache_bytes + 2 * models <= memory);
}

TEST_CASE("bounds that cannot fit are reported, and a chosen budget stays", "[resources]") {
  const Resources resources{.cpus = 2, .memory_bytes = kGiB};
  Settings settings = read_settings({}, {}, resources);
  CHECK(fit_budget_to_models(settings, resources, 600 * kMiB).budget == 64 * kMiB);
  CHECK_FALSE(fit_budget_to_models(settings, resources, 600 * kMiB).fits);

  settings.limits.max_inflight_bytes = 512 * kMiB;
  CHECK(fit_budget_to_models(settings, resources, kMiB).budget == 512 * kMiB);
  CHECK_FALSE(fit_budget_to_models(settings, resources, kMiB).fits);
  CHECK(fit_budget_to_models(settings, {.cpus = 2, .memory_bytes = {}}, kGiB).fits);
}

}  // namespace
}  // namespace tokserve::config
