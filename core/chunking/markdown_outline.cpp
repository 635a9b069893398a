#include "core/chunking/markdown_outline.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/chunking/markdown_parser.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

BreakRank rank_of_block(std::size_t depth) noexcept {
  constexpr std::size_t kTopLevelRank = 7;  // After the six levels of headings.
  return static_cast<BreakRank>(std::min<std::size_t>(kTopLevelRank + depth, kLineRank - 1));
}

// As in "|---|:-:|".
bool is_delimiter_row(std::string_view content) noexcept {
  return without_leading(content, "|-: \t").empty() &&
         content.find('|') != std::string_view::npos && content.find('-') != std::string_view::npos;
}

// As in "[label]: target". A footnote is prose.
bool is_link_definition(std::string_view content) noexcept {
  if (!content.starts_with('[') || content.starts_with("[^")) return false;
  return content.substr(std::min(content.find(']'), content.size())).starts_with("]:");
}

std::string_view title_of_atx_heading(std::string_view content) noexcept {
  const std::string_view title = without_leading(content, "#");
  const std::string_view unclosed = without_trailing(title, "#");
  const bool is_closed = unclosed.ends_with(' ') || unclosed.ends_with('\t');
  return without_blanks(is_closed ? unclosed : title);
}

// The end of the YAML or TOML that the text begins with, or 0. Before a blank line, "---" is a
// rule.
std::size_t end_of_front_matter(std::string_view text, TaskContext& context) {
  const SourceLine first = source_line_at(text, 0);
  const std::string_view mark = without_trailing(first.text, kBlanks);
  if (mark != "---" && mark != "+++") return 0;
  std::size_t end = 0;
  visit_source_lines(text, first.next, context, [&](const SourceLine& line) {
    const std::string_view content = without_trailing(line.text, kBlanks);
    if (content == mark || (content == "..." && mark == "---")) end = line.next;
    return end == 0 && (line.begin > first.next || !content.empty());
  });
  return end;
}

class MarkdownReader {
 public:
  MarkdownReader(std::string_view text, Outline& outline) : text_(text), outline_(outline) {}

  void read(TaskContext& context) {
    outline_.add_break(0, kBestRank);
    const std::size_t body = end_of_front_matter(text_, context);
    visit_source_lines(text_, 0, context, [&](const SourceLine& line) {
      if (line.begin >= body) {
        read_line(line);
      } else if (!without_blanks(line.text).empty()) {
        add_break(line.begin, line.next == body ? kPoorLineRank : kLineRank);
      }
      return true;
    });
    close_whole_blocks(0);
    outline_.add_break(text_.size(), kBestRank);
  }

 private:
  using Block = MarkdownParser::Block;
  enum class Leaf : std::uint8_t { kLines, kCode, kParagraph, kTable, kDefinitions };

  struct OpenBlock {
    std::size_t depth;
    std::size_t index;  // Among the outline's whole blocks.
    std::size_t free_break;
  };

  void read_line(const SourceLine& line) {
    const std::string_view trimmed = without_trailing(line.text, kBlanks);
    // A second blank line changes nothing.
    if (std::exchange(follows_blank_, trimmed.empty()) && trimmed.empty()) return;
    const std::size_t first_new = parser_.read_line(line.text);
    const std::string_view content = without_leading(trimmed, " \t>");
    if (first_new < parser_.depth()) {
      begin_blocks(line.begin, content, first_new);
    } else if (content.empty()) {
      return;
    } else {
      continue_leaf(line.begin, content);
    }
    last_line_ = line.begin;
    content_end_ = place_of(trimmed, text_).end;
  }

  void begin_blocks(std::size_t begin, std::string_view content, std::size_t first_new) {
    close_whole_blocks(first_new);
    add_break(begin, rank_of_block(first_new));
    for (std::size_t depth = first_new; depth < parser_.depth(); ++depth) {
      const Block block = parser_.block_at(depth);
      if (block == Block::kItem || block == Block::kCode) open_whole_block(begin, depth);
    }
    switch (parser_.block_at(leaf_depth())) {
      case Block::kParagraph: return begin_paragraph(begin, content);
      case Block::kHeading:
        return add_heading(begin, place_of(title_of_atx_heading(content), text_));
      case Block::kCode: return begin_rows(Leaf::kCode);
      default: leaf_ = Leaf::kLines; is_first_row_ = false;
    }
  }

  void continue_leaf(std::size_t begin, std::string_view content) {
    if (parser_.heading_level() > 0) return read_underline(begin);
    if (leaf_ == Leaf::kParagraph) {
      if (is_delimiter_row(content)) begin_table(begin);
    } else if (leaf_ == Leaf::kDefinitions) {
      add_break(begin, is_link_definition(content) ? kLineRank : rank_of_block(leaf_depth()));
      begin_paragraph(begin, content);
    } else {
      const bool is_fence = content.starts_with("```") || content.starts_with("~~~");
      const bool is_poor =
          std::exchange(is_first_row_, false) || (leaf_ == Leaf::kCode && is_fence);
      add_break(begin, is_poor ? kPoorLineRank : kLineRank);
    }
  }

  void begin_paragraph(std::size_t begin, std::string_view content) noexcept {
    leaf_ = is_link_definition(content) ? Leaf::kDefinitions : Leaf::kParagraph;
    paragraph_begin_ = begin;
    paragraph_text_ = place_of(content, text_).start;
  }

  // The line before the delimiter row is the header.
  void begin_table(std::size_t delimiter_row) {
    if (last_line_ > paragraph_begin_) add_break(last_line_, rank_of_block(leaf_depth()));
    open_whole_block(last_line_, leaf_depth());
    add_break(delimiter_row, kPoorLineRank);
    begin_rows(Leaf::kTable);
  }

  // An opening fence or a table's header should keep a row with it.
  void begin_rows(Leaf leaf) noexcept {
    leaf_ = leaf;
    is_first_row_ = true;
  }

  // Under a table or a definition it is a rule.
  void read_underline(std::size_t begin) {
    if (leaf_ == Leaf::kParagraph) {
      return add_heading(paragraph_begin_, {paragraph_text_, content_end_});
    }
    close_whole_blocks(leaf_depth());
    add_break(begin, rank_of_block(leaf_depth()));
  }

  // One in a quote or a list begins no section.
  void add_heading(std::size_t begin, Offset title) {
    if (leaf_depth() == 0) {
      outline_.add_heading(begin, title, parser_.heading_level());
      promote_free_break(parser_.heading_level());
    }
    open_whole_block(begin, leaf_depth());
    is_glued_ = true;
  }

  // A break after a heading hands its rank on to the one before the heading.
  void add_break(std::size_t position, BreakRank rank) {
    const bool is_glued = std::exchange(is_glued_, false);
    if (position == 0) return;
    if (is_glued) {
      promote_free_break(rank);
    } else {
      free_break_ = outline_.breaks.size();
    }
    outline_.add_break(position, is_glued ? kGluedRank : rank);
  }

  void promote_free_break(BreakRank rank) noexcept {
    outline_.ranks[free_break_] = std::min(outline_.ranks[free_break_], rank);
  }

  void open_whole_block(std::size_t begin, std::size_t depth) {
    open_blocks_.push_back({depth, outline_.whole_blocks.size(), free_break_});
    outline_.whole_blocks.push_back({static_cast<std::uint32_t>(begin), 0});
  }

  // Closes those at this depth and deeper. An item that ends in a heading goes with what follows.
  void close_whole_blocks(std::size_t depth) noexcept {
    while (!open_blocks_.empty() && open_blocks_.back().depth >= depth) {
      outline_.whole_blocks[open_blocks_.back().index].end = content_end_;
      if (is_glued_) free_break_ = open_blocks_.back().free_break;
      open_blocks_.pop_back();
    }
  }

  [[nodiscard]] std::size_t leaf_depth() const noexcept { return parser_.depth() - 1; }

  std::string_view text_;
  Outline& outline_;
  MarkdownParser parser_;
  std::vector<OpenBlock> open_blocks_;

  bool is_glued_ = true;        // The next break is. Blank lines at the start are no chunk.
  std::size_t free_break_ = 0;  // The index of the one that stands in for it.
  bool follows_blank_ = false;
  std::size_t last_line_ = 0;      // Where the last line that was not blank begins,
  std::uint32_t content_end_ = 0;  // and ends.

  Leaf leaf_ = Leaf::kLines;
  bool is_first_row_ = false;
  std::size_t paragraph_begin_ = 0;
  std::uint32_t paragraph_text_ = 0;  // Where it begins after the margin.
};

}  // namespace

void read_markdown_outline(std::string_view text, TaskContext& context, Outline& outline) {
  MarkdownReader(text, outline).read(context);
}

}  // namespace tokserve::core
