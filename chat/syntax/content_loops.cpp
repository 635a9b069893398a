// Whether a template expects a message's content as a list of parts. Other servers decide that from
// the shape of its loops, by the names of variables alone, and their clients expect the same of us.
#include <algorithm>
#include <set>

#include "chat/syntax/tree.hpp"

namespace tokserve::chat {
namespace {

using NameSet = std::set<std::string_view>;

const Expression& beneath_filters_and_slices(const Expression& node) {
  const Expression* inner = &node;
  while (inner->form == Expression::Form::kBuiltin || inner->form == Expression::Form::kSlice) {
    inner = &inner->operands.front();
  }
  return *inner;
}

bool is_variable_among(const Expression& node, const NameSet& names) {
  return node.form == Expression::Form::kVariable && names.contains(node.name.text);
}

// Adds the variables that statements of this form take from any of the sources.
void add_targets(const SyntaxTree& tree, Statement::Form form, const NameSet& sources,
                 NameSet& targets) {
  for_each_statement(tree.body, [&](const Statement& statement) {
    if (statement.form == form && statement.targets.front().form == Expression::Form::kVariable &&
        is_variable_among(beneath_filters_and_slices(statement.values.front()), sources)) {
      targets.insert(statement.targets.front().name.text);
    }
  });
}

class ContentLoopFinder {
 public:
  explicit ContentLoopFinder(const SyntaxTree& tree) : tree_(tree) {
    NameSet lists = {"messages"};
    for (std::size_t known = 0; known < lists.size();) {
      known = lists.size();
      add_targets(tree, Statement::Form::kSet, lists, lists);
    }
    add_targets(tree, Statement::Form::kFor, lists, messages_);
  }

  // `contents` are the variables that hold a message's content within the block.
  [[nodiscard]] bool has_loop(const StatementBlock& block, const NameSet& contents) const {
    return std::ranges::any_of(block.statements, [&](const Statement& statement) {
      if (statement.form == Statement::Form::kMacro) {
        return has_loop(statement.blocks.front(), parameters_given_content(statement));
      }
      if (statement.form == Statement::Form::kFor) {
        const Expression& items = statement.values.front();
        if (is_content(items) || is_variable_among(items, contents)) return true;
      }
      return std::ranges::any_of(
          statement.blocks, [&](const StatementBlock& inner) { return has_loop(inner, contents); });
    });
  }

 private:
  [[nodiscard]] bool is_content(const Expression& wrapped) const {
    const Expression& node = beneath_filters_and_slices(wrapped);
    return (node.form == Expression::Form::kAttribute ||
            node.form == Expression::Form::kNamedItem) &&
           node.name.text == "content" && is_variable_among(node.operands.front(), messages_);
  }

  [[nodiscard]] NameSet parameters_given_content(const Statement& macro) const {
    NameSet names;
    const auto look_at = [&](const Expression& call) {
      if (call.form != Expression::Form::kCall ||
          !is_variable_among(call.operands[0], {macro.text})) {
        return;
      }
      for (std::size_t i = 1; i < call.operands.size(); ++i) {
        const Expression& argument = call.operands[i];
        if (argument.form == Expression::Form::kKeyword && is_content(argument.operands.front())) {
          names.insert(argument.name.text);
        } else if (i <= macro.parameters.size() && is_content(argument)) {
          names.insert(macro.parameters[i - 1].name.text);
        }
      }
    };
    for_each_statement(tree_.body, [&](const Statement& statement) {
      for (const Expression& value : statement.values) for_each_expression(value, look_at);
    });
    return names;
  }

  const SyntaxTree& tree_;
  NameSet messages_;  // The variables that hold one message.
};

}  // namespace

bool has_loop_over_content(const SyntaxTree& tree) {
  return ContentLoopFinder(tree).has_loop(tree.body, {"content"});
}

}  // namespace tokserve::chat
