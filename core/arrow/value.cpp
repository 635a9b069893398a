#include "core/arrow/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <ctime>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"

namespace tokserve::core {
namespace {

std::int64_t ticks_per_second(const ArrowType& type) noexcept {
  switch (type.format[2]) {
    case 'm': return 1'000;
    case 'u': return 1'000'000;
    case 'n': return 1'000'000'000;
    default: return 1;
  }
}

// A timestamp with a zone counts from midnight in UTC, and is spelled in UTC.
std::string spell_time(ArrowCell cell) {
  constexpr std::int64_t kSecondsPerDay = 86'400;
  const ArrowType& type = cell.type();
  const std::int64_t unit = ticks_per_second(type);
  const std::int64_t ticks = cell.integer() * (type.format == "tdD" ? kSecondsPerDay : 1);
  const std::int64_t fraction = (ticks % unit + unit) % unit;
  const std::time_t seconds = ticks / unit - (ticks % unit < 0 ? 1 : 0);
  std::tm parts{};
  if (gmtime_r(&seconds, &parts) == nullptr) throw InputError(type.path + " is past any year");

  std::array<char, 48> room{};
  std::string text(room.data(), std::strftime(room.data(), room.size(), "%FT%T", &parts));
  // strftime() does not give an early year its four digits.
  if (const std::size_t digits = text.find('-'); digits > 0 && digits < 4)
    text.insert(0, 4 - digits, '0');
  if (type.kind == ArrowType::Kind::kDate) return text.substr(0, text.find('T'));
  if (fraction != 0) text.append(".").append(std::to_string(unit + fraction), 1);
  if (!type.format.ends_with(':')) text += 'Z';
  return text;
}

// Of a time of day or a duration.
std::string spell_span(ArrowCell cell) {
  const auto unit = static_cast<std::uint64_t>(ticks_per_second(cell.type()));
  const bool is_negative = cell.integer() < 0;
  const auto bits = static_cast<std::uint64_t>(cell.integer());
  const std::uint64_t ticks = is_negative ? 0 - bits : bits;
  const std::uint64_t seconds = ticks / unit;
  const std::string fraction =
      ticks % unit == 0 ? "" : '.' + std::to_string(unit + ticks % unit).substr(1);
  if (cell.type().kind == ArrowType::Kind::kDuration) {
    return (is_negative ? "-PT" : "PT") + std::to_string(seconds) + fraction + 'S';
  }
  if (is_negative || seconds > 86'400) throw InputError(cell.type().path + " is no time of day");
  const auto two_digits = [](std::uint64_t part) { return std::to_string(100 + part).substr(1); };
  return two_digits(seconds / 3600) + ':' + two_digits(seconds / 60 % 60) + ':' +
         two_digits(seconds % 60) + fraction;
}

// Its bytes are an integer in two's complement, the lowest first.
std::string spell_decimal(ArrowCell cell) {
  std::vector<std::uint8_t> bytes(cell.bytes().begin(), cell.bytes().end());
  const bool is_negative = bytes.back() >= 0x80;
  for (unsigned carry = 1;
       std::uint8_t& byte : std::span(bytes).first(is_negative ? bytes.size() : 0)) {
    carry += 0xFFU - byte;
    byte = static_cast<std::uint8_t>(std::exchange(carry, carry >> 8U));
  }
  std::string text;  // Backwards.
  while (std::ranges::count(bytes, 0) < std::ssize(bytes)) {
    unsigned rest = 0;
    for (std::size_t i = bytes.size(); i-- > 0; rest %= 10) {
      rest = rest << 8U | bytes[i];
      bytes[i] = static_cast<std::uint8_t>(rest / 10);
    }
    text += static_cast<char>('0' + rest);
  }
  const std::string_view format = cell.type().format;
  std::int8_t scale = 0;
  if (std::from_chars(format.begin() + format.find(',') + 1, format.end(), scale).ec !=
      std::errc()) {
    throw InputError(cell.type().path + " has too large a scale");
  }
  if (scale < 0 && !text.empty()) text.insert(0, static_cast<std::size_t>(-scale), '0');
  const auto places = static_cast<std::size_t>(std::max(int{scale}, 0));
  text.resize(std::max(text.size(), places + 1), '0');
  if (places > 0) text.insert(places, 1, '.');
  if (is_negative) text += '-';
  return {text.rbegin(), text.rend()};
}

std::string spell_uuid(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    text.append({kDigits[byte / 16], kDigits[byte % 16]});
  }
  return text;
}

class CellReader {
 public:
  CellReader(chat::Arena& arena, NullMembers nulls) noexcept : arena_(arena), nulls_(nulls) {}

  chat::Value read(ArrowCell cell) {
    using enum ArrowType::Kind;
    if (cell.is_null()) return chat::Value::none();
    const ArrowType& type = cell.type();
    switch (type.kind) {
      case kBoolean: return chat::Value::boolean(cell.boolean());
      case kInteger: return read_integer(cell);
      case kFloat: return chat::Value::real(cell.real());
      case kString: return type.is_json ? read_json(cell) : arena_.string(cell.text());
      case kList: return read_list(items_of(cell));
      case kMap: return read_map(items_of(cell));
      case kStruct: return read_struct(cell);
      case kDate:
      case kTimestamp: return arena_.string(spell_time(cell));
      case kTime:
      case kDuration: return arena_.string(spell_span(cell));
      case kDecimal: return arena_.string(spell_decimal(cell));
      case kUuid: return arena_.string(spell_uuid(cell.bytes()));
      default:
        throw InputError(type.path + " holds " + type.description() +
                         ", which JSON has no form for; cast it to a string or a number");
    }
  }

 private:
  static ArrowColumn items_of(ArrowCell cell) {
    const ArrowColumn items = cell.items();
    if (items.size() > INT32_MAX) throw InputError(cell.type().path + " has 2^31 items or more");
    return items;
  }

  chat::Value read_integer(ArrowCell cell) {
    const std::int64_t number = cell.integer();
    if (number >= 0 || cell.type().is_signed) return chat::Value::integer(number);
    return chat::Value::big_integer(
        arena_.string(std::to_string(static_cast<std::uint64_t>(number))).text());
  }

  chat::Value read_json(ArrowCell cell) {
    const std::optional<chat::Value> value = chat::parse_json(cell.text(), arena_);
    if (!value) throw InputError(ErrorCause::kBadJson, cell.type().path + " is not valid JSON");
    return *value;
  }

  chat::Value read_list(const ArrowColumn& cells) {
    const std::span<chat::Value> items = arena_.allocate<chat::Value>(cells.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = read(cells[i]);
    return chat::Value::list(items);
  }

  chat::Value read_map(const ArrowColumn& pairs) {
    const std::span<chat::DictEntry> entries = arena_.allocate<chat::DictEntry>(pairs.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      entries[i] = {read_key(pairs.member(0)[i]), read(pairs.member(1)[i])};
    }
    return chat::dict_in_place(entries);
  }

  chat::Value read_key(ArrowCell cell) {
    const chat::Value key = read(cell);
    if (key.is_string()) return key;
    if (key.kind() == chat::Value::Kind::kInteger) {
      return arena_.string(std::to_string(key.as_integer()));
    }
    throw InputError(cell.type().path + " must be a string or an integer");
  }

  chat::Value read_struct(ArrowCell cell) {
    const auto& members = cell.type().children;
    const std::span<chat::DictEntry> entries = arena_.allocate<chat::DictEntry>(members.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const ArrowCell member = cell.member(i);
      if (nulls_ == NullMembers::kAbsent && member.is_null()) continue;
      entries[count++] = {arena_.string(members[i].name), read(member)};
    }
    return chat::dict_in_place(entries.first(count));
  }

  chat::Arena& arena_;
  NullMembers nulls_;
};

}  // namespace

chat::Value value_of(ArrowCell cell, chat::Arena& arena, NullMembers nulls) {
  return CellReader(arena, nulls).read(cell);
}

}  // namespace tokserve::core
