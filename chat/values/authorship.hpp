#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "chat/values/value.hpp"
#include "tokenizers/text/author.hpp"

namespace tokserve::chat {

// Knows who wrote each byte of a render's strings, by where the byte lies. A string is a view, so
// whatever only cuts one (trim, split, a slice) keeps its authors without knowing of them. What
// lies nowhere known is the request's, so a mistake can break a marker but never forge one.
class Authorship {
 public:
  void clear() noexcept {
    template_blocks_.clear();
    regions_.clear();
  }

  // What is added must last until clear(), and must not overlap what has another author.
  void add(std::string_view text, tokenizers::Author author);
  // For the few blocks that hold the template's own text, which is most of what is looked up.
  void add_template_block(std::string_view block) {
    template_blocks_.push_back(
        {block.data(), block.data() + block.size(), nullptr, tokenizers::Author::kTemplate});
  }
  // For memory in which strings will be built. `authors` has a place for each of its bytes.
  void add(std::string_view text, tokenizers::Author* authors);
  // The strings of the assistant's messages, and the usual roles, from which some templates build
  // their markers. `messages` is a list.
  void add_messages(Value messages);
  // In its place for Labelling::kByTurns, which also knows the strings of all other roles.
  void add_turns(Value messages, Value tools, Value documents);

  // Writes an author for each byte of the text, which must not be empty.
  void copy(std::string_view text, tokenizers::Author* out) const noexcept;
  // Nothing for a string that the render has built, which may have several.
  [[nodiscard]] std::optional<tokenizers::Author> sole_author(std::string_view text) const noexcept;
  [[nodiscard]] tokenizers::Author of_first_byte(std::string_view text) const noexcept;

  [[nodiscard]] std::size_t allocated_bytes() const noexcept {
    return regions_.capacity() * sizeof(Region);
  }

 private:
  struct Region {
    const char* begin;
    const char* end;
    const tokenizers::Author* authors;  // Null if all of it is by one.
    tokenizers::Author author;

    [[nodiscard]] bool holds(std::string_view text) const noexcept;
  };

  void insert(const Region& region);
  void append_strings(Value value, tokenizers::Author author);
  // `speech` is the author of what the assistant says, and `result` of a tool's among it.
  void append_assistant(Value value, tokenizers::Author speech, tokenizers::Author result);
  void append_member(std::string_view key, Value value, tokenizers::Author speech,
                     tokenizers::Author result);
  // Returns whether it is the assistant's.
  bool append_role(Value message);
  [[nodiscard]] const Region* find(std::string_view text) const noexcept;

  std::vector<Region> template_blocks_;
  std::vector<Region> regions_;     // By address.
  mutable std::size_t latest_ = 0;  // Where the last search ended. It is only a hint.
};

}  // namespace tokserve::chat
