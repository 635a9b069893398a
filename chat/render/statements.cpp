#include <algorithm>
#include <string>

#include "chat/python/printing.hpp"
#include "chat/render/interpreter.hpp"

namespace tokserve::chat {

void Interpreter::render(const SyntaxTree& tree, Value variables) {
  try {
    Activation& inputs = activate(nullptr, tree.inputs.size());
    for (std::size_t slot = 0; slot < tree.inputs.size(); ++slot) {
      const auto& [name, fallback] = tree.inputs[slot];
      const DictEntry* given = find_entry(runtime_, variables.entries(), Value::string(name));
      inputs.slots[slot] = given != nullptr ? given->value : fallback;
    }
    Activation& frame = activate(&inputs, tree.slots);
    enter(tree.body, frame);
    run(tree.body, frame);
  } catch (TemplateError& error) {
    error.locate(line_);
    throw;
  }
}

Activation& Interpreter::activate(Activation* outer, std::size_t slots) {
  runtime_.spend(1 + slots / 4);
  const std::span<Value> values = runtime_.arena().allocate<Value>(slots);
  std::ranges::fill(values, Value());
  return *runtime_.arena().make<Activation>(outer, values.data());
}

void Interpreter::enter(const StatementBlock& scope, Activation& frame) {
  runtime_.spend(scope.starts.size());
  for (const auto& [slot, source, name] : scope.starts) {
    frame.slots[slot] = source ? frame.at(*source) : Value::undefined(name);
  }
}

Interpreter::Flow Interpreter::run(const StatementBlock& block, Activation& frame) {
  for (const Statement& statement : block.statements) {
    line_ = statement.line;
    if (const Flow flow = run(statement, frame); flow != Flow::kNext) return flow;
  }
  return Flow::kNext;
}

Interpreter::Flow Interpreter::run(const Statement& statement, Activation& frame) {
  using Form = Statement::Form;
  const auto macro = [&] {
    return Value::object(Kind::kMacro,
                         runtime_.arena().make<MacroObject>(&statement, &frame, statement.text));
  };
  runtime_.spend();
  switch (statement.form) {
    case Form::kText: runtime_.write(statement.text, tokenizers::Author::kTemplate); break;
    case Form::kOutput: output(statement.values.front(), frame); break;
    case Form::kIf: return run_if(statement, frame);
    case Form::kFor: return run_loop(statement, frame, evaluate(statement.values[0], frame), 0);
    case Form::kSet:
      if (!statement.blocks.empty()) return run_capture(statement, frame);
      assign(statement.targets.front(), frame, evaluate(statement.values.front(), frame));
      break;
    case Form::kFilterBlock: return run_capture(statement, frame);
    case Form::kWith: return run_with(statement, frame);
    case Form::kMacro: assign(statement.targets.front(), frame, macro()); break;
    case Form::kCallBlock:
      if (statement.is_generation_block()) {
        const std::size_t mark = runtime_.mark();
        runtime_.write(call(macro(), {}).text());
        runtime_.flag_as_generated(mark);
        break;
      }
      runtime_.write(expect_string(evaluate_call(statement.values.front(), frame, macro()),
                                   "the result of 'call'"));
      break;
    case Form::kBreak: return Flow::kBreak;
    case Form::kContinue: return Flow::kContinue;
  }
  return Flow::kNext;
}

Interpreter::Flow Interpreter::run_if(const Statement& statement, Activation& frame) {
  for (std::size_t branch = 0; branch < statement.blocks.size(); ++branch) {
    if (branch == statement.values.size() || is_true(evaluate(statement.values[branch], frame))) {
      return run(statement.blocks[branch], frame);
    }
  }
  return Flow::kNext;
}

Value Interpreter::items_that_pass(const Statement& loop, Activation& frame, Value items) {
  return make_generator(runtime_, [this, &loop, &frame, cursor = ItemCursor(items)](
                                      Runtime& runtime, Value& item) mutable {
    const Runtime::DepthGuard depth(runtime, loop.values[1].height + loop.targets[1].height);
    while (cursor.next(runtime, item)) {
      assign(loop.targets[1], frame, item);
      if (!is_true(evaluate(loop.values[1], frame))) continue;
      // Jinja hands on what it unpacked, so a list becomes a tuple.
      item = evaluate(loop.targets[1], frame);
      return true;
    }
    return false;
  });
}

Interpreter::Flow Interpreter::run_loop(const Statement& statement, Activation& outer, Value items,
                                        std::size_t depth) {
  Activation& frame = statement.is_recursive ? activate(&outer, statement.slots) : outer;
  if (statement.values.size() > 1) items = items_that_pass(statement, frame, items);
  LoopState& loop = *runtime_.arena().make<LoopState>(items, depth);
  loop.statement = &statement;
  loop.outer = &outer;

  // In Jinja `else` runs unless some round has reached the end of the body.
  bool has_finished_round = false;
  for (line_ = statement.line; loop.advance(runtime_); line_ = statement.line) {
    assign(statement.targets[0], frame, loop.current());
    frame.slots[statement.loop_slot] = Value::object(Kind::kLoop, &loop);
    enter(statement.blocks[0], frame);
    const Flow flow = run(statement.blocks[0], frame);
    if (flow == Flow::kBreak) break;
    has_finished_round |= flow == Flow::kNext;
  }
  if (has_finished_round) return Flow::kNext;
  enter(statement.blocks[1], frame);
  return run(statement.blocks[1], frame);
}

Interpreter::Flow Interpreter::run_capture(const Statement& statement, Activation& frame) {
  const std::size_t mark = runtime_.mark();
  enter(statement.blocks.front(), frame);
  const Flow flow = run(statement.blocks.front(), frame);
  captured_ = runtime_.take(mark);
  if (flow != Flow::kNext) return flow;
  const Value value = evaluate(statement.values.front(), frame);
  if (statement.targets.empty()) {
    runtime_.write(expect_string(value, "the result of 'filter'"));
  } else {
    assign(statement.targets.front(), frame, value);
  }
  return Flow::kNext;
}

Interpreter::Flow Interpreter::run_with(const Statement& statement, Activation& frame) {
  enter(statement.blocks.front(), frame);
  for (std::size_t i = 0; i < statement.targets.size(); ++i) {
    assign(statement.targets[i], frame, evaluate(statement.values[i], frame));
  }
  return run(statement.blocks.front(), frame);
}

void Interpreter::assign(const Expression& target, Activation& frame, Value value) {
  if (target.form == Expression::Form::kVariable) {
    frame.at(target.place) = value;
  } else if (target.form == Expression::Form::kAttribute) {
    const Value object = operand(target, 0, frame);
    if (object.kind() != Kind::kNamespace) fail("only a namespace's attributes can be set");
    set_entry(runtime_, object.as<NamespaceObject>().attributes, Value::string(target.name.text),
              value);
  } else {
    line_ = target.line;
    const std::span<const Value> items = all_items(runtime_, value);
    if (items.size() != target.operands.size()) {
      fail(std::to_string(items.size()), " values cannot be unpacked into ",
           std::to_string(target.operands.size()));
    }
    runtime_.spend(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) assign(target.operands[i], frame, items[i]);
  }
}

// Most of a prompt is written as a sum of strings, which need not be joined first.
void Interpreter::output(const Expression& node, Activation& frame) {
  const auto is_literal = [](const Expression& part) {
    return part.form == Expression::Form::kConstant && part.constant.is_string();
  };
  if (is_literal(node)) return runtime_.write(node.constant.text(), tokenizers::Author::kTemplate);
  if (node.form != Expression::Form::kArithmetic) {
    return write_str(runtime_, evaluate(node, frame));
  }
  const std::size_t mark = runtime_.mark();
  std::optional<Value> result;  // Unset while it is the text from the mark on.
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Value next = operand(node, i, frame);
    const Operator joint = node.operands[i].joint;
    const bool is_appended = !result && joint == Operator::kAdd;
    if (is_appended && is_literal(node.operands[i])) {
      runtime_.write(next.text(), tokenizers::Author::kTemplate);
    } else if (is_appended && next.is_string() && !next.is_markup()) {
      runtime_.write(next.text());
    } else {
      result =
          i == 0 ? next : calculate(runtime_, joint, result ? *result : runtime_.take(mark), next);
    }
  }
  if (result) write_str(runtime_, *result);
}

}  // namespace tokserve::chat
