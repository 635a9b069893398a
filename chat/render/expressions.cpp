#include "chat/python/printing.hpp"
#include "chat/render/interpreter.hpp"

namespace tokserve::chat {

Value Interpreter::evaluate_operation(const Expression& node, Activation& frame) {
  using Form = Expression::Form;
  switch (node.form) {
    case Form::kCaptured: return captured_;
    case Form::kList:
    case Form::kTuple:
    case Form::kDict: return evaluate_display(node, frame);
    case Form::kAttribute: return get_attribute(runtime_, operand(node, 0, frame), node.name);
    case Form::kNamedItem: return get_named_item(runtime_, operand(node, 0, frame), node.name);
    case Form::kItem:
    case Form::kSlice: return evaluate_subscript(node, frame);
    case Form::kCall: return evaluate_call(node, frame);
    case Form::kBuiltin: return evaluate_builtin(node, frame);
    case Form::kNot: return Value::boolean(!is_true(operand(node, 0, frame)));
    case Form::kMinus: return negated(operand(node, 0, frame));
    case Form::kPlus: return negated(negated(operand(node, 0, frame)));
    case Form::kConditional: return operand(node, is_true(operand(node, 1, frame)) ? 0 : 2, frame);
    case Form::kArithmetic: return evaluate_arithmetic(node, frame);
    case Form::kConcatenation: return evaluate_concatenation(node, frame);
    case Form::kComparison: return evaluate_comparison(node, frame);
    case Form::kAnd:
    case Form::kOr: return evaluate_logic(node, frame);
    default: return operand(node, 0, frame);  // The value of an argument.
  }
}

Value Interpreter::evaluate_display(const Expression& node, Activation& frame) {
  if (node.form == Expression::Form::kDict) {
    ArenaVector<DictEntry> entries;
    for (std::size_t i = 0; i < node.operands.size(); i += 2) {
      const Value key = operand(node, i, frame);
      set_entry(runtime_, entries, key, operand(node, i + 1, frame));
    }
    return Value::dict(entries.all());
  }
  const std::span<Value> items = runtime_.arena().allocate<Value>(node.operands.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = operand(node, i, frame);
  return Value::list(items, node.form == Expression::Form::kList ? Kind::kList : Kind::kTuple);
}

Value Interpreter::evaluate_subscript(const Expression& node, Activation& frame) {
  const Value object = operand(node, 0, frame);
  const Value first = operand(node, 1, frame);
  if (node.form == Expression::Form::kItem) return get_item(runtime_, object, first);
  const Value stop = operand(node, 2, frame);
  return get_slice(runtime_, object, first, stop, operand(node, 3, frame));
}

Value Interpreter::evaluate_arithmetic(const Expression& node, Activation& frame) {
  Value result = operand(node, 0, frame);
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    result = calculate(runtime_, node.operands[i].joint, result, operand(node, i, frame));
  }
  return result;
}

Value Interpreter::evaluate_concatenation(const Expression& node, Activation& frame) {
  Value result = Value::string("");
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    result = runtime_.concatenate(result, to_str(runtime_, operand(node, i, frame)));
  }
  return result;
}

Value Interpreter::evaluate_comparison(const Expression& node, Activation& frame) {
  Value left = operand(node, 0, frame);
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const Value right = operand(node, i, frame);
    if (!compare(runtime_, node.operands[i].joint, left, right)) return Value::boolean(false);
    left = right;
  }
  return Value::boolean(true);
}

Value Interpreter::evaluate_logic(const Expression& node, Activation& frame) {
  const bool decisive = node.form == Expression::Form::kOr;
  Value result;
  for (const Expression& next : node.operands) {
    result = evaluate(next, frame);
    if (is_true(result) == decisive) break;
  }
  return result;
}

}  // namespace tokserve::chat
