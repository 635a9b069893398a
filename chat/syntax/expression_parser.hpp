#pragma once

#include <cstdint>
#include <optional>

#include "chat/syntax/lexeme_stream.hpp"
#include "chat/syntax/tree.hpp"

namespace tokserve::chat {

// Reads Jinja's expressions. Each method throws TemplateError.
class ExpressionParser {
 public:
  ExpressionParser(LexemeStream& stream, Arena& arena) noexcept : stream_(stream), arena_(arena) {}

  [[nodiscard]] Expression expression();
  // One expression, or several with commas between them, which make a tuple.
  [[nodiscard]] Expression expressions();
  // The same for the items of a `for`, where an `if` starts the loop's condition.
  [[nodiscard]] Expression loop_items();
  // What is assigned to: a variable, a tuple, or a namespace's attribute.
  [[nodiscard]] Expression target(bool may_be_attribute);
  [[nodiscard]] Expression variable();
  // A filter's name and arguments, after its bar.
  [[nodiscard]] Expression filter(Expression subject);

 private:
  using Form = Expression::Form;
  // From the loosest to the tightest.
  enum class Level : std::uint8_t { kOr, kAnd, kComparison, kSum, kTilde, kProduct, kPower };
  using Parse = Expression (ExpressionParser::*)();

  static void add_operand(Expression& parent, Expression operand);
  [[nodiscard]] Expression start(Form form) const;
  [[nodiscard]] Expression around(Form form, Expression operand) const;
  [[nodiscard]] Expression constant(Value value) const;
  [[nodiscard]] Expression folded(Expression list);

  [[nodiscard]] Expression tuple_of(Parse item);
  [[nodiscard]] Expression disjunction() { return chain(Level::kOr); }
  [[nodiscard]] Expression chain(Level level);
  [[nodiscard]] Expression operand_at(Level level);
  [[nodiscard]] std::optional<Operator> take_operator(Level level);
  [[nodiscard]] Expression negation();
  [[nodiscard]] Expression filtered();
  [[nodiscard]] Expression signed_operand();
  [[nodiscard]] Expression primary();
  [[nodiscard]] Expression literal();
  [[nodiscard]] Expression display(Form form, std::string_view closer);
  [[nodiscard]] Expression postfixes(Expression object);
  [[nodiscard]] Expression attribute(Expression object);
  [[nodiscard]] Expression subscript(Expression object);
  [[nodiscard]] Expression test(Expression subject);
  [[nodiscard]] Expression assignable();
  void read_arguments(Expression& call);

  LexemeStream& stream_;
  Arena& arena_;
};

}  // namespace tokserve::chat
