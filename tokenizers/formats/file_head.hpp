#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

// Of some formats only the head of a file is read, since a model's weights follow it.
namespace tokserve::tokenizers {

// So much of a file tells whether it is of such a format.
inline constexpr std::size_t kTellingBytes = 64;

[[nodiscard]] bool has_head(std::string_view start);

// Appends the next `count` bytes of the file to `content`. Fewer mean that it has ended.
using ReadMore = std::function<void(std::string& content, std::size_t count)>;

// Extends or cuts `content`, the start of a file that has_head(), to be the head exactly. It asks
// for at most a quarter more than that, or 1 MiB. What is damaged or cut short stays as it came,
// for the reader to refuse. Throws LoadError if the head is larger than `most_bytes`.
void read_head(std::string& content, std::size_t most_bytes, const ReadMore& read_more);

}  // namespace tokserve::tokenizers
