#pragma once

#include <string>
#include <string_view>

namespace tokserve::core {

// Copies the text, and changes what would mislead ICU's rules for sentences, byte for byte, so that
// positions stay as they are. A newline is left only where a paragraph ends.
void respell_for_sentences(std::string_view text, std::string& respelled);

}  // namespace tokserve::core
