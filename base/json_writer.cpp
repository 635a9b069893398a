#include "base/json_writer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <vector>

namespace tokserve {
namespace {

// Writes "NUMBER," with one load and one store, where std::to_chars would divide and branch.
class NumberTable {
 public:
  // Ten digits and a comma, and the rest of the last entry stored.
  static constexpr std::size_t kRoom = 16;

  static const NumberTable& shared() {
    static const NumberTable table;
    return table;
  }

  char* write(char* out, std::uint32_t number) const noexcept {
    if (number < kSize) [[likely]] {
      return copy(out, numbers_[number]);
    }
    constexpr std::uint32_t kLow = 100'000;
    out = copy(out, numbers_[number / kLow]) - 1;
    // The entry of 1xxxxx, less its first digit, is xxxxx with leading zeros.
    std::memcpy(out, numbers_[kLow + number % kLow].text.data() + 1, 6);
    return out + 6;
  }

  // The word cache pushes much of the table out of the processor's cache. Loading a group before
  // storing any of it lets the misses overlap.
  char* write(char* out, std::span<const std::uint32_t> numbers) const noexcept {
    constexpr std::size_t kGroup = 8;
    const Entry* const table = numbers_.data();
    for (; numbers.size() >= kGroup; numbers = numbers.subspan(kGroup)) {
      std::uint32_t all_bits = 0;
      for (std::size_t i = 0; i < kGroup; ++i) all_bits |= numbers[i];
      if (all_bits >= kSize) break;
      std::array<std::uint64_t, kGroup> group{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kGroup; ++i) {
        group[i] = std::bit_cast<std::uint64_t>(table[numbers[i]]);
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kGroup; ++i) {
        std::memcpy(out, &group[i], sizeof(Entry));
        out += std::bit_cast<Entry>(group[i]).size;
      }
    }
    for (const std::uint32_t number : numbers) out = write(out, number);
    return out;
  }

 private:
  // It covers the largest common vocabularies.
  static constexpr std::uint32_t kSize = 1U << 18U;

  struct Entry {
    std::array<char, 7> text;
    std::uint8_t size;
  };

  NumberTable() : numbers_(kSize) {
    for (std::uint32_t number = 0; number < kSize; ++number) {
      auto& [text, size] = numbers_[number];
      char* end = std::to_chars(text.data(), text.data() + text.size() - 1, number).ptr;
      *end++ = ',';
      size = static_cast<std::uint8_t>(end - text.data());
    }
  }

  static char* copy(char* out, const Entry& entry) noexcept {
    const std::size_t size = entry.size;
    std::memcpy(out, &entry, sizeof entry);
    return out + size;
  }

  std::vector<Entry> numbers_;
};

bool needs_escape(char byte) noexcept {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
}

void append_escape(Output& out, char byte) {
  switch (byte) {
    case '"': return append(out, "\\\"");
    case '\\': return append(out, "\\\\");
    case '\n': return append(out, "\\n");
    case '\r': return append(out, "\\r");
    case '\t': return append(out, "\\t");
    default: break;
  }
  constexpr std::string_view kHex = "0123456789abcdef";
  const auto code = static_cast<unsigned char>(byte);
  append(out, "\\u00");
  out.push_back(kHex[code / 16]);
  out.push_back(kHex[code % 16]);
}

}  // namespace

void append_json_string(Output& out, std::string_view text) {
  out.push_back('"');
  append_json_escaped(out, text);
  out.push_back('"');
}

void append_json_escaped(Output& out, std::string_view text) {
  std::size_t written = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!needs_escape(text[at])) continue;
    append(out, text.substr(written, at - written));
    append_escape(out, text[at]);
    written = at + 1;
  }
  append(out, text.substr(written));
}

void append_number(Output& out, std::uint64_t number) {
  constexpr std::size_t kMostDigits = std::numeric_limits<std::uint64_t>::digits10 + 1;
  char* end = out.room(kMostDigits);
  out.set_end(std::to_chars(end, end + kMostDigits, number).ptr);
}

void append_numbers(Output& out, std::span<const std::uint32_t> numbers) {
  out.set_end(NumberTable::shared().write(out.room(numbers.size() * NumberTable::kRoom), numbers));
}

void append_offsets(Output& out, std::span<const Offset> offsets) {
  const NumberTable& table = NumberTable::shared();
  char* end = out.room(offsets.size() * 2 * NumberTable::kRoom);
  for (const Offset offset : offsets) {
    *end++ = '[';
    end = table.write(table.write(end, offset.start), offset.end);
    end[-1] = ']';
    *end++ = ',';
  }
  out.set_end(end);
}

void repeat_last(Output& out, std::size_t size, std::size_t count) {
  const std::size_t total = size * count;
  constexpr std::size_t kStore = 32;
  char* begin = out.room(total - size + kStore) - size;
  if (size == 2) {
    // Masks and type ids. Doubling would take a call for each copy, which waits for the one before.
    std::uint16_t element = 0;
    std::memcpy(&element, begin, sizeof element);
    std::array<std::uint16_t, kStore / 2> copies{};
    copies.fill(element);
    for (std::size_t at = 0; at < total; at += kStore) std::memcpy(begin + at, &copies, kStore);
    return out.set_end(begin + total);
  }
  for (std::size_t filled = size; filled < total; filled *= 2) {
    std::memcpy(begin + filled, begin, std::min(filled, total - filled));
  }
  out.set_end(begin + total);
}

}  // namespace tokserve
