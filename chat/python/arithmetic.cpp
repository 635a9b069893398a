#include <algorithm>
#include <array>
#include <cmath>

#include "chat/python/formatting.hpp"
#include "chat/python/operators.hpp"
#include "chat/python/printing.hpp"

namespace tokserve::chat {
namespace {

[[noreturn]] void refuse_overflow() { unsupported("arithmetic on integers past 64 bits"); }

std::int64_t checked_product(std::int64_t left, std::int64_t right) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) refuse_overflow();
  return product;
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_product(result, base);
    if (exponent > 1) base = checked_product(base, base);
  }
  return result;
}

double real_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(base) && std::isfinite(exponent) && !std::isfinite(result)) {
    fail("the power is not a finite real number");
  }
  return result;
}

// The remainder takes the sign of the divisor.
double divide_reals(Operator op, double left, double right) {
  if (right == 0) fail("division by zero");
  if (op == Operator::kDivide) return left / right;
  double remainder = std::fmod(left, right);
  double quotient = (left - remainder) / right;
  if (remainder != 0 && (remainder < 0) != (right < 0)) {
    remainder += right;
    quotient -= 1;
  }
  if (op == Operator::kModulo) return remainder == 0 ? std::copysign(0.0, right) : remainder;
  if (quotient == 0) return std::copysign(0.0, left / right);
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

double calculate_reals(Operator op, double left, double right) {
  switch (op) {
    case Operator::kAdd: return left + right;
    case Operator::kSubtract: return left - right;
    case Operator::kMultiply: return left * right;
    case Operator::kPower: return real_power(left, right);
    default: return divide_reals(op, left, right);
  }
}

Value divide_integers(Operator op, std::int64_t left, std::int64_t right) {
  if (right == 0) fail("division by zero");
  if (op == Operator::kDivide) {
    constexpr std::int64_t kExact = std::int64_t{1} << 53U;
    if (std::min(left, right) < -kExact || std::max(left, right) > kExact) {
      unsupported("'/' on integers past 53 bits");
    }
    return Value::real(static_cast<double>(left) / static_cast<double>(right));
  }
  if (right == -1) return Value::integer(op == Operator::kModulo ? 0 : checked_product(left, -1));
  const std::int64_t remainder = left % right;
  const bool borrows = remainder != 0 && (remainder < 0) != (right < 0);
  if (op == Operator::kModulo) return Value::integer(borrows ? remainder + right : remainder);
  return Value::integer(left / right - (borrows ? 1 : 0));
}

Value calculate_integers(Operator op, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  switch (op) {
    case Operator::kAdd:
      if (__builtin_add_overflow(left, right, &result)) refuse_overflow();
      return Value::integer(result);
    case Operator::kSubtract:
      if (__builtin_sub_overflow(left, right, &result)) refuse_overflow();
      return Value::integer(result);
    case Operator::kMultiply: return Value::integer(checked_product(left, right));
    case Operator::kPower:
      if (right >= 0) return Value::integer(integer_power(left, right));
      return Value::real(real_power(static_cast<double>(left), static_cast<double>(right)));
    default: return divide_integers(op, left, right);
  }
}

bool can_repeat(Value value) { return value.is_string() || is_list_or_tuple(value); }

Value repeated(Runtime& runtime, Value sequence, std::int64_t times) {
  const auto count = static_cast<std::size_t>(std::max<std::int64_t>(times, 0));
  if (sequence.is_string()) {
    const std::size_t mark = runtime.mark();
    runtime.write_repeated(sequence.text(), count);
    return runtime.take(mark).with_markup(sequence.is_markup());
  }
  if (sequence.items().empty()) return sequence;
  runtime.spend(count);  // It also keeps the product in range.
  runtime.spend(count * sequence.items().size());
  const std::span<Value> items = runtime.arena().allocate<Value>(count * sequence.items().size());
  for (auto out = items.begin(); out != items.end();) {
    out = std::ranges::copy(sequence.items(), out).out;
  }
  return Value::list(items, sequence.kind());
}

}  // namespace

double to_real(Value number) {
  if (number.kind() == Kind::kFloat) return number.as_real();
  if (!number.is_integral()) refuse_type(number, "an operand", "a number");
  return static_cast<double>(number.as_integer());
}

Value negated(Value number) {
  if (number.is_integral()) return Value::integer(checked_product(number.as_integer(), -1));
  return Value::real(-to_real(number));
}

Value calculate(Runtime& runtime, Operator op, Value left, Value right) {
  if (left.is_integral() && right.is_integral()) {
    return calculate_integers(op, left.as_integer(), right.as_integer());
  }
  if (is_number(left) && is_number(right)) {
    return Value::real(calculate_reals(op, to_real(left), to_real(right)));
  }
  if (op == Operator::kAdd && can_repeat(left) && left.kind() == right.kind()) {
    if (!left.is_markup() && !right.is_markup()) return runtime.concatenate(left, right);
    return runtime.concatenate(escaped(runtime, left), escaped(runtime, right)).with_markup(true);
  }
  if (op == Operator::kMultiply) {
    if (can_repeat(left) && right.is_integral()) return repeated(runtime, left, right.as_integer());
    if (can_repeat(right) && left.is_integral()) return repeated(runtime, right, left.as_integer());
  }
  if (op == Operator::kModulo && left.is_string()) return format_percent(runtime, left, right);

  expect_defined(left);
  expect_defined(right);
  if (is_dict_view(left) || is_dict_view(right)) unsupported("arithmetic on the views of dicts");
  constexpr auto kSpellings =
      std::to_array<std::string_view>({"+", "-", "*", "/", "//", "%", "**"});
  fail("'", kSpellings[static_cast<std::size_t>(op)], "' cannot be applied to '", type_name(left),
       "' and '", type_name(right), "'");
}

}  // namespace tokserve::chat
