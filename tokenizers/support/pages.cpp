#include "tokenizers/support/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace tokserve {

void* map_pages(std::size_t bytes, bool huge) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (bytes == 0) return nullptr;
  // Huge pages are granted only to aligned ranges, so map more and give back both ends.
  const std::size_t slack = huge && bytes % kHugePage == 0 ? kHugePage : 0;
  void* mapped = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return mapped;

  const std::size_t skipped = (0 - reinterpret_cast<std::uintptr_t>(mapped)) % kHugePage;
  char* pages = static_cast<char*>(mapped) + skipped;
  unmap_pages(mapped, skipped);
  unmap_pages(pages + bytes, slack - skipped);
  madvise(pages, bytes, MADV_HUGEPAGE);  // Only advice: a refusal costs speed alone.
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes) noexcept {
  if (bytes > 0) munmap(pages, bytes);
}

}  // namespace tokserve
