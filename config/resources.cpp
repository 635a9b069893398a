#include "config/resources.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace tokserve::config {
namespace {

namespace fs = std::filesystem;

// Version 1 spells "no limit" as a number near 2^63.
constexpr std::int64_t kNoMemoryLimit = std::int64_t{1} << 60;

// Gives 0 for "max" and for a file that cannot be read.
std::int64_t next_number(std::istream& file) {
  std::int64_t number = 0;
  return file >> number ? number : 0;
}

std::int64_t number_in(const fs::path& path) {
  std::ifstream file(path);
  return next_number(file);
}

void limit_cpus(Resources& resources, std::int64_t quota, std::int64_t period) {
  if (quota <= 0 || period <= 0) return;
  resources.cpus = std::min(resources.cpus, static_cast<std::size_t>((quota - 1) / period) + 1);
}

void limit_memory(Resources& resources, std::int64_t limit) {
  if (limit <= 0 || limit >= kNoMemoryLimit) return;
  const auto bytes = static_cast<std::size_t>(limit);
  resources.memory_bytes = std::min(resources.memory_bytes.value_or(bytes), bytes);
}

// A folder has only the files of its own version and controller.
void apply_limits_in(const fs::path& folder, Resources& resources) {
  std::ifstream cpu_max(folder / "cpu.max");
  const std::int64_t quota = next_number(cpu_max);
  limit_cpus(resources, quota, next_number(cpu_max));
  limit_memory(resources, number_in(folder / "memory.max"));

  limit_cpus(resources, number_in(folder / "cpu.cfs_quota_us"),
             number_in(folder / "cpu.cfs_period_us"));
  limit_memory(resources, number_in(folder / "memory.limit_in_bytes"));
}

// The process's cgroups and all their ancestors, whose limits bind it too. That includes each
// mount point, where a container without a cgroup namespace finds its own limits.
std::vector<fs::path> cgroup_folders(const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream memberships(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;  // Empty in version 2.
  std::string group;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, group)) {
    folders.push_back(root / "sys/fs/cgroup" / controllers);
    for (const fs::path& part : fs::path(group).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

std::size_t cpus_in_affinity_mask() {
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) == 0) {
    return static_cast<std::size_t>(CPU_COUNT(&mask));
  }
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace

Resources within_cgroup_limits(Resources resources, const fs::path& root) {
  for (const fs::path& folder : cgroup_folders(root)) apply_limits_in(folder, resources);
  return resources;
}

Resources Resources::of_this_process() {
  return within_cgroup_limits({.cpus = cpus_in_affinity_mask(), .memory_bytes = {}}, "/");
}

}  // namespace tokserve::config
