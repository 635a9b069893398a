#include "chat/python/strings.hpp"

#include <algorithm>
#include <cstring>

#include "base/utf8.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/objects.hpp"

namespace tokserve::chat {
namespace {

constexpr std::size_t kCountedBlockBytes = 64;

// A fixed size lets the compiler use vectors.
std::size_t characters_in_block(const char* block) noexcept {
  std::uint8_t count = 0;
  for (std::size_t i = 0; i < kCountedBlockBytes; ++i) {
    count += utf8::is_continuation(block[i]) ? 0 : 1;
  }
  return count;
}

std::size_t position_from_end(Runtime& runtime, std::string_view text, std::int64_t index) {
  std::size_t at = text.size();
  for (; index < 0 && at > 0; ++index) at -= utf8::before(text, at).size;
  runtime.spend_on_scanning(text.size() - at);
  return index == 0 ? at : kNowhere;
}

}  // namespace

std::size_t count_characters(Runtime& runtime, std::string_view text) {
  runtime.spend_on_copying(text.size());
  std::size_t count = 0;
  for (; text.size() >= kCountedBlockBytes; text.remove_prefix(kCountedBlockBytes)) {
    count += characters_in_block(text.data());
  }
  return count + utf8::count(text);
}

std::size_t position_of_index(Runtime& runtime, std::string_view text, std::int64_t index) {
  if (index < 0) return position_from_end(runtime, text, index);
  auto left = static_cast<std::size_t>(index);
  std::size_t at = 0;
  for (; left >= kCountedBlockBytes && at + kCountedBlockBytes <= text.size();
       at += kCountedBlockBytes) {
    left -= characters_in_block(&text[at]);
  }
  runtime.spend_on_copying(at);
  while (at < text.size() && utf8::is_continuation(text[at])) ++at;
  for (; left > 0 && at < text.size(); --left) at += utf8::size_from_lead(text[at]);
  return left == 0 ? at : kNowhere;
}

std::size_t find_first(Runtime& runtime, std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return kNowhere;
  // Templates mostly look for tags, whose first byte is rare, and memchr() is fastest at that.
  // memmem() takes linear time whatever follows.
  std::size_t at = text.find(part.front());
  runtime.spend_on_copying(std::min(at, text.size()));
  if (at == kNowhere) return at;
  const auto* found =
      static_cast<const char*>(memmem(&text[at], text.size() - at, part.data(), part.size()));
  const std::size_t end = found == nullptr ? text.size() : found - text.data();
  runtime.spend_on_scanning((end - at) / 2 + part.size());
  return found == nullptr ? kNowhere : end;
}

std::size_t find_last(Runtime& runtime, std::string_view text, std::string_view part) {
  if (part.empty()) return text.size();
  if (part.size() > text.size()) return kNowhere;
  for (std::size_t end = text.size() - part.size() + 1; end > 0;) {
    const std::size_t at = text.rfind(part.front(), end - 1);
    runtime.spend_on_scanning(at == kNowhere ? end : end - at);
    if (at == kNowhere) break;
    runtime.spend_on_copying(part.size());
    if (text.substr(at).starts_with(part)) return at;
    end = at;
  }
  return kNowhere;
}

std::string_view without_leading_space(std::string_view text) noexcept {
  while (!text.empty() && is_space(utf8::at(text, 0).code)) {
    text.remove_prefix(utf8::size_from_lead(text.front()));
  }
  return text;
}

std::string_view without_trailing_space(std::string_view text) noexcept {
  while (!text.empty()) {
    const utf8::Char last = utf8::before(text, text.size());
    if (!is_space(last.code)) break;
    text.remove_suffix(last.size);
  }
  return text;
}

Value stripped(Runtime& runtime, Value string, Value characters, Ends ends) {
  std::string_view text = string.text();
  if (characters.is_none()) {
    if (ends != Ends::kRight) text = without_leading_space(text);
    if (ends != Ends::kLeft) text = without_trailing_space(text);
    runtime.spend_on_scanning(string.text().size() - text.size());
    return part_of(string, text);
  }
  const std::string_view set = expect_string(characters, "what to strip");
  while (ends != Ends::kRight && !text.empty()) {
    const std::size_t size = utf8::size_from_lead(text.front());
    if (find_first(runtime, set, text.substr(0, size)) == kNowhere) break;
    text.remove_prefix(size);
  }
  while (ends != Ends::kLeft && !text.empty()) {
    const std::size_t size = utf8::before(text, text.size()).size;
    if (find_first(runtime, set, text.substr(text.size() - size)) == kNowhere) break;
    text.remove_suffix(size);
  }
  return part_of(string, text);
}

Value padded(Runtime& runtime, Value string, std::int64_t width, std::string_view fill, Ends ends) {
  const auto length = static_cast<std::int64_t>(count_characters(runtime, string.text()));
  if (width <= length) return string;
  const std::int64_t missing = width - length;
  std::int64_t left = ends == Ends::kLeft ? missing : 0;
  if (ends == Ends::kBoth) left = missing / 2 + (missing & width & 1);
  const std::size_t mark = runtime.mark();
  runtime.write_repeated(fill, left);
  runtime.write(string.text());
  runtime.write_repeated(fill, missing - left);
  return runtime.take(mark).with_markup(string.is_markup());
}

Value replaced(Runtime& runtime, std::string_view text, std::string_view old,
               std::string_view replacement, std::int64_t count) {
  const std::size_t mark = runtime.mark();
  const std::size_t size = text.size();
  for (auto left = static_cast<std::uint64_t>(count); left > 0; --left) {
    const std::size_t at = find_first(runtime, text, old);
    if (at == kNowhere && text.size() == size) return Value::string(text);
    if (at == kNowhere) break;
    runtime.write(text.substr(0, at));
    runtime.write(replacement);
    text.remove_prefix(at + old.size());
    if (!old.empty()) continue;
    if (text.empty()) break;
    const std::size_t step = utf8::size_from_lead(text.front());
    runtime.write(text.substr(0, step));
    text.remove_prefix(step);
  }
  runtime.write(text);
  return runtime.take(mark);
}

std::string_view take_line(std::string_view& text, bool keeps_end) noexcept {
  std::size_t end = 0;
  while (end < text.size() && !is_line_break(utf8::at(text, end).code)) {
    end += utf8::size_from_lead(text[end]);
  }
  std::size_t next = end;
  if (end < text.size()) {
    next += text.substr(end).starts_with("\r\n") ? 2 : utf8::size_from_lead(text[end]);
  }
  const std::string_view line = text.substr(0, keeps_end ? next : end);
  text.remove_prefix(next);
  return line;
}

}  // namespace tokserve::chat
