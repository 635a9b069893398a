#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "chat/builtins/access.hpp"

namespace tokserve::chat {

// Where a variable lives. Each call of a macro has slots of its own, and so has the template.
struct VariablePlace {
  std::uint32_t hops = 0;  // How many of those lie between the use and the variable.
  std::uint32_t slot = 0;
};

struct Expression {
  enum class Form : std::uint8_t {
    kConstant,
    kVariable,
    kCaptured,     // What the body of a `set` or `filter` block wrote.
    kList,         // The items.
    kTuple,        // The items.
    kDict,         // Keys and values in turn.
    kAttribute,    // The object.
    kNamedItem,    // The object, whose subscript is a constant string.
    kItem,         // The object and the subscript.
    kSlice,        // The object, start, stop and step.
    kCall,         // What is called, and the arguments.
    kBuiltin,      // What is filtered or tested, and the arguments.
    kKeyword,      // The value of `name=value`.
    kSplat,        // The value of `*value`.
    kDoubleSplat,  // The value of `**value`.
    kNot,
    kMinus,
    kPlus,
    kConditional,  // The value, the condition, and the other value.
    // These have two or more operands, so that a long chain is not a deep tree.
    kArithmetic,
    kConcatenation,
    kComparison,
    kAnd,
    kOr,
  };

  Form form = Form::kConstant;
  Operator joint = Operator::kAdd;  // What stands before it, in its parent's chain.
  bool is_test = false;
  bool has_plain_arguments = true;  // They are all by position.
  std::uint32_t line = 0;
  std::uint32_t height = 1;
  VariablePlace place = {};
  Value constant = {};
  const Builtin* builtin = nullptr;  // Null if Jinja has none of that name.
  AttributeName name = {};           // Only its text is set, unless it names an attribute or item.
  std::vector<Expression> operands = {};
};

constexpr std::size_t kMaxParameters = 64;  // Of a macro.

struct Statement;

struct StatementBlock {
  // What a variable of the block's own starts as: another variable, or else undefined.
  struct Start {
    std::uint32_t slot;
    std::optional<VariablePlace> source;
    std::string_view name;
  };

  std::vector<Statement> statements;
  std::vector<Start> starts;
};

struct Statement {
  enum class Form : std::uint8_t {
    kText,
    kOutput,  // One value.
    kIf,      // A block for each value, and perhaps one more for `else`.
    // The values are the items and perhaps a condition. The blocks are the body, `else` and the
    // condition's scope. The targets are those of the body and of the condition.
    kFor,
    kSet,          // One target and one value, and a block if the value is captured.
    kFilterBlock,  // One value and one block.
    kWith,         // A value for each target, and one block.
    kMacro,        // One target, the parameters and one block.
    kCallBlock,    // The call (none for `generation`), the parameters and one block.
    kBreak,
    kContinue,
  };

  Form form = Form::kText;
  bool is_recursive = false;
  std::uint32_t line = 0;
  std::uint32_t height = 1;
  std::string_view text = {};
  std::vector<Expression> targets = {};  // Variables, tuples of them, or a namespace's attributes.
  std::vector<Expression> values = {};
  std::vector<Expression> parameters = {};  // Variables, each with its default as an operand.
  std::vector<StatementBlock> blocks = {};

  std::uint32_t slots = 0;  // Of a macro, a call block or a recursive loop.
  std::uint32_t loop_slot = 0;
  // Set if the macro's body reads the variable of that name.
  std::optional<std::uint32_t> caller_slot = {};
  std::optional<std::uint32_t> varargs_slot = {};
  std::optional<std::uint32_t> kwargs_slot = {};

  [[nodiscard]] bool is_generation_block() const noexcept {
    return form == Form::kCallBlock && values.empty();
  }
};

struct SyntaxTree {
  // A variable that the caller may give. They fill the outermost slots, in this order.
  struct Input {
    std::string_view name;
    Value fallback;  // One of Jinja's global functions, or undefined.
  };

  Arena arena;  // For the names and the constants.
  StatementBlock body;
  std::uint32_t slots = 0;
  std::vector<Input> inputs;
};

// Calls visit() for the expression and each one within it.
template <typename Visit>
void for_each_expression(const Expression& expression, const Visit& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) for_each_expression(operand, visit);
}

// Calls visit() for each statement within the block, however deep.
template <typename Visit>
void for_each_statement(const StatementBlock& block, const Visit& visit) {
  for (const Statement& statement : block.statements) {
    visit(statement);
    for (const StatementBlock& inner : statement.blocks) for_each_statement(inner, visit);
  }
}

// Fills in the body. `source` must be valid UTF-8. Throws TemplateError.
void parse_template(std::string_view source, SyntaxTree& tree);
// Gives each variable its place. Throws TemplateError.
void resolve_variables(SyntaxTree& tree);
[[nodiscard]] bool has_loop_over_content(const SyntaxTree& tree);
[[noreturn]] void refuse_unknown_builtin(const Expression& node);

}  // namespace tokserve::chat
