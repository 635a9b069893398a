#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tokserve::tokenizers {

class WordTable;

// Remembers the tokens of words. It serves one tokenizer and one thread, grows on demand up to
// its limit, and never changes an answer. A limit too small for any table turns it off.
class WordCache {
 public:
  struct Counts {
    std::uint64_t lookups = 0;
    std::uint64_t misses = 0;
  };

  explicit WordCache(std::size_t max_bytes);
  WordCache(WordCache&&) noexcept;
  WordCache& operator=(WordCache&&) noexcept;
  ~WordCache();

  // Forgets its words if it holds more than the new limit.
  void set_max_bytes(std::size_t max_bytes) noexcept;
  // Forgets its words and gives their memory back to the system.
  void release() noexcept;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;
  [[nodiscard]] Counts counts() const noexcept;  // Since it was made.

  // Words with and without offsets have a table each; they halve the limit once both are in use.
  [[nodiscard]] WordTable& table(bool with_offsets);

 private:
  void share_limit() noexcept;

  std::size_t max_bytes_;
  std::unique_ptr<WordTable> ids_;
  std::unique_ptr<WordTable> with_offsets_;
};

}  // namespace tokserve::tokenizers
