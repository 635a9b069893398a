#pragma once

#include <cstddef>
#include <string_view>

// Says what is wrong with a text that should be a JSON object.
namespace tokserve::tokenizers {

inline constexpr std::size_t kMostJsonFileDepth = 128;

// Throws LoadError if it is no object, and names what often stands in for a model's file.
// `otherwise` is the message for anything else.
void refuse_stand_ins(std::string_view text, const char* otherwise = "it is not a JSON object");
// Throws LoadError if it is not JSON or nests too deeply, and says where. It is slow.
void refuse_invalid_json(std::string_view text);

}  // namespace tokserve::tokenizers
