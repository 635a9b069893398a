#include "core/json/value_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/errors.hpp"
#include "base/json_writer.hpp"

namespace tokserve::core {
namespace {

void append_json_real(Output& out, std::string_view field, double number, NonFinite non_finite) {
  if (!std::isfinite(number)) {
    if (non_finite == NonFinite::kReplaced) {
      const char* const infinity = number < 0 ? "-1e999" : "1e999";
      return append(out, std::isnan(number) ? "null" : infinity);
    }
    throw InputError(std::string(field) + " must hold only finite numbers", std::string(field));
  }
  std::array<char, 32> digits{};
  const std::string_view spelling(
      digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  append(out, spelling);
  if (spelling.find_first_of(".e") == std::string_view::npos) append(out, ".0");
}

}  // namespace

void append_json_value(Output& out, std::string_view field, chat::Value value,
                       NonFinite non_finite) {
  using Kind = chat::Value::Kind;
  switch (value.kind()) {
    case Kind::kBoolean: return append(out, value.as_boolean() ? "true" : "false");
    case Kind::kInteger: return append(out, std::to_string(value.as_integer()));
    case Kind::kBigInteger: return append(out, value.text());
    case Kind::kFloat: return append_json_real(out, field, value.as_real(), non_finite);
    case Kind::kString: return append_json_string(out, value.text());
    case Kind::kList:
      out.push_back('[');
      for (const chat::Value& item : value.items()) {
        if (&item != value.items().data()) out.push_back(',');
        append_json_value(out, field, item, non_finite);
      }
      return out.push_back(']');
    case Kind::kDict:
      out.push_back('{');
      for (const chat::DictEntry& entry : value.entries()) {
        if (&entry != value.entries().data()) out.push_back(',');
        append_json_string(out, entry.key.text());
        out.push_back(':');
        append_json_value(out, field, entry.value, non_finite);
      }
      return out.push_back('}');
    default: return append(out, "null");
  }
}

}  // namespace tokserve::core
