#include "tests/core/chunking/sample_documents.hpp"

#include <string_view>
#include <utility>

namespace tokserve::core {
namespace {

class DocumentWriter {
 public:
  explicit DocumentWriter(std::mt19937& random)
      : random_(random), line_end_(one_of({"\n", "\n", "\r\n"})) {
    sample_.text = one_of({"", "", "\uFEFF"});
  }

  SampleDocument markdown() && {
    if (below(4) == 0) {
      for (const char* text : {"---", "# no heading", "title: it", "---"}) line(text);
    }
    for (std::size_t blocks = 1 + below(25); blocks > 0; --blocks) {
      if (below(3) == 0) {
        heading();
      } else {
        block(0);
      }
      for (std::size_t blanks = 1 + below(2); blanks > 0; --blanks) line("");
    }
    return std::move(sample_);
  }

  SampleDocument code() && {
    for (std::size_t blocks = 1 + below(15); blocks > 0; --blocks) {
      whole([&] { function(); });
      for (std::size_t blanks = below(3); blanks > 0; --blanks) line("");
    }
    return std::move(sample_);
  }

 private:
  using Block = SampleDocument::Block;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t some() { return 1 + below(below(6) == 0 ? 25 : 4); }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  std::string words() {
    std::string text = "the";
    for (std::size_t count = below(5); count > 0; --count) {
      text += one_of({" server", " reads", " a", " text", " naïve", " 文本"});
    }
    return text;
  }

  [[nodiscard]] std::size_t here() const { return has_line_ ? sample_.text.size() : 0; }

  Block line(const std::string& text) {
    const std::size_t begin = here();
    has_line_ = true;
    sample_.text += (first_margin_.empty() ? margin_ : std::exchange(first_margin_, "")) + text;
    if (!text.empty()) content_end_ = sample_.text.size();
    sample_.text += line_end_;
    return {begin, content_end_};
  }

  void row(const std::string& text) {
    const Block block = line(text);
    if (!text.empty()) sample_.rows.push_back(block);
  }

  void whole(const auto& write) {
    const std::size_t begin = here();
    write();
    sample_.whole_blocks.push_back({begin, content_end_});
  }

  void heading() {
    const std::size_t level = 1 + below(4);
    const std::string title = words();
    const std::size_t begin = here();
    if (level <= 2 && below(3) == 0) {
      line(title);
      line(level == 1 ? "===" : "---");
    } else {
      line(std::string(level, '#') + ' ' + title + one_of({"", " ##"}));
    }
    sample_.headings.push_back({{begin, content_end_}, level, title});
  }

  void block(std::size_t depth) {
    switch (below(depth < 3 ? 6 : 4)) {
      case 0: return whole([&] { fence(); });
      case 1: return whole([&] { table(); });
      case 4: return container("> ", "> ", depth);
      case 5: {
        const std::string marker = one_of({"- ", "1. "});
        for (std::size_t items = 1 + below(3); items > 0; --items) {
          whole([&] { container(marker, std::string(marker.size(), ' '), depth); });
        }
        return;
      }
      default:
        for (std::size_t lines = some(); lines > 0; --lines) line("So " + words() + '.');
    }
  }

  void container(const std::string& marker, const std::string& margin, std::size_t depth) {
    const std::string outer = margin_;
    first_margin_ = (first_margin_.empty() ? margin_ : first_margin_) + marker;
    margin_ += margin;
    block(depth + 1);
    if (below(3) == 0) {
      line("");
      block(depth + 1);
    }
    margin_ = outer;
  }

  void fence() {
    const std::string mark = one_of({"```", "~~~", "````"});
    row(mark + one_of({"", "sh"}));
    for (std::size_t lines = some(); lines > 0; --lines) {
      row(below(5) == 0 ? "" : one_of({"# ", "- ", "Go. So ", ""}) + words());
    }
    row(mark);
  }

  void table() {
    row("| a | b |");
    row("|---|:-:|");
    for (std::size_t rows = some(); rows > 0; --rows) row("| It is. So | " + words() + " |");
  }

  void function() {
    if (below(2) == 0) row(one_of({"# it's (a comment", "// so {", "@cached", "/* a */"}));
    const bool has_braces = below(2) == 0;
    row(has_braces ? "int f(int a) {" : "def f(a):");
    for (std::size_t lines = some(); lines > 0; --lines) {
      if (below(4) == 0) row("");
      row(one_of({"    g(\"{\", a);", "    a = (a // 2)", "        b['(']", "    Go. So on"}));
    }
    if (has_braces) row("}");
  }

  std::mt19937& random_;
  std::string line_end_;
  SampleDocument sample_;
  bool has_line_ = false;
  std::size_t content_end_ = 0;
  std::string margin_;
  std::string first_margin_;  // Of the next line, if it opens a quote or an item.
};

}  // namespace

SampleDocument random_markdown(std::mt19937& random) { return DocumentWriter(random).markdown(); }

SampleDocument random_code(std::mt19937& random) { return DocumentWriter(random).code(); }

}  // namespace tokserve::core
