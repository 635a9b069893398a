#include "config/resources.hpp"

#include <catch2/catch.hpp>

#include "config/settings.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve {
namespace {

Resources on_16_cores(const TempFolder& root) {
  return within_cgroup_limits({.cpus = 16, .memory_bytes = {}}, root.path());
}

TEST_CASE("without cgroups the affinity mask decides", "[resources]") {
  const TempFolder root;
  CHECK(on_16_cores(root).cpus == 16);
  CHECK_FALSE(on_16_cores(root).memory_bytes);
}

TEST_CASE("cgroup v2 limits cores and memory", "[resources]") {
  TempFolder root;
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
  TempFolder root;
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

}  // namespace
}  // namespace tokserve
