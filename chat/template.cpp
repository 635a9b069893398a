#include "chat/template.hpp"

#include <utility>

#include "base/utf8.hpp"
#include "chat/render/interpreter.hpp"
#include "chat/syntax/tree.hpp"
#include "tokenizers/formats/file_text.hpp"

namespace tokserve::chat {

Template::Template(std::string source) : source_(std::move(source)) {
  constexpr std::size_t kLongestSource = std::size_t{1} << 20U;
  try {
    // A Git LFS pointer would pass for a template, whose every prompt is the pointer.
    std::string_view fault = tokenizers::fault_at_start(source_);
    if (!utf8::is_valid(source_)) {
      source_ = utf8::repair(source_);
      if (fault.empty()) fault = "it is not valid UTF-8";
    }
    if (!fault.empty()) fail(fault);
    if (source_.size() > kLongestSource) fail("it is longer than 1 MiB");
    auto tree = std::make_shared<SyntaxTree>();
    parse_template(source_, *tree);
    resolve_variables(*tree);
    loops_over_content_ = has_loop_over_content(*tree);
    for_each_statement(tree->body, [this](const Statement& statement) {
      has_generation_tags_ = has_generation_tags_ || statement.is_generation_block();
    });
    tree_ = std::move(tree);
  } catch (const TemplateError& error) {
    problem_ = error.located();
  }
}

std::vector<std::string_view> Template::literals() const {
  std::vector<std::string_view> literals;
  if (!tree_) return literals;
  const auto add_constant = [&](const Expression& node) {
    if (node.constant.is_string()) literals.push_back(node.constant.text());
  };
  for_each_statement(tree_->body, [&](const Statement& statement) {
    if (statement.form == Statement::Form::kText) literals.push_back(statement.text);
    for (const Expression& value : statement.values) for_each_expression(value, add_constant);
    for (const Expression& value : statement.parameters) for_each_expression(value, add_constant);
  });
  return literals;
}

Prompt Template::render(Value variables, Runtime& runtime) const {
  if (!tree_) fail(problem_);
  tree_->arena.for_each_block(
      [&](std::string_view block) { runtime.authorship().add_template_block(block); });
  const std::size_t mark = runtime.mark();
  Interpreter(runtime).render(*tree_, variables);
  return runtime.written_since(mark);
}

}  // namespace tokserve::chat
