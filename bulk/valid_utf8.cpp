#include "bulk/valid_utf8.hpp"

#include <simdjson.h>

namespace tokserve::bulk {

bool is_valid_utf8(std::string_view bytes) noexcept { return simdjson::validate_utf8(bytes); }

}  // namespace tokserve::bulk
