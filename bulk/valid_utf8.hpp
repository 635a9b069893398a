#pragma once

#include <string_view>

namespace tokserve::bulk {

// As utf8::is_valid(), at the speed of memory.
[[nodiscard]] bool is_valid_utf8(std::string_view bytes) noexcept;

}  // namespace tokserve::bulk
