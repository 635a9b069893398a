#include "chat/syntax/expression_parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tokserve::chat {
namespace {

bool has_variable(const Expression& node) {
  return node.form == Expression::Form::kVariable ||
         std::ranges::any_of(node.operands, has_variable);
}

// Jinja works a constant base out, and then loses its brackets: `(-1) ** n` is -1 for every n.
void check_power(const Expression& power) {
  const Expression& base = power.operands.front();
  if (base.form != Expression::Form::kConstant && !has_variable(base) && has_variable(power)) {
    fail_at(power.line, {"a variable power of a signed or computed constant is not supported"});
  }
}

void check_assignable(const Expression& target, bool may_be_attribute) {
  using Form = Expression::Form;
  if (target.form == Form::kTuple) {
    for (const Expression& part : target.operands) check_assignable(part, may_be_attribute);
  } else if (target.form != Form::kVariable &&
             !(may_be_attribute && target.form == Form::kAttribute &&
               target.operands.front().form == Form::kVariable)) {
    fail_at(target.line, {"this cannot be assigned to"});
  }
}

}  // namespace

void ExpressionParser::add_operand(Expression& parent, Expression operand) {
  constexpr std::uint32_t kMaxHeight = 200;
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > kMaxHeight) fail_at(parent.line, {"an expression nests too deeply"});
  parent.operands.push_back(std::move(operand));
}

Expression ExpressionParser::start(Form form) const {
  return {.form = form, .line = stream_.line()};
}

Expression ExpressionParser::around(Form form, Expression operand) const {
  Expression node = start(form);
  add_operand(node, std::move(operand));
  return node;
}

Expression ExpressionParser::constant(Value value) const {
  return {.line = stream_.line(), .constant = value};
}

// A list or tuple of constants is built once.
Expression ExpressionParser::folded(Expression list) {
  const auto is_constant = [](const Expression& item) { return item.form == Form::kConstant; };
  if (!std::ranges::all_of(list.operands, is_constant)) return list;
  const std::span<Value> items = arena_.allocate<Value>(list.operands.size());
  std::ranges::transform(list.operands, items.begin(), &Expression::constant);
  return constant(Value::list(items, list.form == Form::kList ? Kind::kList : Kind::kTuple));
}

Expression ExpressionParser::expressions() { return tuple_of(&ExpressionParser::expression); }
Expression ExpressionParser::loop_items() { return tuple_of(&ExpressionParser::disjunction); }

Expression ExpressionParser::tuple_of(Parse item) {
  Expression first = (this->*item)();
  if (!stream_.is_at(",")) return first;
  Expression tuple = around(Form::kTuple, std::move(first));
  while (stream_.take_if(",") && !stream_.is_at(")") && !stream_.is_at(Lexeme::Type::kBlockEnd) &&
         !stream_.is_at(Lexeme::Type::kOutputEnd)) {
    add_operand(tuple, (this->*item)());
  }
  return folded(std::move(tuple));
}

Expression ExpressionParser::target(bool may_be_attribute) {
  Expression node = tuple_of(&ExpressionParser::assignable);
  check_assignable(node, may_be_attribute);
  return node;
}

Expression ExpressionParser::assignable() {
  if (stream_.is_at("(")) {
    Expression node = primary();
    check_assignable(node, /*may_be_attribute=*/false);
    return node;
  }
  Expression node = variable();
  return stream_.take_if(".") ? attribute(std::move(node)) : node;
}

Expression ExpressionParser::variable() {
  if (!stream_.is_at(Lexeme::Type::kName)) stream_.refuse("a name");
  Expression node = primary();
  check_assignable(node, /*may_be_attribute=*/false);
  return node;
}

Expression ExpressionParser::expression() {
  const LexemeStream::Nesting nesting(stream_);
  Expression node = disjunction();
  while (stream_.take_if("if")) {
    node = around(Form::kConditional, std::move(node));
    add_operand(node, disjunction());
    add_operand(node, stream_.take_if("else") ? expression() : constant({}));
  }
  return node;
}

Expression ExpressionParser::chain(Level level) {
  constexpr std::array kForms = {Form::kOr,         Form::kAnd,           Form::kComparison,
                                 Form::kArithmetic, Form::kConcatenation, Form::kArithmetic,
                                 Form::kArithmetic};
  Expression first = operand_at(level);
  std::optional<Operator> joint = take_operator(level);
  if (!joint) return first;
  Expression node = around(kForms[static_cast<std::size_t>(level)], std::move(first));
  for (; joint; joint = take_operator(level)) {
    add_operand(node, operand_at(level));
    node.operands.back().joint = *joint;
  }
  if (level == Level::kPower) check_power(node);
  return node;
}

Expression ExpressionParser::operand_at(Level level) {
  if (level == Level::kAnd) return negation();
  if (level == Level::kPower) return filtered();
  return chain(static_cast<Level>(static_cast<int>(level) + 1));
}

std::optional<Operator> ExpressionParser::take_operator(Level level) {
  struct Spelled {
    Level level;
    std::string_view word;
    Operator joint = Operator::kAdd;  // Where the level has only one, it is not used.
  };
  static constexpr auto kOperators = std::to_array<Spelled>({
      {Level::kOr, "or"},
      {Level::kAnd, "and"},
      {Level::kComparison, "==", Operator::kEqual},
      {Level::kComparison, "!=", Operator::kNotEqual},
      {Level::kComparison, "<", Operator::kLess},
      {Level::kComparison, "<=", Operator::kLessOrEqual},
      {Level::kComparison, ">", Operator::kGreater},
      {Level::kComparison, ">=", Operator::kGreaterOrEqual},
      {Level::kComparison, "in", Operator::kIn},
      {Level::kSum, "+", Operator::kAdd},
      {Level::kSum, "-", Operator::kSubtract},
      {Level::kTilde, "~"},
      {Level::kProduct, "*", Operator::kMultiply},
      {Level::kProduct, "/", Operator::kDivide},
      {Level::kProduct, "//", Operator::kFloorDivide},
      {Level::kProduct, "%", Operator::kModulo},
      {Level::kPower, "**", Operator::kPower},
  });
  if (level == Level::kComparison && stream_.is_at("in", 1) && stream_.take_if("not")) {
    stream_.take();
    return Operator::kNotIn;
  }
  for (const Spelled& candidate : kOperators) {
    if (candidate.level == level && stream_.take_if(candidate.word)) return candidate.joint;
  }
  return std::nullopt;
}

Expression ExpressionParser::negation() {
  if (!stream_.take_if("not")) return chain(Level::kComparison);
  const LexemeStream::Nesting nesting(stream_);
  return around(Form::kNot, negation());
}

Expression ExpressionParser::filtered() {
  Expression node = signed_operand();
  while (true) {
    if (stream_.take_if("|")) {
      node = filter(std::move(node));
    } else if (stream_.take_if("is")) {
      node = test(std::move(node));
    } else if (stream_.is_at("(")) {
      node = around(Form::kCall, std::move(node));
      read_arguments(node);
    } else {
      return node;
    }
  }
}

Expression ExpressionParser::signed_operand() {
  const bool is_minus = stream_.take_if("-");
  if (!is_minus && !stream_.take_if("+")) return postfixes(primary());
  const LexemeStream::Nesting nesting(stream_);
  return around(is_minus ? Form::kMinus : Form::kPlus, signed_operand());
}

}  // namespace tokserve::chat
