#pragma once

#include <string_view>

namespace tokserve {

// Such as "1.2.3".
[[nodiscard]] std::string_view version() noexcept;

}  // namespace tokserve
