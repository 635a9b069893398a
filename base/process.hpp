#pragma once

#include <cstddef>

// What the server asks of the operating system and the allocator. Any thread may call these.
namespace tokserve {

// Call it once, before any thread starts.
void configure_allocator() noexcept;
// After that, for a run that takes and frees buffers of a few mebibytes all the time, and has no
// budget to keep: faulting each one in would take as long as filling it.
void keep_freed_buffers() noexcept;
// Gives the system the memory that has been freed.
void return_free_memory() noexcept;
// For a block from malloc() that is about to be filled: faulting it in 4 KiB at a time takes longer
// than filling it. It leaves a small block alone.
void prefer_huge_pages(void* block) noexcept;

// Raises the limit on open files as far as allowed, and returns it.
std::size_t raise_descriptor_limit() noexcept;

// For top and debuggers, which show 15 characters.
void name_this_thread(const char* name) noexcept;
// Lets other threads have more of a core that they share with this one.
void make_this_thread_nicer(int steps) noexcept;

[[nodiscard]] std::size_t resident_bytes();
[[nodiscard]] double cpu_seconds() noexcept;

}  // namespace tokserve
