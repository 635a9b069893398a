#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Of some formats only the head of a file is read, since a model's weights follow it.
namespace tokserve::tokenizers {

// So much of a file tells whether it is of such a format.
inline constexpr std::size_t kTellingBytes = 64;

[[nodiscard]] bool has_head(std::string_view start);

// `start` is that of a file which has_head(). If it holds all of the head, it is cut to that, and
// 0 is returned. If it shows damage, it stays for the reader to refuse, and 0 is returned too.
// Otherwise the result is how much more to read before asking again, which goes past the head by
// at most 1 MiB or an eighth.
std::size_t cut_to_head(std::string& start);

}  // namespace tokserve::tokenizers
