#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

struct cmark_node;
struct cmark_parser;
struct cmark_syntax_extension;

namespace tokserve::core {

// cmark-gfm's parser of blocks, a line at a time. It says which blocks the latest line lies in.
//
// Its time is linear and its memory is small, whatever the text. Inline markup, where cmark-gfm
// can take quadratic time, is never parsed. A block is freed once the next has begun, and keeps
// none of its text. Only the two ends of a very long margin or line are shown to it.
//
// Tables and link definitions are paragraphs here. The extension for tables fills every row up to
// the header's width, which is quadratic too.
class MarkdownParser {
 public:
  enum class Block : std::uint8_t { kOther, kItem, kParagraph, kHeading, kCode };

  MarkdownParser();
  MarkdownParser(const MarkdownParser&) = delete;
  MarkdownParser& operator=(const MarkdownParser&) = delete;

  // Takes a line without its end. Returns the depth of the outermost block that begins on it, or
  // depth() if none does.
  std::size_t read_line(std::string_view line);

  [[nodiscard]] std::size_t depth() const noexcept { return blocks_.size(); }
  // A block at the top level is at depth 0.
  [[nodiscard]] Block block_at(std::size_t depth) const noexcept;
  // Of the innermost block, or 0 if that is no heading. A paragraph turns into one at its
  // underline.
  [[nodiscard]] std::uint8_t heading_level() const noexcept;

 private:
  struct Freer {
    void operator()(cmark_parser* parser) const noexcept;
    void operator()(cmark_syntax_extension* extension) const noexcept;
  };

  void feed_ends(std::string_view text, std::size_t bytes_of_each);

  std::unique_ptr<cmark_syntax_extension, Freer> document_finder_;
  std::unique_ptr<cmark_parser, Freer> parser_;
  cmark_node* document_ = nullptr;
  std::vector<cmark_node*> blocks_;
};

}  // namespace tokserve::core
