#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/json/reader.hpp"
#include "server/api/dialects/encode_adapter.hpp"

namespace tokserve::api {

// The other servers' forms of POST /tokenize, which differ in the key that holds the text.
class TokenizeDialects {
 public:
  // The dialect of the body, or null for a native one. Throws InputError if it has two such keys.
  [[nodiscard]] EncodeAdapter* find(core::JsonValue body);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  static constexpr std::size_t kKeyCount = 6;

  std::array<std::unique_ptr<EncodeAdapter>, kKeyCount> made_;  // By key, each on first use.
};

}  // namespace tokserve::api
