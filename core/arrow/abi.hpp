#pragma once

#include <cstdint>
#include <utility>

// Arrow's C data interface, by which libraries hand each other columns without linking to each
// other. Its specification fixes the members and their order.
extern "C" {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

}  // extern "C"

namespace tokserve::core {

// Sole ownership of one of the three, which is released at the end. It is false while it is empty.
// Releasing what Python made may take the interpreter lock.
template <typename Struct>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : struct_(std::exchange(other.struct_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(struct_, other.struct_);
    return *this;
  }
  ~Owned() {
    if (*this) struct_.release(&struct_);
  }

  // Leaves the source marked as released.
  [[nodiscard]] static Owned take(Struct& source) noexcept {
    Owned owned;
    owned.struct_ = source;
    source.release = nullptr;
    return owned;
  }
  void give_to(Struct& consumer) noexcept { consumer = std::exchange(struct_, {}); }

  explicit operator bool() const noexcept { return struct_.release != nullptr; }
  [[nodiscard]] Struct* get() noexcept { return &struct_; }
  [[nodiscard]] Struct& operator*() noexcept { return struct_; }
  [[nodiscard]] const Struct& operator*() const noexcept { return struct_; }
  [[nodiscard]] const Struct* operator->() const noexcept { return &struct_; }

 private:
  Struct struct_{};
};

// These throw an InputError with the producer's message.
[[nodiscard]] Owned<ArrowSchema> schema_of(ArrowArrayStream& stream);
[[nodiscard]] Owned<ArrowArray> next_of(ArrowArrayStream& stream);  // Empty at the end.

}  // namespace tokserve::core
