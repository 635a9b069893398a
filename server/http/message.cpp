#include "server/http/message.hpp"

#include <algorithm>
#include <charconv>

namespace tokserve::http {
namespace {

// Removes what stands before the mark, and the mark. Returns the former without its blanks.
std::string_view take_until(char mark, std::string_view& text) noexcept {
  std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  taken.remove_prefix(std::min(taken.find_first_not_of(" \t"), taken.size()));
  return taken.substr(0, taken.find_last_not_of(" \t") + 1);
}

}  // namespace

std::string_view Request::path() const noexcept {
  std::string_view path = target;
  path = path.substr(0, path.find('?'));
  // A proxy may send a whole address.
  if (const auto scheme = path.find("://");
      !path.starts_with('/') && scheme != std::string_view::npos) {
    const std::size_t slash = path.find('/', scheme + 3);
    return slash == std::string_view::npos ? "/" : path.substr(slash);
  }
  return path;
}

std::optional<std::string> Request::query_value(std::string_view name) const {
  for (std::size_t mark = target.find('?'); mark != std::string::npos;) {
    const std::size_t begin = mark + 1;
    mark = target.find('&', begin);
    const std::string_view pair = std::string_view(target).substr(0, mark).substr(begin);
    if (!pair.starts_with(name) || !pair.substr(name.size()).starts_with('=')) continue;
    std::string value(pair.substr(name.size() + 1));
    std::ranges::replace(value, '+', ' ');
    return percent_decoded(value);
  }
  return std::nullopt;
}

std::optional<std::string_view> Request::header(std::string_view name) const noexcept {
  for (std::string_view rest = headers; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (line.size() > name.size() && line[name.size()] == ':' &&
        equals_in_any_case(line.substr(0, name.size()), name)) {
      return line.substr(name.size() + 1);
    }
  }
  return std::nullopt;
}

bool Request::names_in_accept(std::string_view media_type) const noexcept {
  for (std::string_view list = header("accept").value_or(""); !list.empty();) {
    std::string_view item = take_until(',', list);
    if (!equals_in_any_case(take_until(';', item), media_type)) continue;
    while (!item.empty()) {
      std::string_view parameter = take_until(';', item);
      // A weight of zero refuses the type.
      if (equals_in_any_case(take_until('=', parameter), "q")) {
        return parameter.find_first_not_of("0.") != std::string_view::npos;
      }
    }
    return true;
  }
  return false;
}

std::string_view method_name(Method method) noexcept {
  switch (method) {
    case Method::kGet: return "GET";
    case Method::kHead: return "HEAD";
    case Method::kPost: return "POST";
    case Method::kOther: break;
  }
  return "other";
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* digits = text.data() + at + 1;
    std::uint8_t byte = 0;
    if (text[at] == '%' && at + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      decoded += text[at];
    }
  }
  return decoded;
}

bool equals_in_any_case(std::string_view text, std::string_view lower) noexcept {
  return std::ranges::equal(text, lower, {}, [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
}

}  // namespace tokserve::http
