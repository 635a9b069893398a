#include <cmath>

#include "chat/builtins/access.hpp"
#include "chat/python/numbers.hpp"
#include "chat/python/write_json.hpp"

namespace tokserve::chat {
namespace {

Value default_filter(const Invocation& call) {
  const bool is_replaced = call.self.is_undefined() || (call.flag(1) && !is_true(call.self));
  return is_replaced ? call.value_or(0, Value::string("")) : call.self;
}

Value attr_filter(const Invocation& call) {
  return get_only_attribute(call.runtime, call.self, AttributeName(call.string(0)));
}

Value abs_filter(const Invocation& call) {
  const Value number = call.self;
  if (!number.is_integral()) return Value::real(std::fabs(to_real(number)));
  return number.as_integer() < 0 ? negated(number) : Value::integer(number.as_integer());
}

Value int_filter(const Invocation& call) {
  const Value value = call.self;
  const Value fallback = call.value_or(0, Value::integer(0));
  expect_defined(value);
  if (value.is_integral()) return Value::integer(value.as_integer());
  if (value.kind() == Kind::kBigInteger) return value;
  if (value.kind() == Kind::kFloat) {
    return std::isnan(value.as_real()) ? fallback : truncated_to_integer(value.as_real());
  }
  if (!value.is_string()) return fallback;
  call.runtime.spend(value.text().size());
  if (const auto whole = parse_integer(value.text(), call.integer_or(1, 10))) {
    return Value::integer(*whole);
  }
  const std::optional<double> real = parse_real(value.text());
  return real && std::isfinite(*real) ? truncated_to_integer(*real) : fallback;
}

Value float_filter(const Invocation& call) {
  const Value value = call.self;
  expect_defined(value);
  if (is_number(value)) return Value::real(to_real(value));
  if (value.is_string()) {
    call.runtime.spend(value.text().size());
    if (const auto real = parse_real(value.text())) return Value::real(*real);
  }
  return call.value_or(0, Value::real(0));
}

Value round_to_nearest(const Invocation& call) {
  constexpr std::size_t kStepsOfRounding = 64;
  const bool gives_integer = call.value_or(0, Value()).is_none();
  const std::int64_t digits = gives_integer ? 0 : call.integer_or(0, 0);
  if (digits < 0) unsupported("rounding to a negative precision");
  if (call.self.is_integral()) return Value::integer(call.self.as_integer());
  call.runtime.spend(kStepsOfRounding);
  const double rounded =
      parse_real(print_real(to_real(call.self), std::chars_format::fixed, digits)).value_or(0);
  return gives_integer ? truncated_to_integer(rounded) : Value::real(rounded);
}

Value round_filter(const Invocation& call) {
  const std::string_view method = call.given(1) != nullptr ? call.string(1) : "common";
  if (method == "common") return round_to_nearest(call);
  if (method != "ceil" && method != "floor") fail("method must be common, ceil or floor");
  Runtime& runtime = call.runtime;
  const Value scale =
      calculate(runtime, Operator::kPower, Value::integer(10), call.value_or(0, Value::integer(0)));
  Value scaled = calculate(runtime, Operator::kMultiply, call.self, scale);
  if (!scaled.is_integral()) {
    const double real = to_real(scaled);
    scaled = truncated_to_integer(method == "ceil" ? std::ceil(real) : std::floor(real));
  }
  return calculate(runtime, Operator::kDivide, scaled, scale);
}

// This is transformers' own, which unlike Jinja's leaves HTML and the order of keys alone.
Value tojson_filter(const Invocation& call) {
  Runtime& runtime = call.runtime;
  JsonStyle style;
  style.ensure_ascii = call.flag(0);
  style.sort_keys = call.flag(3);
  // Python does not look at the indent of a lone string.
  if (Value indent = call.value_or(1); !indent.is_none() && !call.self.is_string()) {
    if (!indent.is_string()) {
      indent = calculate(runtime, Operator::kMultiply, Value::string(" "), indent);
    }
    if (indent.is_markup()) unsupported("indenting with markup");
    style.indent = indent.text();
    style.item_separator = ",";
  }
  if (const Value separators = call.value_or(2); !separators.is_none()) {
    const std::span<const Value> pair = all_items(runtime, separators);
    if (pair.size() != 2) fail("separators must be two strings");
    style.item_separator = expect_string(pair[0], "a separator");
    style.key_separator = expect_string(pair[1], "a separator");
  }
  const std::size_t mark = runtime.mark();
  write_json(runtime, call.self, style);
  return runtime.take(mark);
}

constexpr auto kValueFilters = std::to_array<Builtin>({
    {"abs", abs_filter},
    {"attr", attr_filter, {"name"}},
    {"d", default_filter, {"default_value", "boolean"}},
    {"default", default_filter, {"default_value", "boolean"}},
    {"float", float_filter, {"default"}},
    {"int", int_filter, {"default", "base"}},
    {"round", round_filter, {"precision", "method"}},
    {"tojson", tojson_filter, {"ensure_ascii", "indent", "separators", "sort_keys"}},
});

}  // namespace

std::span<const Builtin> value_filters() noexcept { return kValueFilters; }

}  // namespace tokserve::chat
