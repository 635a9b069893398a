#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <type_traits>

#include "base/output.hpp"
#include "bulk/file_handle.hpp"

namespace tokserve::bulk {

// What a run must remember to go on later, as bytes for the same build of the program. One list of
// members, as in `state(rows_, lengths_)`, both saves and restores them. A member is a plain value
// without pointers, or a string, Buffer or vector of members.
class RunState {
 public:
  RunState() = default;                                                   // It saves.
  explicit RunState(std::string_view saved) noexcept : unread_(saved) {}  // It restores.

  // Throws BulkError if there is too little to restore.
  template <typename... Members>
  void operator()(Members&... members) {
    (carry(members), ...);
  }

  [[nodiscard]] bool is_restoring() const noexcept { return unread_.has_value(); }
  [[nodiscard]] std::string_view saved() const noexcept { return view(saved_); }

 private:
  template <typename Member>
  void carry(Member& member) {
    if constexpr (std::is_trivially_copyable_v<Member>) {
      carry_bytes(&member, sizeof member);
    } else {
      std::uint64_t size = member.size();
      carry(size);
      expect(size);
      member.resize(size);
      if constexpr (std::is_trivially_copyable_v<std::remove_pointer_t<decltype(member.data())>>) {
        carry_bytes(member.data(), size * sizeof *member.data());
      } else {
        for (auto& element : member) carry(element);
      }
    }
  }

  void carry_bytes(void* bytes, std::size_t size) {
    if (size == 0) return;
    if (!unread_) return append(saved_, {static_cast<const char*>(bytes), size});
    expect(size);
    std::memcpy(bytes, unread_->data(), size);
    unread_->remove_prefix(size);
  }

  void expect(std::uint64_t bytes) const {
    if (unread_ && unread_->size() < bytes) throw BulkError("the checkpoint is cut short");
  }

  Output saved_;
  std::optional<std::string_view> unread_;
};

}  // namespace tokserve::bulk
