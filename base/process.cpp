#include "base/process.hpp"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <ctime>
#include <fstream>
#include <tuple>

#include "base/sizes.hpp"

namespace tokserve {

void configure_allocator() noexcept {
#ifdef __GLIBC__
  // Left alone, glibc raises both thresholds as large blocks are freed, to 32 and 64 MiB. Each
  // thread's heap then keeps that much, which the memory budget cannot see.
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(1 * kMiB));  // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(2 * kMiB));  // NOLINT(concurrency-mt-unsafe)
#endif
}

void keep_freed_buffers() noexcept {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, static_cast<int>(4 * kMiB));   // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(16 * kMiB));  // NOLINT(concurrency-mt-unsafe)
#endif
}

void return_free_memory() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void prefer_huge_pages(void* block) noexcept {
  const std::size_t size = malloc_usable_size(block);
  if (size < 4 * kMiB) return;
  // From the start of its first page, or the mapping would split and realloc() have to copy it.
  const std::size_t lead =
      reinterpret_cast<std::uintptr_t>(block) % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  madvise(static_cast<char*>(block) - lead, lead + size, MADV_HUGEPAGE);
}

std::size_t raise_descriptor_limit() noexcept {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return 0;
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

void name_this_thread(const char* name) noexcept { pthread_setname_np(pthread_self(), name); }

// On Linux each thread has its own niceness. A refusal costs no more than the advantage.
void make_this_thread_nicer(int steps) noexcept { std::ignore = nice(steps); }

std::size_t resident_bytes() {
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

double cpu_seconds() noexcept { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace tokserve
