#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "chat/syntax/lexer.hpp"
#include "chat/values/template_error.hpp"

namespace tokserve::chat {

// The parsers' place among the lexemes. A "word" is a name or a symbol.
class LexemeStream {
 public:
  // Bounds the parsers' recursion while it lasts.
  class Nesting {
   public:
    explicit Nesting(LexemeStream& stream) : depth_(stream.depth_) {
      constexpr std::size_t kMaxDepth = 128;
      if (++depth_ > kMaxDepth) fail_at(stream.line(), {"the template nests too deeply"});
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    std::size_t& depth_;
  };

  explicit LexemeStream(std::vector<Lexeme> lexemes) noexcept : lexemes_(std::move(lexemes)) {}

  [[nodiscard]] const Lexeme& current() const noexcept { return lexemes_[index_]; }
  [[nodiscard]] std::uint32_t line() const noexcept { return current().line; }
  [[nodiscard]] bool is_at(Lexeme::Type type) const noexcept { return current().type == type; }
  [[nodiscard]] bool is_at(std::string_view word, std::size_t ahead = 0) const noexcept {
    if (index_ + ahead >= lexemes_.size()) return false;
    const Lexeme& lexeme = lexemes_[index_ + ahead];
    return (lexeme.type == Lexeme::Type::kName || lexeme.type == Lexeme::Type::kSymbol) &&
           lexeme.text == word;
  }

  // It never moves past the end.
  const Lexeme& take() noexcept { return lexemes_[is_at(Lexeme::Type::kEnd) ? index_ : index_++]; }
  bool take_if(std::string_view word) noexcept {
    if (!is_at(word)) return false;
    ++index_;
    return true;
  }
  void expect(std::string_view word) {
    if (!take_if(word)) refuse(word, "'");
  }
  std::string_view expect(Lexeme::Type type, std::string_view description) {
    if (!is_at(type)) refuse(description);
    return take().text;
  }
  std::string_view expect_name() { return expect(Lexeme::Type::kName, "a name"); }

  [[noreturn]] void refuse(std::string_view expected, std::string_view quote = {}) const {
    const std::string_view found = is_at(Lexeme::Type::kEnd) ? "the end" : "a literal";
    if (current().text.empty())
      fail_at(line(), {"expected ", quote, expected, quote, ", not ", found});
    fail_at(line(), {"expected ", quote, expected, quote, ", not '", current().text, "'"});
  }

 private:
  std::vector<Lexeme> lexemes_;
  std::size_t index_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace tokserve::chat
