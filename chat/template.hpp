#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "chat/values/prompt.hpp"
#include "chat/values/value.hpp"

namespace tokserve::chat {

class Runtime;
struct SyntaxTree;

// A Jinja template, as transformers sets Jinja up. It is immutable, so any thread may use it.
class Template {
 public:
  // A source that cannot be parsed makes a template with a problem().
  explicit Template(std::string source);

  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  // Why it cannot be rendered, with the line. Empty if it can.
  [[nodiscard]] const std::string& problem() const noexcept { return problem_; }
  // Whether it has a `for` over a message's content, and so expects a list of parts there.
  [[nodiscard]] bool loops_over_content() const noexcept { return loops_over_content_; }
  // Whether `generation` blocks say what the model generates.
  [[nodiscard]] bool has_generation_tags() const noexcept { return has_generation_tags_; }
  // Its text and its string constants, which are all that it can write of its own.
  [[nodiscard]] std::vector<std::string_view> literals() const;

  // `variables` is a dict. The prompt lasts until the runtime is reset. Throws TemplateError.
  [[nodiscard]] Prompt render(Value variables, Runtime& runtime) const;

 private:
  std::string source_;
  std::string problem_;
  std::shared_ptr<const SyntaxTree> tree_;
  bool loops_over_content_ = false;
  bool has_generation_tags_ = false;
};

}  // namespace tokserve::chat
