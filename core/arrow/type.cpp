#include "core/arrow/type.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <span>
#include <utility>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "chat/values/value.hpp"

namespace tokserve::core {
namespace {

struct KnownFormat {
  std::string_view spelling;  // One that ends in a colon is followed by a parameter.
  ArrowType::Kind kind;
  std::size_t width = 0;
  ArrowType::Layout layout = ArrowType::Layout::kPlain;
  bool is_signed = true;
};

constexpr auto kKnownFormats = [] {
  using enum ArrowType::Kind;
  using enum ArrowType::Layout;
  return std::to_array<KnownFormat>({
      {"n", kNull},
      {"b", kBoolean},
      {"c", kInteger, 1},
      {"s", kInteger, 2},
      {"i", kInteger, 4},
      {"l", kInteger, 8},
      {"C", kInteger, 1, kPlain, false},
      {"S", kInteger, 2, kPlain, false},
      {"I", kInteger, 4, kPlain, false},
      {"L", kInteger, 8, kPlain, false},
      {"e", kFloat, 2},
      {"f", kFloat, 4},
      {"g", kFloat, 8},
      {"u", kString, 4, kOffsets},
      {"z", kString, 4, kOffsets},
      {"U", kString, 8, kOffsets},
      {"Z", kString, 8, kOffsets},
      {"vu", kString, 0, kViews},
      {"vz", kString, 0, kViews},
      {"w:", kString, 0, kFixedSize},
      {"+l", kList, 4, kOffsets},
      {"+L", kList, 8, kOffsets},
      {"+vl", kList, 4, kViews},
      {"+vL", kList, 8, kViews},
      {"+w:", kList, 0, kFixedSize},
      {"+m", kMap, 4, kOffsets},
      {"+s", kStruct},
      {"tdD", kDate, 4},
      {"tdm", kDate, 8},
      {"tss:", kTimestamp, 8},
      {"tsm:", kTimestamp, 8},
      {"tsu:", kTimestamp, 8},
      {"tsn:", kTimestamp, 8},
      {"tts", kTime, 4},
      {"ttm", kTime, 4},
      {"ttu", kTime, 8},
      {"ttn", kTime, 8},
      {"tDs", kDuration, 8},
      {"tDm", kDuration, 8},
      {"tDu", kDuration, 8},
      {"tDn", kDuration, 8},
      {"d:", kDecimal, 16},
  });
}();

void read_format(ArrowType& type) {
  const std::string_view format = type.format;
  const std::size_t colon = format.find(':');
  const std::string_view head =
      colon == std::string_view::npos ? format : format.substr(0, colon + 1);
  const auto* const known = std::ranges::find(kKnownFormats, head, &KnownFormat::spelling);
  if (known == kKnownFormats.end()) return;
  type.kind = known->kind;
  type.width = known->width;
  type.layout = known->layout;
  type.is_signed = known->is_signed;
  // A decimal has its precision, its scale and, unless that is 128, its number of bits.
  if (type.kind == ArrowType::Kind::kDecimal && std::ranges::count(format, ',') == 2) {
    std::from_chars(format.begin() + format.rfind(',') + 1, format.end(), type.width);
    type.width /= 8;
  }
  if (type.layout != ArrowType::Layout::kFixedSize) return;
  std::int32_t size = -1;
  std::from_chars(format.data() + head.size(), format.data() + format.size(), size);
  if (size < 0) type.kind = ArrowType::Kind::kOther;
  type.width = static_cast<std::size_t>(size);
}

// Metadata is a count, and then each key and each value after its length.
std::string_view extension_name(const char* metadata) noexcept {
  if (metadata == nullptr) return {};
  const auto next_number = [&metadata] {
    std::uint32_t number = 0;
    std::memcpy(&number, std::exchange(metadata, metadata + sizeof number), sizeof number);
    return number;
  };
  const auto next_string = [&] {
    const std::uint32_t size = next_number();
    return std::string_view(std::exchange(metadata, metadata + size), size);
  };
  for (std::uint32_t left = next_number(); left > 0; --left) {
    const std::string_view key = next_string();
    const std::string_view value = next_string();
    if (key == "ARROW:extension:name") return value;
  }
  return {};
}

bool has_its_children(const ArrowType& type) noexcept {
  using enum ArrowType::Kind;
  if (type.kind != kList && type.kind != kMap) return true;
  if (type.children.size() != 1) return false;
  return type.kind == kList ||
         (type.children[0].kind == kStruct && type.children[0].children.size() == 2);
}

std::string name_in(const ArrowSchema& schema) {
  return utf8::repair(schema.name != nullptr ? schema.name : "");
}

ArrowType read_arrow_type(const ArrowSchema& schema, const std::string& path, std::size_t depth) {
  using enum ArrowType::Kind;
  if (depth > chat::Value::kMaxDepth) {
    throw InputError("a column's type nests deeper than " + std::to_string(chat::Value::kMaxDepth) +
                     " levels");
  }
  ArrowType type;
  type.format = schema.format;
  type.name = name_in(schema);
  type.path = path;
  read_format(type);
  if (type.kind == kOther) return type;
  if (type.kind == kInteger && schema.dictionary != nullptr) {
    type.kind = kDictionary;
    type.children.push_back(read_arrow_type(*schema.dictionary, path, depth + 1));
    return type;
  }
  type.is_json = type.kind == kString && extension_name(schema.metadata) == "arrow.json";
  if (type.format == "w:16" && extension_name(schema.metadata) == "arrow.uuid") type.kind = kUuid;
  for (const ArrowSchema* child :
       std::span(schema.children, static_cast<std::size_t>(schema.n_children))) {
    const std::string member = (path.empty() ? "" : path + '.') + name_in(*child);
    type.children.push_back(
        read_arrow_type(*child, type.kind == kStruct ? member : path, depth + 1));
  }
  if (!has_its_children(type)) type.kind = kOther;
  return type;
}

std::string plural_of(const ArrowType& type) {
  using enum ArrowType::Kind;
  switch (type.kind) {
    case kNull: return "nulls";
    case kBoolean: return "booleans";
    case kInteger: return "integers";
    case kFloat: return "floats";
    case kString: return type.is_json ? "JSON" : "strings";
    case kList: return "lists of " + plural_of(type.children[0]);
    case kMap: return "maps";
    case kStruct: return "structs";
    case kDate: return "dates";
    case kTimestamp: return "timestamps";
    case kTime: return "times";
    case kDuration: return "durations";
    case kDecimal: return "decimals";
    case kUuid: return "UUIDs";
    case kDictionary: return plural_of(type.values());
    case kOther: break;
  }
  return "values of the Arrow format " + utf8::repair(type.format);
}

}  // namespace

ArrowType ArrowType::of(const ArrowSchema& schema, std::string_view name) {
  return read_arrow_type(schema, name.empty() ? name_in(schema) : std::string(name), 0);
}

std::optional<std::size_t> ArrowType::find(std::string_view member) const noexcept {
  const auto found = std::ranges::find(children, member, &ArrowType::name);
  if (kind != Kind::kStruct || found == children.end()) return std::nullopt;
  return static_cast<std::size_t>(found - children.begin());
}

std::string ArrowType::description() const { return plural_of(*this); }

}  // namespace tokserve::core
