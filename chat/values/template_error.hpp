#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tokserve::chat {

// A template cannot be parsed or has failed, for a reason of its own or one of ours.
class TemplateError : public std::runtime_error {
 public:
  explicit TemplateError(const std::string& reason, std::uint32_t line = 0)
      : std::runtime_error(reason), line_(line) {}

  // "line 3: REASON".
  [[nodiscard]] std::string located() const;
  void locate(std::uint32_t line) noexcept {
    if (line_ == 0) line_ = line;
  }

 private:
  std::uint32_t line_;  // 0 until it is known.
};

// These throw a TemplateError of the parts joined.
[[noreturn]] void fail_at(std::uint32_t line, std::initializer_list<std::string_view> parts);
template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  fail_at(0, {parts...});
}
// For what Jinja would do and we cannot do exactly.
template <typename... Parts>
[[noreturn]] void unsupported(const Parts&... parts) {
  fail_at(0, {parts..., " is not supported"});
}

}  // namespace tokserve::chat
