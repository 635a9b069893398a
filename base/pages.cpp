#include "base/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace tokserve {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;

// What would fill half a huge page gets whole ones.
std::size_t mapped_size(std::size_t bytes) noexcept {
  return bytes < kHugePage / 2 ? bytes : (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

}  // namespace

void* map_pages(std::size_t bytes, bool huge) {
  if (bytes == 0) return nullptr;
  bytes = mapped_size(bytes);
  // Huge pages are granted only to aligned ranges, so map more and give back both ends.
  const std::size_t slack = huge && bytes >= kHugePage / 2 ? kHugePage : 0;
  void* mapped = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return mapped;

  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(mapped)) % kHugePage;
  char* pages = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) munmap(mapped, skipped);
  munmap(pages + bytes, slack - skipped);
  ask_for_huge_pages(pages, bytes);
  return pages;
}

void ask_for_huge_pages(void* pages, std::size_t bytes) noexcept {
  madvise(pages, bytes, MADV_HUGEPAGE);  // Only advice: a refusal costs speed alone.
}

void unmap_pages(void* pages, std::size_t bytes) noexcept {
  if (bytes > 0) munmap(pages, mapped_size(bytes));
}

}  // namespace tokserve
