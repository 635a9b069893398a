#include <algorithm>
#include <utility>

#include "chat/syntax/expression_parser.hpp"
#include "chat/syntax/tree.hpp"

namespace tokserve::chat {
namespace {

void measure_height(Statement& statement) {
  const auto cover = [&statement](const auto& parts) {
    for (const auto& part : parts) statement.height = std::max(statement.height, part.height + 1);
  };
  cover(statement.targets);
  cover(statement.values);
  cover(statement.parameters);
  for (const StatementBlock& block : statement.blocks) cover(block.statements);
}

class StatementParser {
 public:
  StatementParser(std::string_view source, Arena& arena)
      : stream_(split_into_lexemes(source, arena)), expressions_(stream_, arena) {}

  // Reads up to the first tag that starts with one of `ends`, or with none, to the end.
  StatementBlock statements(std::initializer_list<std::string_view> ends) {
    const LexemeStream::Nesting nesting(stream_);
    const auto is_here = [this](std::string_view word) { return stream_.is_at(word); };
    StatementBlock block;
    while (!stream_.is_at(Type::kEnd)) {
      const Lexeme& first = stream_.take();
      if (first.type == Type::kBlockBegin && std::ranges::any_of(ends, is_here)) return block;
      Statement& statement = block.statements.emplace_back(Statement{.line = first.line});
      if (first.type == Type::kText) {
        statement.text = first.text;
      } else if (first.type == Type::kOutputBegin) {
        read_output(statement);
        stream_.expect(Type::kOutputEnd, "'}}'");
      } else {
        read_tag(statement);
        stream_.expect(Type::kBlockEnd, "'%}'");
      }
      measure_height(statement);
    }
    if (ends.size() > 0) stream_.refuse(*ends.begin(), "'");
    return block;
  }

 private:
  using Type = Lexeme::Type;
  using Form = Statement::Form;

  // Ends the tag, adds what follows as a block, and gives the word that ended that.
  std::string_view read_body(Statement& statement, std::initializer_list<std::string_view> ends) {
    stream_.take_if(":");
    stream_.expect(Type::kBlockEnd, "'%}'");
    statement.blocks.push_back(statements(ends));
    return stream_.take().text;
  }

  // The same for a body that Jinja makes a function of, which no `break` can leave.
  void read_function_body(Statement& statement, std::string_view end) {
    const bool was_in_loop = std::exchange(is_in_loop_, false);
    read_body(statement, {end});
    is_in_loop_ = was_in_loop;
  }

  void read_tag(Statement& statement) {
    const std::string_view tag = stream_.expect(Type::kName, "a tag's name");
    if (tag == "if") return read_if(statement);
    if (tag == "for") return read_for(statement);
    if (tag == "set") return read_set(statement);
    if (tag == "macro") return read_macro(statement);
    if (tag == "call") return read_call(statement);
    if (tag == "filter") return read_filter(statement);
    if (tag == "with") return read_with(statement);
    if (tag == "print") return read_print(statement);
    if (tag == "generation") {
      statement.form = Form::kCallBlock;
      return read_function_body(statement, "endgeneration");
    }
    if (tag == "break" || tag == "continue") {
      if (!is_in_loop_) fail_at(statement.line, {"'", tag, "' is outside a loop"});
      statement.form = tag == "break" ? Form::kBreak : Form::kContinue;
      return;
    }
    for (const std::string_view known :
         {"autoescape", "block", "extends", "from", "import", "include"}) {
      if (tag == known) fail_at(statement.line, {"the tag '", tag, "' is not supported"});
    }
    fail_at(statement.line, {"the tag '", tag, "' is unknown or out of place"});
  }

  void read_output(Statement& statement) {
    statement.form = Form::kOutput;
    statement.values.push_back(expressions_.expressions());
  }

  void read_print(Statement& statement) {
    statement.form = Form::kOutput;
    statement.values.push_back(expressions_.expression());
  }

  void read_if(Statement& statement) {
    statement.form = Form::kIf;
    std::string_view next = "elif";
    while (next == "elif") {
      statement.values.push_back(expressions_.loop_items());
      next = read_body(statement, {"endif", "elif", "else"});
    }
    if (next == "else") read_body(statement, {"endif"});
  }

  void read_for(Statement& statement) {
    statement.form = Form::kFor;
    statement.targets.assign(2, expressions_.target(/*may_be_attribute=*/false));
    stream_.expect("in");
    statement.values.push_back(expressions_.loop_items());
    if (stream_.take_if("if")) statement.values.push_back(expressions_.expression());
    statement.is_recursive = stream_.take_if("recursive");

    const bool was_in_loop = std::exchange(is_in_loop_, true);
    const bool has_else = read_body(statement, {"endfor", "else"}) == "else";
    is_in_loop_ = was_in_loop && !statement.is_recursive;
    if (has_else) read_body(statement, {"endfor"});
    is_in_loop_ = was_in_loop;
    statement.blocks.resize(3);
  }

  Expression filters_of_block(bool starts_with_filter) {
    Expression value{.form = Expression::Form::kCaptured, .line = stream_.line()};
    if (starts_with_filter) value = expressions_.filter(std::move(value));
    while (stream_.take_if("|")) value = expressions_.filter(std::move(value));
    return value;
  }

  void read_set(Statement& statement) {
    statement.form = Form::kSet;
    statement.targets.push_back(expressions_.target(/*may_be_attribute=*/true));
    if (stream_.take_if("=")) return statement.values.push_back(expressions_.expressions());
    statement.values.push_back(filters_of_block(/*starts_with_filter=*/false));
    read_body(statement, {"endset"});
  }

  void read_filter(Statement& statement) {
    statement.form = Form::kFilterBlock;
    statement.values.push_back(filters_of_block(/*starts_with_filter=*/true));
    read_body(statement, {"endfilter"});
  }

  void read_with(Statement& statement) {
    statement.form = Form::kWith;
    while (!stream_.is_at(Type::kBlockEnd)) {
      if (!statement.targets.empty()) stream_.expect(",");
      statement.targets.push_back(expressions_.target(/*may_be_attribute=*/false));
      stream_.expect("=");
      statement.values.push_back(expressions_.expression());
    }
    read_body(statement, {"endwith"});
  }

  void read_parameters(std::vector<Expression>& parameters) {
    stream_.expect("(");
    while (!stream_.take_if(")")) {
      if (!parameters.empty()) stream_.expect(",");
      Expression parameter = expressions_.variable();
      if (stream_.take_if("=")) {
        parameter.height += parameter.operands.emplace_back(expressions_.expression()).height;
      }
      for (const Expression& earlier : parameters) {
        if (earlier.name.text == parameter.name.text ||
            earlier.operands.size() > parameter.operands.size()) {
          fail_at(parameter.line, {"a parameter is repeated, or lacks a default after one has it"});
        }
      }
      if (parameters.size() == kMaxParameters) {
        fail_at(parameter.line, {"a macro with so many parameters is not supported"});
      }
      parameters.push_back(std::move(parameter));
    }
  }

  void read_macro(Statement& statement) {
    statement.form = Form::kMacro;
    statement.text = statement.targets.emplace_back(expressions_.variable()).name.text;
    read_parameters(statement.parameters);
    read_function_body(statement, "endmacro");
  }

  void read_call(Statement& statement) {
    statement.form = Form::kCallBlock;
    if (stream_.is_at("(")) read_parameters(statement.parameters);
    if (statement.values.emplace_back(expressions_.expression()).form != Expression::Form::kCall) {
      fail_at(statement.line, {"'call' needs a call"});
    }
    read_function_body(statement, "endcall");
  }

  LexemeStream stream_;
  ExpressionParser expressions_;
  bool is_in_loop_ = false;
};

}  // namespace

void parse_template(std::string_view source, SyntaxTree& tree) {
  tree.body = StatementParser(source, tree.arena).statements({});
}

}  // namespace tokserve::chat
