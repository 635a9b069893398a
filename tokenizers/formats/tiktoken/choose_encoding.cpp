#include <algorithm>
#include <string>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/formats/tiktoken/known_encodings.hpp"

namespace tokserve::tokenizers {
namespace {

using KnownEncodings = std::span<const KnownEncoding>;

std::string names_of_encodings(KnownEncodings known) {
  std::string names;
  for (const KnownEncoding& one : known) names.append(names.empty() ? "" : ", ").append(one.name);
  return names;
}

const KnownEncoding* find_encoding(const RankFingerprint& file, const std::string& name,
                                   KnownEncodings known) {
  const auto found = name.empty() ? std::ranges::find(known, file, &KnownEncoding::file)
                                  : std::ranges::find(known, name, &KnownEncoding::name);
  if (found != known.end()) return &*found;
  if (name.empty()) return nullptr;
  throw LoadError("the encoding " + in_quotes(name) + " is unknown; the known ones are " +
                  names_of_encodings(known));
}

// A file that starts as a known one does, but is not that one and no longer, is seldom meant so.
void refuse_damaged_copy(const RankFingerprint& file, KnownEncodings candidates, bool is_named) {
  const KnownEncoding* nearest = nullptr;
  for (const KnownEncoding& one : candidates) {
    // Damage at the start shows only in a size that is nearly that of the encoding named.
    const bool is_near = is_named && file.tokens * 100 >= one.file.tokens * 99;
    if ((one.file.of_head != file.of_head && !is_near) || one.file.tokens < file.tokens) continue;
    if (nearest == nullptr || one.file.tokens < nearest->file.tokens) nearest = &one;
  }
  if (nearest == nullptr || nearest->file == file) return;
  const std::string likeness =
      ": it looks like the rank file of " + std::string(nearest->name) + ", but ";
  const std::string fault = file.tokens < nearest->file.tokens
                                ? "it is cut short" + likeness + "has " +
                                      std::to_string(file.tokens) + " tokens and not " +
                                      std::to_string(nearest->file.tokens)
                                : "it is damaged" + likeness + "has other tokens";
  throw LoadError(fault +
                  ". If it is meant so, give its pattern and special_tokens in the settings");
}

}  // namespace

RankFingerprint RankFingerprint::of(const RankedTokens& tokens) noexcept {
  RankFingerprint print{tokens.size(), 0, 0xCBF29CE484222325U};
  const auto mix = [&print](std::uint64_t value) {
    print.of_all = (print.of_all ^ value) * 0x100000001B3U;
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    for (const char byte : tokens.bytes[i]) mix(utf8::byte(byte));
    mix(tokens.ids[i]);
    if (i < kHeadTokens) print.of_head = print.of_all;
  }
  return print;
}

RankEncoding choose_encoding(const RankFingerprint& file, const RankFileSettings& settings,
                             KnownEncodings known) {
  const KnownEncoding* const found = find_encoding(file, settings.encoding, known);
  if (settings.pattern.empty()) {
    refuse_damaged_copy(file, found != nullptr ? KnownEncodings(found, 1) : known,
                        found != nullptr);
    if (found == nullptr) {
      throw LoadError(
          "it is not a known rank file, and such a file does not say how to split a text. Give the "
          "model's settings pattern and special_tokens (--rank-pattern, --rank-special-tokens), or "
          "else encoding (--rank-encoding) to take those of one of " +
          names_of_encodings(known));
    }
  }
  RankEncoding encoding =
      found != nullptr ? found->make(static_cast<TokenId>(file.tokens)) : RankEncoding();
  if (!settings.pattern.empty()) {
    if (!utf8::is_valid(settings.pattern)) throw LoadError("the pattern setting is not UTF-8");
    encoding.pattern = settings.pattern;
    encoding.text_limits = {};
  }
  if (!settings.special_tokens.empty())
    encoding.special_tokens.assign(settings.special_tokens.begin(), settings.special_tokens.end());
  return encoding;
}

}  // namespace tokserve::tokenizers
