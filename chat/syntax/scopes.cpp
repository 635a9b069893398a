// Jinja settles its scopes before it runs. The template, and each body but that of an `if`, is a
// scope. A variable that is set anywhere in a scope is the scope's own throughout. It starts as the
// variable of that name in a scope around it, if any of those mentions one. Otherwise it starts
// undefined, or as the caller's if the scope first reads it or first sets it within an `if`.
#include <map>

#include "chat/syntax/tree.hpp"

namespace tokserve::chat {
namespace {

// A variable, counted from the outside: depth 0 holds the caller's, and each macro is one deeper.
struct Binding {
  std::uint32_t depth;
  std::uint32_t slot;
};

struct VariableScope {
  const VariableScope* outer;
  StatementBlock& block;
  std::uint32_t depth;
  std::uint32_t& slots;  // Of the macro, or the template, that it is in.
  std::map<std::string_view, Binding> names = {};

  [[nodiscard]] std::optional<Binding> find(std::string_view name) const {
    if (const auto found = names.find(name); found != names.end()) return found->second;
    return outer != nullptr ? outer->find(name) : std::nullopt;
  }
  [[nodiscard]] VariablePlace place_of(Binding binding) const {
    return {depth - binding.depth, binding.slot};
  }
  [[nodiscard]] VariableScope inner(StatementBlock& body) const {
    return {this, body, depth, slots};
  }
  std::uint32_t declare(std::string_view name) {
    names[name] = {depth, slots};
    return slots++;
  }
};

// Whether the first mention of the name within the block reads it.
bool reads_before_setting(const StatementBlock& block, std::string_view name) {
  std::optional<bool> reads;
  const auto look = [&](const std::vector<Expression>& all, bool is_read) {
    for (const Expression& root : all) {
      for_each_expression(root, [&](const Expression& node) {
        if (!reads && node.form == Expression::Form::kVariable && node.name.text == name) {
          reads = is_read;
        }
      });
    }
  };
  for_each_statement(block, [&](const Statement& statement) {
    look(statement.targets, false);
    look(statement.values, true);
    look(statement.parameters, false);
  });
  return reads.value_or(false);
}

class VariableResolver {
 public:
  explicit VariableResolver(SyntaxTree& tree) noexcept : tree_(tree) {}

  void run() {
    VariableScope scope{nullptr, tree_.body, 1, tree_.slots};
    resolve_scope(scope);
  }

 private:
  using Form = Statement::Form;

  Binding input(std::string_view name, std::uint32_t line) {
    if (name == "self") fail_at(line, {"the variable 'self' is not supported"});
    const auto [found, is_new] = inputs_.try_emplace(name, tree_.inputs.size());
    if (is_new) {
      const Builtin* function = find_builtin(global_functions(), name);
      tree_.inputs.push_back({name, function != nullptr ? Value::object(Kind::kFunction, function)
                                                        : Value::undefined(name)});
    }
    return {0, found->second};
  }

  // The first pass over a scope finds its variables, and does not enter the scopes within it.
  void note_reads(VariableScope& scope, const Expression& root) {
    for_each_expression(root, [&](const Expression& node) {
      if (node.form != Expression::Form::kVariable || scope.find(node.name.text)) return;
      scope.names[node.name.text] = input(node.name.text, node.line);
    });
  }

  void note_target(VariableScope& scope, const Expression& target, bool is_in_if) {
    if (target.form == Expression::Form::kAttribute) return note_reads(scope, target);
    for (const Expression& part : target.operands) note_target(scope, part, is_in_if);
    if (target.form != Expression::Form::kVariable) return;

    const std::string_view name = target.name.text;
    if (name == "loop" && loops_ > 0) fail_at(target.line, {"'loop' cannot be set within a loop"});
    std::optional<Binding> source = scope.find(name);
    if (scope.names.contains(name) && source->depth > 0) return;
    if (!source && is_in_if) source = input(name, target.line);
    scope.block.starts.push_back({scope.declare(name),
                                  source ? std::optional(scope.place_of(*source)) : std::nullopt,
                                  name});
  }

  void note_block(VariableScope& scope, const StatementBlock& block, bool is_in_if) {
    for (const Statement& statement : block.statements) {
      // A loop's condition and the filters of a `set` block belong to other scopes.
      const bool is_set_block = statement.form == Form::kSet && !statement.blocks.empty();
      std::span<const Expression> values = statement.values;
      if (statement.form == Form::kFor) values = values.first(1);
      if (is_set_block) values = {};
      for (const Expression& value : values) note_reads(scope, value);
      if (statement.form == Form::kSet || statement.form == Form::kMacro) {
        note_target(scope, statement.targets.front(), is_in_if);
      }
      if (statement.form != Form::kIf) continue;
      for (const StatementBlock& branch : statement.blocks) note_block(scope, branch, true);
    }
  }

  // The second pass. Within a condition Jinja lets an unknown filter be, until it is reached.
  static void resolve(const VariableScope& scope, Expression& node, bool is_in_if) {
    if (node.form == Expression::Form::kVariable) {
      node.place = scope.place_of(*scope.find(node.name.text));
    }
    if (node.form == Expression::Form::kBuiltin && node.builtin == nullptr && !is_in_if) {
      refuse_unknown_builtin(node);
    }
    is_in_if |= node.form == Expression::Form::kConditional;
    for (Expression& operand : node.operands) resolve(scope, operand, is_in_if);
  }

  void resolve_scope(VariableScope& scope) {
    note_block(scope, scope.block, false);
    for (Statement& statement : scope.block.statements) resolve(scope, statement, false);
  }

  void resolve(const VariableScope& scope, Statement& statement, bool is_in_if) {
    is_in_if |= statement.form == Form::kIf;
    if (statement.form == Form::kFor) return resolve_loop(scope, statement, is_in_if);
    if (statement.form != Form::kWith) {
      for (Expression& target : statement.targets) resolve(scope, target, is_in_if);
    }
    const bool captures = statement.form == Form::kSet || statement.form == Form::kFilterBlock;
    if (captures && !statement.blocks.empty()) return resolve_capture(scope, statement);

    for (Expression& value : statement.values) resolve(scope, value, is_in_if);
    if (statement.form == Form::kIf) {
      for (StatementBlock& branch : statement.blocks) {
        for (Statement& inner : branch.statements) resolve(scope, inner, true);
      }
    } else if (statement.form == Form::kWith) {
      VariableScope inner = scope.inner(statement.blocks.front());
      for (Expression& target : statement.targets) declare(inner, target);
      resolve_scope(inner);
    } else if (!statement.blocks.empty()) {
      resolve_macro(scope, statement);
    }
  }

  static void declare(VariableScope& scope, Expression& target) {
    if (target.form == Expression::Form::kVariable)
      target.place = {0, scope.declare(target.name.text)};
    for (Expression& part : target.operands) declare(scope, part);
  }

  void resolve_capture(const VariableScope& scope, Statement& statement) {
    VariableScope inner = scope.inner(statement.blocks.front());
    resolve_scope(inner);
    note_reads(inner, statement.values.front());
    resolve(inner, statement.values.front(), false);
  }

  void resolve_loop(const VariableScope& scope, Statement& loop, bool is_in_if) {
    resolve(scope, loop.values.front(), is_in_if);
    const auto inner = [&](StatementBlock& block) {
      return loop.is_recursive ? VariableScope{&scope, block, scope.depth + 1, loop.slots}
                               : scope.inner(block);
    };
    ++loops_;
    VariableScope body = inner(loop.blocks[0]);
    declare(body, loop.targets[0]);
    if (body.names.contains("loop")) fail_at(loop.line, {"'loop' cannot be set within a loop"});
    loop.loop_slot = body.declare("loop");
    resolve_scope(body);
    VariableScope otherwise = inner(loop.blocks[1]);
    resolve_scope(otherwise);
    --loops_;
    if (loop.values.size() == 1) return;
    VariableScope condition = inner(loop.blocks[2]);
    declare(condition, loop.targets[1]);
    note_reads(condition, loop.values[1]);
    resolve(condition, loop.values[1], false);
  }

  void resolve_macro(const VariableScope& scope, Statement& macro) {
    VariableScope inner{&scope, macro.blocks.front(), scope.depth + 1, macro.slots};
    for (const Expression& parameter : macro.parameters) inner.declare(parameter.name.text);
    if (inner.names.contains("caller"))
      fail_at(macro.line, {"a parameter 'caller' is not supported"});
    const auto declare_if_read = [&](std::string_view name) -> std::optional<std::uint32_t> {
      if (inner.names.contains(name) || !reads_before_setting(inner.block, name)) return {};
      return inner.declare(name);
    };
    macro.caller_slot = declare_if_read("caller");
    macro.varargs_slot = declare_if_read("varargs");
    macro.kwargs_slot = declare_if_read("kwargs");
    for (const Expression& parameter : macro.parameters) note_reads(inner, parameter);
    resolve_scope(inner);
    for (Expression& parameter : macro.parameters) resolve(inner, parameter, false);
  }

  SyntaxTree& tree_;
  std::map<std::string_view, std::uint32_t> inputs_;
  std::size_t loops_ = 0;  // Around the scope at hand.
};

}  // namespace

void refuse_unknown_builtin(const Expression& node) {
  fail_at(node.line, {"there is no ", node.is_test ? "test" : "filter", " '", node.name.text, "'"});
}

void resolve_variables(SyntaxTree& tree) { VariableResolver(tree).run(); }

}  // namespace tokserve::chat
