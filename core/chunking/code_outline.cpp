#include "core/chunking/code_outline.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/chunking/bracket_scanner.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

constexpr BreakRank kCloseTopLevelRank = 1;  // With no blank line before it.
constexpr BreakRank kBlankLineRank = 2;      // Plus the indentation.
constexpr BreakRank kWorstBlankLineRank = kLineRank - 1;

constexpr std::string_view kNameBytes =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr auto kCommentMarks =
    std::to_array<std::string_view>({"#", "//", "/*", "--", ";", "%", "(*", "<!--"});
constexpr auto kAttributeMarks =
    std::to_array<std::string_view>({"@", "#[", "template<", "template <"});
constexpr auto kSequelWords = std::to_array<std::string_view>(
    {"else", "elif", "elsif", "elseif", "except", "finally", "catch", "rescue", "ensure", "when",
     "where", "then", "do", "end", "endif", "fi", "done", "esac", "until"});

bool begins_with_any(std::string_view code, std::span<const std::string_view> marks) noexcept {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return code.starts_with(mark); });
}

bool is_comment(std::string_view code) noexcept {
  return begins_with_any(code, kCommentMarks) && !begins_with_any(code, kAttributeMarks);
}

// A comment, a decorator or an attribute: it belongs to what follows.
bool is_prelude(std::string_view code) noexcept {
  return is_comment(code) || begins_with_any(code, kAttributeMarks) ||
         (code.starts_with('[') && code.ends_with(']'));
}

// It closes or continues what came before.
bool is_sequel(std::string_view code) noexcept {
  if (code == "{" || code.starts_with("</") || code.find_first_of(")]}") == 0) return true;
  const std::string_view rest = without_leading(code, kNameBytes);
  const std::string_view word = code.substr(0, code.size() - rest.size());
  return std::ranges::find(kSequelWords, word) != kSequelWords.end() &&
         !without_leading(rest, kBlanks).starts_with('=');
}

// As C's "static int" before "main(void)", and Haskell's "f :: Int" before "f = 1".
bool is_type_of(std::string_view before, std::string_view code) noexcept {
  if (before.find(" :: ") != std::string_view::npos) return true;
  const std::string_view rest = without_leading(code, kNameBytes);
  return rest.size() < code.size() && !is_sequel(before) &&
         (without_leading(rest, kBlanks).starts_with('(') || rest.starts_with("::")) &&
         before.find_first_of("=(){};\"'") == std::string_view::npos;
}

class CodeReader {
 public:
  CodeReader(std::string_view text, Outline& outline) noexcept : text_(text), outline_(outline) {}

  void read(TaskContext& context) {
    visit_source_lines(text_, 0, context, [&](const SourceLine& line) {
      read_line(line);
      return true;
    });
    outline_.add_break(text_.size(), kBestRank);
    list_top_level_blocks(context);
  }

 private:
  struct Line {
    std::string_view code;  // Without the blanks around it.
    std::size_t indent = 0;
  };

  void read_line(const SourceLine& source) {
    const Line line{without_blanks(source.text), source.text.find_first_not_of(kBlanks)};
    if (line.code.empty()) {
      follows_blank_ = true;
      return;
    }
    const BreakRank rank = rank_of(line);
    if (last_.code.empty()) {
      // Blank lines at the start are no chunk.
      outline_.add_break(0, kBestRank);
      if (source.begin > 0) outline_.add_break(source.begin, kGluedRank);
    } else {
      outline_.add_break(source.begin, rank);
    }
    if (!is_inside_prelude()) note_statement(line, rank);
    brackets_.read_line(source.text);
    last_ = line;
    follows_blank_ = false;
  }

  [[nodiscard]] BreakRank rank_of(const Line& line) const noexcept {
    if (brackets_.is_in_string_or_comment() || is_sequel(line.code)) {
      if (follows_blank_) return kWorstBlankLineRank;
      return brackets_.is_in_string_or_comment() ? kLineRank : kPoorLineRank;
    }
    const bool is_top_level = line.indent == 0 && brackets_.depth() == 0;
    if (follows_blank_) {
      return is_top_level ? kBestRank
                          : static_cast<BreakRank>(std::min<std::size_t>(
                                kBlankLineRank + line.indent, kWorstBlankLineRank));
    }
    if (prelude_depth_ || last_.code.ends_with('\\')) return kPoorLineRank;
    if (!is_top_level) return kLineRank;
    const bool has_type = last_.indent == 0 && is_type_of(last_.code, line.code);
    return has_type ? kPoorLineRank : kCloseTopLevelRank;
  }

  // A comment, a macro or a decorator's arguments may go on over lines.
  [[nodiscard]] bool is_inside_prelude() const noexcept {
    return prelude_depth_ && (brackets_.is_in_string_or_comment() || last_.code.ends_with('\\') ||
                              (brackets_.depth() > *prelude_depth_ && !follows_blank_));
  }

  void note_statement(const Line& line, BreakRank rank) noexcept {
    if (!brackets_.is_in_string_or_comment() && is_prelude(line.code)) {
      prelude_depth_ = brackets_.depth();
      return;
    }
    prelude_depth_.reset();
    // A comment in the first column begins no block if the block before it goes on.
    if (rank > kCloseTopLevelRank && (line.indent > 0 || is_sequel(line.code))) {
      for (std::size_t at = after_statement_; at < outline_.ranks.size(); ++at) {
        BreakRank& earlier = outline_.ranks[at];
        if (earlier == kBestRank) earlier = kWorstBlankLineRank;
        if (earlier == kCloseTopLevelRank) earlier = kLineRank;
      }
    }
    after_statement_ = outline_.ranks.size();
  }

  // A block with comments above it is listed again without them, since it may fit only so.
  void list_top_level_blocks(TaskContext& context) {
    constexpr std::size_t kBreaksPerStep = 4096;
    std::uint32_t begin = 0;
    bool is_in_comments = false;
    std::uint32_t after_comments = 0;  // 0 if the block has none.
    for (std::size_t at = 0; at < outline_.breaks.size(); ++at) {
      const std::uint32_t here = outline_.breaks[at];
      const BreakRank rank = outline_.ranks[at];
      if (rank <= kCloseTopLevelRank && here > 0) {
        add_whole_block(begin, here);
        if (after_comments > 0) add_whole_block(after_comments, here);
      }
      if (rank <= kCloseTopLevelRank || rank == kGluedRank) {
        begin = here;
        is_in_comments = is_comment(source_line_at(text_, here).text);
        after_comments = 0;
      } else if (is_in_comments && rank == kPoorLineRank) {
        const std::string_view line = source_line_at(text_, here).text;
        is_in_comments = is_comment(line);
        if (!is_in_comments && line.find_first_of(kBlanks) != 0 && !is_sequel(line))
          after_comments = here;
      }
      if (at % kBreaksPerStep == 0) context.checkpoint();
    }
  }

  void add_whole_block(std::size_t begin, std::size_t end) {
    outline_.whole_blocks.push_back(
        place_of(without_trailing(text_.substr(begin, end - begin), " \t\r\n"), text_));
  }

  std::string_view text_;
  Outline& outline_;
  BracketScanner brackets_;

  Line last_;  // That was not blank.
  bool follows_blank_ = false;
  std::optional<std::size_t> prelude_depth_;  // Of the brackets around it, if that line ends one.
  std::size_t after_statement_ = 1;           // The index of the first break since other code.
};

}  // namespace

void read_code_outline(std::string_view text, TaskContext& context, Outline& outline) {
  CodeReader(text, outline).read(context);
}

}  // namespace tokserve::core
