// Reads the fuzzer's bytes as a JSON value, both in a body and as a call's arguments. The two go
// through different code, and must agree on whether Python could read it, and on its numbers.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "core/json/reader.hpp"

namespace tokserve::chat {
namespace {

bool is_same_value(Value one, Value other) {
  if (one.kind() != other.kind()) return false;
  switch (one.kind()) {
    case Value::Kind::kNone: return true;
    case Value::Kind::kString:
    case Value::Kind::kBigInteger: return one.text() == other.text();
    case Value::Kind::kFloat:
      return one.as_real() == other.as_real() ||
             (std::isnan(one.as_real()) && std::isnan(other.as_real()));
    case Value::Kind::kList: return std::ranges::equal(one.items(), other.items(), is_same_value);
    case Value::Kind::kDict:
      return std::ranges::equal(one.entries(), other.entries(), is_same_value, &DictEntry::value,
                                &DictEntry::value);
    default: return one.as_integer() == other.as_integer();
  }
}

void read_both_ways(const std::string& value) {
  const std::string json = R"({"v":)" + value + '}';
  const auto openings = std::ranges::count(json, '[') + std::ranges::count(json, '{');
  if (static_cast<std::size_t>(openings) >= core::JsonParser::kMaxDepth) return;

  Arena arena;
  const std::optional<Value> as_arguments = parse_json(json, arena);
  const std::string padded = json + std::string(core::JsonParser::kPadding, ' ');
  core::JsonParser parser;
  try {
    const Value as_body = parser.parse_object({padded.data(), json.size()}).to_chat_value(arena);
    if (!as_arguments || !is_same_value(as_body, *as_arguments)) std::abort();
  } catch (const InputError&) {
    if (as_arguments) std::abort();
  }
}

}  // namespace
}  // namespace tokserve::chat

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::chat::read_both_ways({reinterpret_cast<const char*>(data), size});
  return 0;
}
