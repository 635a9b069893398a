#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve {

// Many strings in one allocation. Views of them last until the next change.
class StringList {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return ends_.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t i) const noexcept {
    const std::size_t begin = i == 0 ? 0 : ends_[i - 1];
    return {bytes_.data() + begin, ends_[i] - begin};
  }
  [[nodiscard]] const std::string& joined() const noexcept { return bytes_; }

  void push_back(std::string_view text) {
    bytes_ += text;
    ends_.push_back(bytes_.size());
  }

  bool operator==(const StringList&) const = default;

  static void tables(auto& self, auto& archive) { archive(self.bytes_, self.ends_); }

 private:
  std::string bytes_;
  std::vector<std::size_t> ends_;
};

}  // namespace tokserve
