#include "tokenizers/decoders/decoder.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <utility>

#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers::decoders {
namespace {

// An empty `from` matches around every character, as it does in the reference.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
    if (!from.empty()) continue;
    if (text.empty()) break;
    const std::size_t size = utf8::size_from_lead(text[0]);
    result += text.substr(0, size);
    text.remove_prefix(size);
  }
  return result.append(text);
}

std::string clean_up(std::string text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kFixes = {
      {{" .", "."},
       {" ?", "?"},
       {" !", "!"},
       {" ,", ","},
       {" ' ", "'"},
       {" n't", "n't"},
       {" 'm", "'m"},
       {" do not", " don't"},
       {" 's", "'s"},
       {" 've", "'ve"},
       {" 're", "'re"}}};
  for (const auto& [from, to] : kFixes) {
    if (text.find(from) != std::string::npos) text = replace_all(text, from, to);
  }
  return text;
}

// The byte that a token like <0x0A> stands for.
std::optional<char> fallback_byte(std::string_view token) {
  if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>')) return std::nullopt;
  unsigned byte = 0;
  if (std::from_chars(&token[3], &token[5], byte, 16).ptr != &token[5]) return std::nullopt;
  return static_cast<char>(byte);
}

std::string unspelled(const StringList& tokens) {
  std::string bytes;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!byte_alphabet::unspell(tokens[i], bytes)) bytes += tokens[i];
  }
  return bytes;
}

// Where a match of the literal would begin if the text went on, or else the end.
std::size_t start_of_partial_match(std::string_view text, std::string_view literal) noexcept {
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(literal, from)) != std::string_view::npos;) {
    from = at + literal.size();
  }
  from = std::max(from, text.size() - std::min(text.size(), literal.size()));
  while (!literal.starts_with(text.substr(from))) ++from;
  return from;
}

std::size_t all_bytes(std::string_view token) noexcept { return token.size(); }

}  // namespace

Decoder join_with_spaces() {
  auto decode = [](const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (i > 0) out.push_back(" ");
      out.push_back(tokens[i]);
    }
  };
  auto make_piece = [](std::string& piece) { piece.insert(0, 1, ' '); };
  return {decode, make_piece};
}

Decoder fuse() {
  auto decode = [](const StringList& tokens, StringList& out) { out.push_back(tokens.joined()); };
  auto decode_so_far = [decode](const StringList& tokens, StringList& out) {
    decode(tokens, out);
    return Decoder::Unsettled{"", /*is_last_open=*/true};
  };
  return {.decode = decode, .decode_so_far = decode_so_far, .settled_bytes = all_bytes};
}

Decoder byte_level() {
  auto decode = [](const StringList& tokens, StringList& out) {
    out.push_back(utf8::repair(unspelled(tokens)));
  };
  auto decode_so_far = [](const StringList& tokens, StringList& out) {
    const std::string bytes = unspelled(tokens);
    const std::size_t end = utf8::end_of_whole_characters(bytes);
    out.push_back(utf8::repair(std::string_view(bytes).substr(0, end)));
    return Decoder::Unsettled{bytes.substr(end), /*is_last_open=*/true};
  };
  auto make_piece = [](std::string& piece) {
    if (std::string bytes; byte_alphabet::unspell(piece, bytes)) piece = std::move(bytes);
  };
  return {.decode = decode, .make_piece = make_piece, .decode_so_far = decode_so_far};
}

Decoder byte_fallback() {
  auto decode = [](const StringList& tokens, StringList& out) {
    std::string bytes;
    const auto flush = [&] {
      if (!utf8::is_valid(bytes)) {
        for (std::size_t i = 0; i < bytes.size(); ++i) out.push_back("\uFFFD");
      } else if (!bytes.empty()) {
        out.push_back(bytes);
      }
      bytes.clear();
    };
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (const auto byte = fallback_byte(tokens[i])) {
        bytes += *byte;
      } else {
        flush();
        out.push_back(tokens[i]);
      }
    }
    flush();
  };
  auto make_piece = [](std::string& piece) {
    if (const auto byte = fallback_byte(piece)) piece.assign(1, *byte);
  };
  // One bad byte spoils all the characters of its run, so none is certain until the run ends.
  auto decode_so_far = [decode](const StringList& tokens, StringList& out) {
    std::size_t run = tokens.size();
    while (run > 0 && fallback_byte(tokens[run - 1])) --run;
    StringList before;
    for (std::size_t i = 0; i < run; ++i) before.push_back(tokens[i]);
    decode(before, out);
    return Decoder::Unsettled{tokens.joined().substr(before.joined().size())};
  };
  return {.decode = decode, .make_piece = make_piece, .decode_so_far = decode_so_far};
}

Decoder word_piece(std::string prefix, bool cleanup) {
  auto decode = [prefix, cleanup](const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const bool continues = i > 0 && tokens[i].starts_with(prefix);
      std::string text = i > 0 && !continues ? " " : "";
      text += tokens[i].substr(continues ? prefix.size() : 0);
      out.push_back(cleanup ? clean_up(std::move(text)) : std::move(text));
    }
  };
  auto make_piece = [prefix = std::move(prefix)](std::string& piece) {
    piece = piece.starts_with(prefix) ? piece.substr(prefix.size()) : ' ' + piece;
  };
  return {std::move(decode), std::move(make_piece)};
}

Decoder bpe(std::string suffix) {
  auto decode = [suffix](const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      out.push_back(replace_all(tokens[i], suffix, i + 1 < tokens.size() ? " " : ""));
    }
  };
  // What becomes of the last token's suffix depends on whether it stays the last.
  auto decode_so_far = [suffix](const StringList& tokens, StringList& out) -> Decoder::Unsettled {
    if (tokens.size() == 0) return {};
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      out.push_back(replace_all(tokens[i], suffix, " "));
    }
    const std::string_view last = tokens[tokens.size() - 1];
    const std::size_t end = std::min(last.find(suffix), last.size());
    out.push_back(last.substr(0, end));
    return {std::string(last.substr(end)), /*is_last_open=*/true};
  };
  auto make_piece = [suffix = std::move(suffix)](std::string& piece) {
    piece = replace_all(piece, suffix, " ");
  };
  return {.decode = std::move(decode),
          .make_piece = std::move(make_piece),
          .decode_so_far = std::move(decode_so_far)};
}

Decoder metaspace(std::string marker, bool has_prefix) {
  auto decode = [marker, has_prefix](const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      out.push_back(replace_all(tokens[i], marker, i == 0 && has_prefix ? "" : " "));
    }
  };
  auto make_piece = [marker = std::move(marker)](std::string& piece) {
    piece = replace_all(piece, marker, " ");
  };
  return {.decode = std::move(decode),
          .make_piece = std::move(make_piece),
          .applies_to_added_pieces = true,
          .settled_bytes = all_bytes};
}

Decoder ctc(std::string pad, std::string word_delimiter, bool cleanup) {
  return {[pad = std::move(pad), delimiter = std::move(word_delimiter), cleanup](
              const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (i > 0 && tokens[i] == tokens[i - 1]) continue;
      std::string text = replace_all(tokens[i], pad, "");
      if (cleanup) text = replace_all(clean_up(std::move(text)), delimiter, " ");
      if (!text.empty()) out.push_back(text);
    }
  }};
}

Decoder replace(std::shared_ptr<const Pattern> pattern, std::optional<std::string> literal,
                std::string replacement) {
  auto decode = [pattern = std::move(pattern), to = std::move(replacement)](
                    const StringList& tokens, StringList& out) {
    Buffer<Span> matches;
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      matches.clear();
      text.clear();
      pattern->find_all(tokens[i], matches);
      std::size_t done = 0;
      for (const Span match : matches) {
        text.append(tokens[i].substr(done, match.begin - done)).append(to);
        done = match.end;
      }
      out.push_back(text.append(tokens[i].substr(done)));
    }
  };
  auto make_piece = [decode](std::string& piece) {
    StringList token;
    StringList replaced;
    token.push_back(piece);
    decode(token, replaced);
    piece = replaced.joined();
  };
  Decoder step{std::move(decode), std::move(make_piece), /*applies_to_added_pieces=*/true};
  if (literal && !literal->empty()) {
    step.settled_bytes = [text = std::move(*literal)](std::string_view token) {
      return start_of_partial_match(token, text);
    };
  }
  return step;
}

Decoder strip(std::string character, std::size_t from_start, std::size_t from_end) {
  auto decode = [character, from_start, from_end](const StringList& tokens, StringList& out) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      std::string_view text = tokens[i];
      for (std::size_t n = 0; n < from_start && text.starts_with(character); ++n)
        text.remove_prefix(character.size());
      for (std::size_t n = 0; n < from_end && text.ends_with(character); ++n)
        text.remove_suffix(character.size());
      out.push_back(text);
    }
  };
  auto settled_bytes = [character = std::move(character), from_end](std::string_view token) {
    while (from_end > 0 && token.ends_with(character)) token.remove_suffix(character.size());
    return token.size();
  };
  return {.decode = std::move(decode), .settled_bytes = std::move(settled_bytes)};
}

}  // namespace tokserve::tokenizers::decoders
