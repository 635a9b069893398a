#pragma once

#include <chrono>
#include <string>
#include <string_view>

// Small pieces of URLs, answers and messages.
namespace tokserve::sources {

// Percent-encodes all but letters, digits and "-._~", which is also the form that S3 signs.
[[nodiscard]] std::string escape_segment(std::string_view segment);
[[nodiscard]] std::string escape_path(std::string_view path);  // Keeps the slashes.

// Whether text from a server is a short name, and so safe in a message or a host name.
[[nodiscard]] bool is_plain_word(std::string_view text) noexcept;

// The trimmed text of the first `element`, or empty. Entities stay: no key or code of AWS has any.
[[nodiscard]] std::string xml_text(std::string_view xml, const std::string& element);

// How long until every used-up quota of a RateLimit header, such as "api";r=0;t=55, is renewed.
[[nodiscard]] std::chrono::seconds rate_limit_wait(const std::string& header);

}  // namespace tokserve::sources
