#pragma once

#include <string>
#include <string_view>

namespace tokserve::tokenizers {

// Replaces `bytes` with what the text stands for. Gives false if it is not base64. The padding may
// be left out.
[[nodiscard]] bool decode_base64(std::string_view text, std::string& bytes);

}  // namespace tokserve::tokenizers
