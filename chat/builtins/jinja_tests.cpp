#include "chat/builtins/builtin.hpp"
#include "chat/python/characters.hpp"
#include "chat/python/printing.hpp"

namespace tokserve::chat {
namespace {

template <Kind... Kinds>
Value kind_test(const Invocation& call) {
  return Value::boolean(((call.self.kind() == Kinds) || ...));
}

template <bool Wanted>
Value boolean_test(const Invocation& call) {
  return Value::boolean(call.self.kind() == Kind::kBoolean && call.self.as_boolean() == Wanted);
}

template <Operator Comparison>
Value comparison_test(const Invocation& call) {
  return Value::boolean(compare(call.runtime, Comparison, call.self, call.required(0)));
}

template <LetterCase Wanted>
Value case_test(const Invocation& call) {
  const std::string_view text = to_str(call.runtime, call.self).text();
  call.runtime.spend(text.size());
  return Value::boolean(is_all_in_case(text, Wanted));
}

Value leaves_remainder(const Invocation& call, Value divisor, std::int64_t remainder) {
  const Value left = calculate(call.runtime, Operator::kModulo, call.self, divisor);
  return Value::boolean(equals(call.runtime, left, Value::integer(remainder)));
}

Value odd_test(const Invocation& call) { return leaves_remainder(call, Value::integer(2), 1); }
Value even_test(const Invocation& call) { return leaves_remainder(call, Value::integer(2), 0); }
Value divisibleby_test(const Invocation& call) {
  return leaves_remainder(call, call.required(0), 0);
}
Value defined_test(const Invocation& call) { return Value::boolean(!call.self.is_undefined()); }
Value number_test(const Invocation& call) { return Value::boolean(is_number(call.self)); }
Value iterable_test(const Invocation& call) { return Value::boolean(is_iterable(call.self)); }
Value escaped_test(const Invocation& call) { return Value::boolean(call.self.is_markup()); }

Value filter_test(const Invocation& call) {
  expect_hashable(call.runtime, call.self);
  return Value::boolean(call.self.is_string() && find_filter(call.self.text()) != nullptr);
}

Value test_test(const Invocation& call) {
  expect_hashable(call.runtime, call.self);
  return Value::boolean(call.self.is_string() &&
                        find_builtin(jinja_tests(), call.self.text()) != nullptr);
}

// Whether two equal strings or numbers are one object is up to Python's implementation.
Value sameas_test(const Invocation& call) {
  const Value one = call.self;
  const Value other = call.required(0);
  if (one.kind() != other.kind() || !equals(call.runtime, one, other)) return Value::boolean(false);
  if (one.is_dict() && !one.entries().empty()) {
    return Value::boolean(one.entries().data() == other.entries().data());
  }
  const bool is_small = one.is_integral() && one.as_integer() >= -5 && one.as_integer() <= 256;
  if (!is_small && !one.is_none() && one.kind() < Kind::kGenerator) {
    unsupported("'sameas' on two equal values of type ", type_name(one));
  }
  return Value::boolean(true);
}

template <Operator Comparison>
constexpr Builtin comparison(std::string_view name) {
  return {name, comparison_test<Comparison>, {"other"}, Builtin::Style::kPositional};
}

constexpr auto kJinjaTests = std::to_array<Builtin>({
    {"boolean", kind_test<Kind::kBoolean>},
    {"callable", kind_test<Kind::kUndefined, Kind::kLoop, Kind::kJoiner, Kind::kMacro,
                           Kind::kFunction, Kind::kMethod>},
    {"defined", defined_test},
    {"divisibleby", divisibleby_test, {"num"}},
    {"escaped", escaped_test},
    {"even", even_test},
    {"false", boolean_test<false>},
    {"filter", filter_test},
    {"float", kind_test<Kind::kFloat>},
    {"in", comparison_test<Operator::kIn>, {"seq"}},
    {"integer", kind_test<Kind::kInteger, Kind::kBigInteger>},
    {"iterable", iterable_test},
    {"lower", case_test<LetterCase::kLower>},
    {"mapping", kind_test<Kind::kDict>},
    {"none", kind_test<Kind::kNone>},
    {"number", number_test},
    {"odd", odd_test},
    {"sameas", sameas_test, {"other"}},
    {"sequence", kind_test<Kind::kUndefined, Kind::kString, Kind::kList, Kind::kDict, Kind::kTuple,
                           Kind::kRange>},
    {"string", kind_test<Kind::kString>},
    {"test", test_test},
    {"true", boolean_test<true>},
    {"undefined", kind_test<Kind::kUndefined>},
    {"upper", case_test<LetterCase::kUpper>},
    comparison<Operator::kEqual>("=="),
    comparison<Operator::kEqual>("eq"),
    comparison<Operator::kEqual>("equalto"),
    comparison<Operator::kNotEqual>("!="),
    comparison<Operator::kNotEqual>("ne"),
    comparison<Operator::kLess>("<"),
    comparison<Operator::kLess>("lt"),
    comparison<Operator::kLess>("lessthan"),
    comparison<Operator::kLessOrEqual>("<="),
    comparison<Operator::kLessOrEqual>("le"),
    comparison<Operator::kGreater>(">"),
    comparison<Operator::kGreater>("gt"),
    comparison<Operator::kGreater>("greaterthan"),
    comparison<Operator::kGreaterOrEqual>(">="),
    comparison<Operator::kGreaterOrEqual>("ge"),
});

}  // namespace

std::span<const Builtin> jinja_tests() noexcept { return kJinjaTests; }

}  // namespace tokserve::chat
