// The half of ExpressionParser that reads operands, and what follows them.
#include <algorithm>
#include <string>
#include <utility>

#include "chat/syntax/expression_parser.hpp"

namespace tokserve::chat {

Expression ExpressionParser::primary() {
  if (stream_.is_at(Lexeme::Type::kLiteral)) return literal();
  if (stream_.take_if("[")) return folded(display(Form::kList, "]"));
  if (stream_.take_if("{")) return display(Form::kDict, "}");
  if (stream_.take_if("(")) {
    Expression node = stream_.is_at(")") ? folded(start(Form::kTuple)) : expressions();
    stream_.expect(")");
    return node;
  }
  Expression node = start(Form::kVariable);
  const std::string_view name = node.name.text =
      stream_.expect(Lexeme::Type::kName, "an expression");
  if (name == "true" || name == "True") return constant(Value::boolean(true));
  if (name == "false" || name == "False") return constant(Value::boolean(false));
  if (name == "none" || name == "None") return constant(Value::none());
  return node;
}

Expression ExpressionParser::literal() {
  const Value first = stream_.take().value;
  if (!first.is_string() || !stream_.current().value.is_string()) return constant(first);
  std::string joined(first.text());
  while (stream_.current().value.is_string()) joined += stream_.take().value.text();
  return constant(arena_.string(joined));
}

Expression ExpressionParser::display(Form form, std::string_view closer) {
  Expression node = start(form);
  while (!stream_.take_if(closer)) {
    add_operand(node, expression());
    if (form == Form::kDict) {
      stream_.expect(":");
      add_operand(node, expression());
    }
    if (!stream_.is_at(closer)) stream_.expect(",");
  }
  return node;
}

Expression ExpressionParser::postfixes(Expression object) {
  while (true) {
    if (stream_.take_if(".")) {
      object = attribute(std::move(object));
    } else if (stream_.take_if("[")) {
      object = subscript(std::move(object));
    } else if (stream_.is_at("(")) {
      object = around(Form::kCall, std::move(object));
      read_arguments(object);
    } else {
      return object;
    }
  }
}

Expression ExpressionParser::attribute(Expression object) {
  Expression node = around(Form::kAttribute, std::move(object));
  if (stream_.current().value.is_integral()) {
    node.form = Form::kItem;
    add_operand(node, constant(stream_.take().value));
  } else {
    node.name = AttributeName(stream_.expect_name());
  }
  return node;
}

Expression ExpressionParser::subscript(Expression object) {
  const auto bound = [this] {
    return stream_.is_at(":") || stream_.is_at("]") ? constant(Value::none()) : expression();
  };
  Expression node = around(Form::kItem, std::move(object));
  if (stream_.is_at("]")) stream_.refuse("an expression");
  Expression key = bound();
  if (stream_.take_if(":")) {
    node.form = Form::kSlice;
    add_operand(node, std::move(key));
    add_operand(node, bound());
    add_operand(node, stream_.take_if(":") ? bound() : constant(Value::none()));
  } else if (stream_.is_at(",")) {
    Expression tuple = around(Form::kTuple, std::move(key));
    while (stream_.take_if(",")) add_operand(tuple, expression());
    add_operand(node, std::move(tuple));
  } else if (key.form == Form::kConstant && key.constant.is_string()) {
    node.form = Form::kNamedItem;
    node.name = AttributeName(key.constant.text());
  } else {
    add_operand(node, std::move(key));
  }
  stream_.expect("]");
  return node;
}

Expression ExpressionParser::filter(Expression subject) {
  Expression node = around(Form::kBuiltin, std::move(subject));
  node.name.text = stream_.expect_name();
  node.builtin = find_filter(node.name.text);
  if (stream_.is_at("(")) read_arguments(node);
  return node;
}

Expression ExpressionParser::test(Expression subject) {
  Expression node = around(Form::kBuiltin, std::move(subject));
  const bool is_negated = stream_.take_if("not");
  node.is_test = true;
  node.name.text = stream_.expect_name();
  node.builtin = find_builtin(jinja_tests(), node.name.text);
  if (stream_.is_at("is")) fail_at(node.line, {"tests cannot be chained"});
  const bool ends_here = stream_.is_at("else") || stream_.is_at("or") || stream_.is_at("and");
  if (stream_.is_at("(")) {
    read_arguments(node);
  } else if (!ends_here &&
             (stream_.is_at(Lexeme::Type::kName) || stream_.is_at(Lexeme::Type::kLiteral) ||
              stream_.is_at("[") || stream_.is_at("{"))) {
    add_operand(node, postfixes(primary()));
  }
  return is_negated ? around(Form::kNot, std::move(node)) : node;
}

void ExpressionParser::read_arguments(Expression& call) {
  const auto has_argument = [&call](Form form, std::string_view name = {}) {
    return std::ranges::any_of(call.operands, [&](const Expression& argument) {
      return argument.form == form && argument.name.text == name;
    });
  };
  stream_.expect("(");
  while (!stream_.take_if(")")) {
    Expression argument = start(Form::kKeyword);
    if (stream_.take_if("*")) {
      argument.form = Form::kSplat;
    } else if (stream_.take_if("**")) {
      argument.form = Form::kDoubleSplat;
    } else if (stream_.is_at("=", 1)) {
      argument.name.text = stream_.expect_name();
      stream_.take();
    }
    const bool is_plain = argument.form == Form::kKeyword && argument.name.text.empty();
    const bool is_misplaced = is_plain ? !call.has_plain_arguments
                                       : has_argument(argument.form, argument.name.text) ||
                                             has_argument(Form::kDoubleSplat);
    if (is_misplaced) fail_at(argument.line, {"an argument is repeated or out of order"});
    if (!is_plain) add_operand(argument, expression());
    add_operand(call, is_plain ? expression() : std::move(argument));
    call.has_plain_arguments = is_plain;
    if (!stream_.is_at(")")) stream_.expect(",");
  }
}

}  // namespace tokserve::chat
