#include "tokenizers/decoders/llama_cpp_decoder.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>

#include "base/utf8.hpp"
#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers::decoders {
namespace {

void append_byte_level(std::string_view token, std::string& bytes) {
  if (byte_alphabet::unspell(token, bytes)) return;
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char32_t code : utf8::to_code_points(token)) {
    const std::string character = utf8::encode(code);
    if (byte_alphabet::unspell(character, bytes)) continue;
    bytes += "[UNK_BYTE_0x";
    for (const char c : character)
      bytes += {kDigits[utf8::byte(c) / 16], kDigits[utf8::byte(c) % 16]};
    bytes.append(token).append("]");
  }
}

void append_spaced(std::string_view token, std::string& bytes) {
  constexpr std::string_view kMarker = "▁";
  for (std::size_t at = 0; (at = token.find(kMarker)) != std::string_view::npos;) {
    bytes.append(token.substr(0, at)).append(" ");
    token.remove_prefix(at + kMarker.size());
  }
  bytes += token;
}

void append_byte(std::string_view token, std::string& bytes) {
  const std::string_view digits = token.substr(std::min<std::size_t>(3, token.size()), 2);
  unsigned byte = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
  bytes += static_cast<char>(byte);
}

// One pass. Each of the spellings starts with a space, and loses all of its spaces.
std::string close_up(std::string_view text, std::initializer_list<std::string_view> spellings) {
  std::string closed;
  closed.reserve(text.size());
  for (std::size_t at = 0; (at = text.find(' ')) != std::string_view::npos;) {
    closed += text.substr(0, at);
    text.remove_prefix(at);
    const auto* found = std::ranges::find_if(
        spellings, [text](std::string_view spelling) { return text.starts_with(spelling); });
    if (found == spellings.end()) {
      closed += ' ';
      text.remove_prefix(1);
    } else {
      std::ranges::remove_copy(*found, std::back_inserter(closed), ' ');
      text.remove_prefix(found->size());
    }
  }
  return closed.append(text);
}

std::string clean_spaces(std::string_view text) {
  return close_up(close_up(close_up(text, {" ?", " !", " .", " ,"}), {" ' "}),
                  {" 's", " 'm", " 're", " 've"});
}

// Where the spaces begin that clean_spaces() could take away if the text went on, or else the end.
std::size_t start_of_open_spaces(std::string_view text) noexcept {
  const std::size_t end = text.size() - (text.ends_with('r') || text.ends_with('v') ? 1 : 0);
  const std::size_t run = text.substr(0, end).find_last_not_of(" '") + 1;
  return std::min(text.find(' ', run), text.size());
}

class Detokenizer {
 public:
  explicit Detokenizer(const LlamaCppDecoder& definition)
      : usual_(definition.usual), trim_(definition.trim), cleans_spaces_(definition.cleans_spaces) {
    for (const auto& [token, reading] : definition.exceptions) {
      exceptions_.add(token, readings_.size());
      readings_.push_back(reading);
    }
  }

  void append_piece(std::string_view token, std::string& bytes) const {
    const auto exception = exceptions_.find(token);
    switch (exception ? readings_[*exception] : usual_) {
      case Reading::kByteLevel: append_byte_level(token, bytes); break;
      case Reading::kSpaced: append_spaced(token, bytes); break;
      case Reading::kVerbatim: bytes += token; break;
      case Reading::kByte: append_byte(token, bytes); break;
      case Reading::kNothing: break;
    }
  }

  // A token that is skipped is empty. With `held`, what later tokens could change goes there.
  [[nodiscard]] std::string decode(const StringList& tokens, std::string* held = nullptr) const {
    std::string bytes;
    bool trims = trim_ != Trim::kNone;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      append_piece(tokens[i], bytes);
      if (trims && bytes.starts_with(' ')) bytes.erase(0, 1);
      trims = trims && trim_ == Trim::kFirstKept && tokens[i].empty();
    }
    if (held != nullptr) {
      std::size_t end = utf8::end_of_whole_characters(bytes);
      if (cleans_spaces_) end = std::min(end, start_of_open_spaces(bytes));
      *held = bytes.substr(end);
      bytes.resize(end);
    }
    return utf8::repair(cleans_spaces_ ? clean_spaces(bytes) : bytes);
  }

 private:
  using Reading = LlamaCppDecoder::Reading;
  using Trim = LlamaCppDecoder::Trim;

  Vocabulary exceptions_;  // The place of each in readings_.
  std::vector<Reading> readings_;
  Reading usual_;
  Trim trim_;
  bool cleans_spaces_;
};

}  // namespace

Decoder llama_cpp(const LlamaCppDecoder& definition) {
  const auto detokenizer = std::make_shared<const Detokenizer>(definition);
  Decoder decoder;
  decoder.decode = [detokenizer](const StringList& tokens, StringList& out) {
    out.push_back(detokenizer->decode(tokens));
  };
  decoder.make_piece = [detokenizer](std::string& piece) {
    const std::string token = std::exchange(piece, {});
    detokenizer->append_piece(token, piece);
  };
  decoder.decode_so_far = [detokenizer](const StringList& tokens, StringList& out) {
    Decoder::Unsettled unsettled{"", /*is_last_open=*/true};
    out.push_back(detokenizer->decode(tokens, &unsettled.held));
    return unsettled;
  };
  decoder.sees_skipped_tokens = true;
  return decoder;
}

}  // namespace tokserve::tokenizers::decoders
