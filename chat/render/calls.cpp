#include <algorithm>
#include <array>
#include <bitset>

#include "chat/render/interpreter.hpp"

namespace tokserve::chat {
namespace {

using ArgumentRoom = std::array<Value, 3>;
using ParameterSet = std::bitset<kMaxParameters>;

void add_named_argument(Runtime& runtime, ArenaVector<DictEntry>& named, DictEntry argument) {
  const std::string_view name = expect_string(argument.key, "an argument's name");
  if (find_entry(runtime, named.all(), argument.key) != nullptr) {
    fail("the argument '", name, "' is given twice");
  }
  named.push_back(runtime, argument);
}

// Fills the slots of a macro's parameters, which come first, and says which were given.
ParameterSet bind_arguments(Runtime& runtime, const Statement& macro,
                            const CallArguments& arguments, Value* slots) {
  const std::vector<Expression>& parameters = macro.parameters;
  const std::size_t by_position = std::min(parameters.size(), arguments.positional.size());
  ParameterSet given;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    given[i] = i < by_position;
    slots[i] = given[i] ? arguments.positional[i] : Value::undefined(parameters[i].name.text);
  }
  if (macro.varargs_slot) {
    runtime.spend(arguments.positional.size());
    slots[*macro.varargs_slot] =
        runtime.arena().list(arguments.positional.subspan(by_position), Kind::kTuple);
  } else if (arguments.positional.size() > by_position) {
    fail("the macro '", macro.text, "' was given too many arguments");
  }

  if (macro.caller_slot) slots[*macro.caller_slot] = Value::undefined("caller");
  ArenaVector<DictEntry> others;
  for (const auto& [key, value] : arguments.named) {
    std::size_t index = by_position;
    while (index < parameters.size() && parameters[index].name.text != key.text()) ++index;
    if (index < parameters.size()) {
      slots[index] = value;
      given[index] = true;
    } else if (macro.caller_slot && key.text() == "caller") {
      if (!value.is_none()) slots[*macro.caller_slot] = value;
    } else if (macro.kwargs_slot) {
      others.push_back(runtime, {key, value});
    } else {
      fail("the macro '", macro.text, "' takes no argument '", key.text(), "' by name");
    }
  }
  if (macro.kwargs_slot) slots[*macro.kwargs_slot] = Value::dict(others.all());
  return given;
}

}  // namespace

CallArguments Interpreter::arguments_of(const Expression& node, Activation& frame,
                                        std::span<Value> room, Value caller) {
  const std::size_t count = node.operands.size() - 1;
  if (node.has_plain_arguments && count <= room.size() && caller.is_undefined()) {
    for (std::size_t i = 0; i < count; ++i) room[i] = operand(node, i + 1, frame);
    return {room.first(count), {}};
  }
  ArenaVector<Value> positional;
  ArenaVector<DictEntry> named;
  for (std::size_t i = 1; i <= count; ++i) {
    const Expression& argument = node.operands[i];
    const Value value = operand(node, i, frame);
    if (argument.form == Expression::Form::kKeyword) {
      add_named_argument(runtime_, named, {Value::string(argument.name.text), value});
    } else if (argument.form == Expression::Form::kSplat) {
      for (const Value item : all_items(runtime_, value)) positional.push_back(runtime_, item);
    } else if (argument.form == Expression::Form::kDoubleSplat) {
      if (!value.is_dict()) refuse_type(value, "what follows '**'", "a dict");
      for (const DictEntry& entry : value.entries()) add_named_argument(runtime_, named, entry);
    } else {
      positional.push_back(runtime_, value);
    }
  }
  if (!caller.is_undefined())
    add_named_argument(runtime_, named, {Value::string("caller"), caller});
  return {positional.all(), named.all()};
}

Value Interpreter::evaluate_builtin(const Expression& node, Activation& frame) {
  if (node.builtin == nullptr) refuse_unknown_builtin(node);
  const Value subject = operand(node, 0, frame);
  if (node.operands.size() == 1) return invoke(runtime_, *node.builtin, subject, {});
  ArgumentRoom room;
  return invoke(runtime_, *node.builtin, subject, arguments_of(node, frame, room, {}));
}

Value Interpreter::evaluate_call(const Expression& node, Activation& frame, Value caller) {
  ArgumentRoom room;
  const Expression& callee = node.operands.front();
  if (callee.form != Expression::Form::kAttribute) {
    const Value function = operand(node, 0, frame);
    return call(function, arguments_of(node, frame, room, caller));
  }
  const Value object = operand(callee, 0, frame);
  if (const Builtin* method = callee.name.method_of(object)) {
    return invoke(runtime_, *method, object, arguments_of(node, frame, room, caller));
  }
  if ((object.is_list() && callee.name.of_list != nullptr) ||
      (object.is_dict() && callee.name.of_dict != nullptr)) {
    fail("'", callee.name.text, "' would change a ", type_name(object),
         ", which a template may not");
  }
  const Value function = get_attribute(runtime_, object, callee.name);
  return call(function, arguments_of(node, frame, room, caller));
}

Value Interpreter::call(Value callee, const CallArguments& arguments) {
  switch (callee.kind()) {
    case Kind::kMacro: return call_macro(callee.as<MacroObject>(), arguments);
    case Kind::kLoop: return call_loop(callee.as<LoopState>(), arguments);
    case Kind::kFunction: return invoke(runtime_, callee.as<Builtin>(), {}, arguments);
    case Kind::kMethod: {
      const auto& [method, self] = callee.as<BoundMethod>();
      return invoke(runtime_, *method, self, arguments);
    }
    case Kind::kJoiner: {
      if (!arguments.positional.empty() || !arguments.named.empty()) fail("a joiner takes nothing");
      auto& [separator, is_used] = callee.as<JoinerObject>();
      return std::exchange(is_used, true) ? separator : Value::string("");
    }
    default: expect_defined(callee); fail("a ", type_name(callee), " cannot be called");
  }
}

Value Interpreter::call_macro(const MacroObject& macro, const CallArguments& arguments) {
  const Statement& definition = *macro.definition;
  const Runtime::DepthGuard depth(runtime_, definition.height + 2);
  Activation& frame = activate(macro.outer, definition.slots);
  const ParameterSet given = bind_arguments(runtime_, definition, arguments, frame.slots);
  enter(definition.blocks.front(), frame);
  for (std::size_t i = 0; i < definition.parameters.size(); ++i) {
    const Expression& parameter = definition.parameters[i];
    if (!given[i] && !parameter.operands.empty()) frame.slots[i] = operand(parameter, 0, frame);
  }
  const std::size_t mark = runtime_.mark();
  run(definition.blocks.front(), frame);
  return runtime_.take(mark);
}

Value Interpreter::call_loop(const LoopState& loop, const CallArguments& arguments) {
  if (!loop.statement->is_recursive) fail("only a loop that is marked 'recursive' can be called");
  if (arguments.positional.size() != 1 || !arguments.named.empty())
    fail("'loop' takes one argument");
  const Runtime::DepthGuard depth(runtime_, loop.statement->height + 2);
  const std::size_t mark = runtime_.mark();
  run_loop(*loop.statement, *loop.outer, arguments.positional.front(), loop.depth() + 1);
  return runtime_.take(mark);
}

}  // namespace tokserve::chat
