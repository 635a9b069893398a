#pragma once

#include <cstdint>
#include <span>

#include "chat/syntax/tree.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// The variables of the template, or of one call of a macro. It lies in the arena.
struct Activation {
  Activation* outer;  // Where the macro was defined.
  Value* slots;

  [[nodiscard]] Value& at(VariablePlace place) const noexcept {
    const Activation* holder = this;
    for (std::uint32_t hops = place.hops; hops > 0; --hops) holder = holder->outer;
    return holder->slots[place.slot];
  }
};

// One render of a syntax tree into the runtime's text. Whatever fails throws TemplateError.
class Interpreter {
 public:
  explicit Interpreter(Runtime& runtime) noexcept : runtime_(runtime) {}

  // `variables` is a dict, in which the first of two entries with one key counts.
  void render(const SyntaxTree& tree, Value variables);

 private:
  enum class Flow : std::uint8_t { kNext, kBreak, kContinue };

  // statements.cpp
  [[nodiscard]] Activation& activate(Activation* outer, std::size_t slots);
  void enter(const StatementBlock& scope, Activation& frame);
  Flow run(const StatementBlock& block, Activation& frame);
  Flow run(const Statement& statement, Activation& frame);
  Flow run_if(const Statement& statement, Activation& frame);
  Flow run_loop(const Statement& statement, Activation& outer, Value items, std::size_t depth);
  Flow run_capture(const Statement& statement, Activation& frame);
  Flow run_with(const Statement& statement, Activation& frame);
  [[nodiscard]] Value items_that_pass(const Statement& loop, Activation& frame, Value items);
  void assign(const Expression& target, Activation& frame, Value value);
  void output(const Expression& node, Activation& frame);

  // expressions.cpp
  [[nodiscard]] Value evaluate(const Expression& node, Activation& frame) {
    runtime_.spend();
    if (node.form == Expression::Form::kConstant) return node.constant;
    if (node.form == Expression::Form::kVariable) return frame.at(node.place);
    return evaluate_operation(node, frame);
  }
  // An operand of `node`, which is then the one to blame for an error.
  [[nodiscard]] Value operand(const Expression& node, std::size_t index, Activation& frame) {
    const Value value = evaluate(node.operands[index], frame);
    line_ = node.line;
    return value;
  }
  [[nodiscard]] Value evaluate_operation(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_display(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_subscript(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_arithmetic(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_concatenation(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_comparison(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_logic(const Expression& node, Activation& frame);

  // calls.cpp
  // `room` holds the arguments if they are few. `caller` is a call block's body, or undefined.
  [[nodiscard]] CallArguments arguments_of(const Expression& node, Activation& frame,
                                           std::span<Value> room, Value caller);
  [[nodiscard]] Value evaluate_builtin(const Expression& node, Activation& frame);
  [[nodiscard]] Value evaluate_call(const Expression& node, Activation& frame, Value caller = {});
  [[nodiscard]] Value call(Value callee, const CallArguments& arguments);
  [[nodiscard]] Value call_macro(const MacroObject& macro, const CallArguments& arguments);
  [[nodiscard]] Value call_loop(const LoopState& loop, const CallArguments& arguments);

  Runtime& runtime_;
  Value captured_;
  std::uint32_t line_ = 1;
};

}  // namespace tokserve::chat
