#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/normalizers/piece_rules.hpp"

namespace tokserve::tokenizers {

// Writes one text for SentencePiece's normalizer, and applies the rules for whitespace to it. Those
// go by what each character or key became: spaces within one replacement or symbol all stay.
class PieceWriter {
 public:
  PieceWriter(const PieceRules& rules, const TextView& text, Edges edges, TextBuffer& out)
      : rules_(rules),
        text_(text),
        edges_(edges),
        out_(out),
        squeezes_(rules.remove_extra_whitespaces),
        follows_space_(squeezes_ && edges.start) {
    if (edges.start && rules.add_dummy_prefix && !rules.treat_whitespace_as_suffix)
      out.append(U' ', text.origin(0));
  }

  // For characters that stay as they are, or that `ascii` maps.
  void copy(std::size_t begin, std::size_t end, const AsciiMap& ascii) {
    const std::size_t size = end - begin;
    char* const room = out_.room(size);
    ascii.copy(text_.bytes.substr(begin, size), room);
    if (squeezes_ && out_.tracks_origins()) {
      squeeze_with_origins(room, begin, size);
    } else if (squeezes_) {
      squeeze(room, size);
    } else if (rules_.add_dummy_prefix) {
      out_.keep_among_others(text_, begin, size);
    } else {
      out_.keep(text_, begin, size);
    }
  }

  // For a symbol, or one character.
  void keep(std::size_t begin, std::size_t end) {
    const std::string_view bytes =
        after_extra_spaces(text_.bytes.substr(begin, end - begin), begin);
    out_.copy(text_, end - bytes.size(), end);
  }

  void replace(std::size_t begin, std::size_t end, std::string_view replacement) {
    const std::string_view bytes = after_extra_spaces(replacement, begin);
    out_.append(bytes, text_.origin(begin));
    // So that a token ends where the key does.
    if (bytes.size() > 1 && bytes[bytes.size() - 2] != ' ')
      out_.set_origin_of_last(1, text_.origin(end - 1));
  }

  void finish() {
    if (!edges_.end) return;
    const bool is_blank = squeezes_ && edges_.start && has_only_spaces_ && out_.size() == 0;
    if (squeezes_) trim_end();
    if (rules_.add_dummy_prefix && rules_.treat_whitespace_as_suffix && !is_blank)
      out_.append(U' ', text_.origin(text_.size() - 1));
  }

 private:
  // What is to be written of `bytes`, which stand for the text at `begin`.
  std::string_view after_extra_spaces(std::string_view bytes, std::size_t begin) {
    if (!squeezes_) return bytes;
    has_only_spaces_ = has_only_spaces_ && bytes == " ";
    if (follows_space_) bytes.remove_prefix(std::min(bytes.find_first_not_of(' '), bytes.size()));
    if (bytes.empty()) return bytes;
    if (follows_space_) give_space_to(begin);
    follows_space_ = bytes.back() == ' ';
    return bytes;
  }

  void give_space_to(std::size_t word) {
    if (out_.size() > 0 && !rules_.treat_whitespace_as_suffix)
      out_.set_origin_of_last(1, text_.origin(word));
  }

  void squeeze(char* room, std::size_t size) {
    std::size_t kept = 0;
    auto was_space = static_cast<std::size_t>(follows_space_);
    for (const char byte : std::string_view(room, size)) {
      const auto is_space = static_cast<std::size_t>(byte == ' ');
      room[kept] = byte;
      kept += 1 - (is_space & was_space);
      was_space = is_space;
    }
    follows_space_ = was_space != 0;
    out_.keep_as(kept, 0);
  }

  // A word at a time, with the space after it.
  void squeeze_with_origins(char* room, std::size_t begin, std::size_t size) {
    char* kept = room;
    for (std::size_t i = 0; i < size;) {
      if (follows_space_ && room[i] == ' ') {
        ++i;
        continue;
      }
      if (follows_space_) give_space_to(begin + i);
      const std::size_t first = i;
      do {
        follows_space_ = room[i] == ' ';
        *kept++ = room[i++];
      } while (i < size && !follows_space_);
      out_.keep_among_others(text_, begin + first, i - first);
    }
  }

  void trim_end() {
    const std::string_view marker = rules_.escape_whitespaces ? "▁" : " ";
    std::string_view bytes = out_.view().bytes;
    while (bytes.ends_with(' ') || bytes.ends_with(marker))
      bytes.remove_suffix(bytes.ends_with(' ') ? 1 : marker.size());
    out_.shorten_to(bytes.size());
  }

  const PieceRules& rules_;
  const TextView& text_;
  Edges edges_;
  TextBuffer& out_;
  bool squeezes_;
  bool follows_space_;
  bool has_only_spaces_ = true;  // Among the symbols and replacements so far.
};

}  // namespace tokserve::tokenizers
