#pragma once

#include <chrono>

namespace tokserve {

using Clock = std::chrono::steady_clock;

}  // namespace tokserve
