#include "core/chunking/markdown_parser.hpp"

#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>

#include "base/utf8.hpp"
#include "core/chunking/source_lines.hpp"

namespace tokserve::core {
namespace {

// All that can open or continue a quote or a list. A bound on it bounds the depth of the blocks,
// and with that the work for each line.
constexpr std::string_view kMarginBytes = " \t>*+-0123456789.)";
constexpr std::size_t kShownOfMargin = 64;  // At each end.
constexpr std::size_t kShownOfLine = 8192;

// The parser gives its document away only at the end, with the inlines parsed. But it shows an
// extension the block that a line goes into, and for a blank first line that is the document.
cmark_node* note_document(cmark_syntax_extension* extension, int /*is_indented*/,
                          cmark_parser* /*parser*/, cmark_node* parent, unsigned char* /*line*/,
                          int /*size*/) {
  auto** document = static_cast<cmark_node**>(cmark_syntax_extension_get_private(extension));
  if (*document == nullptr) *document = parent;
  return nullptr;
}

}  // namespace

void MarkdownParser::Freer::operator()(cmark_parser* parser) const noexcept {
  cmark_parser_free(parser);
}

void MarkdownParser::Freer::operator()(cmark_syntax_extension* extension) const noexcept {
  cmark_syntax_extension_free(cmark_get_default_mem_allocator(), extension);
}

MarkdownParser::MarkdownParser()
    : document_finder_(cmark_syntax_extension_new("document")),
      parser_(cmark_parser_new(CMARK_OPT_DEFAULT)) {
  cmark_syntax_extension_set_private(document_finder_.get(), static_cast<void*>(&document_),
                                     nullptr);
  cmark_syntax_extension_set_open_block_func(document_finder_.get(), note_document);
  cmark_parser_attach_syntax_extension(parser_.get(), document_finder_.get());
  cmark_parser_feed(parser_.get(), "\n", 1);
}

std::size_t MarkdownParser::read_line(std::string_view line) {
  const std::string_view rest = without_leading(line, kMarginBytes);
  feed_ends(line.substr(0, line.size() - rest.size()), kShownOfMargin);
  feed_ends(rest, kShownOfLine);
  cmark_parser_feed(parser_.get(), "\n", 1);

  std::size_t kept = 0;
  cmark_node* block = cmark_node_last_child(document_);
  for (; kept < blocks_.size() && block == blocks_[kept]; ++kept) {
    block = cmark_node_last_child(block);
  }
  if (kept < blocks_.size()) cmark_node_free(blocks_[kept]);
  blocks_.resize(kept);
  for (; block != nullptr; block = cmark_node_last_child(block)) blocks_.push_back(block);

  // An empty paragraph would be dropped, and a fence expects a first line.
  if (!blocks_.empty()) cmark_node_set_string_content(blocks_.back(), "x\n");
  return kept;
}

MarkdownParser::Block MarkdownParser::block_at(std::size_t depth) const noexcept {
  switch (cmark_node_get_type(blocks_[depth])) {
    case CMARK_NODE_ITEM: return Block::kItem;
    case CMARK_NODE_PARAGRAPH: return Block::kParagraph;
    case CMARK_NODE_HEADING: return Block::kHeading;
    case CMARK_NODE_CODE_BLOCK: return Block::kCode;
    default: return Block::kOther;
  }
}

std::uint8_t MarkdownParser::heading_level() const noexcept {
  return static_cast<std::uint8_t>(cmark_node_get_heading_level(blocks_.back()));
}

void MarkdownParser::feed_ends(std::string_view text, std::size_t bytes_of_each) {
  if (text.size() > 2 * bytes_of_each) {
    const std::size_t head = utf8::end_of_whole_characters(text.substr(0, bytes_of_each));
    cmark_parser_feed(parser_.get(), text.data(), head);
    text.remove_prefix(utf8::end_of_whole_characters(text.substr(0, text.size() - bytes_of_each)));
  }
  cmark_parser_feed(parser_.get(), text.data(), text.size());
}

}  // namespace tokserve::core
