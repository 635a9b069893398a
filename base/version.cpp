#include "base/version.hpp"

namespace tokserve {

std::string_view version() noexcept { return TOKSERVE_VERSION; }

}  // namespace tokserve
