#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "tokenizers/formats/rank_file_settings.hpp"
#include "tokenizers/formats/tiktoken/rank_encoding.hpp"

namespace tokserve::tokenizers {

// Tells rank files apart by their tokens and ids, however the lines were saved.
struct RankFingerprint {
  static constexpr std::size_t kHeadTokens = 512;  // The first 256 are the same in most files.

  std::size_t tokens;
  std::uint64_t of_head;  // FNV-1a over each token's bytes, and then its id as one number.
  std::uint64_t of_all;

  [[nodiscard]] static RankFingerprint of(const RankedTokens& tokens) noexcept;
  bool operator==(const RankFingerprint&) const = default;
};

struct KnownEncoding {
  std::string_view name;
  RankFingerprint file;
  RankEncoding (*make)(TokenId token_count);
};

// Of those that share a file, the first is the one that the file alone stands for.
[[nodiscard]] std::span<const KnownEncoding> known_encodings() noexcept;

// What the settings say, over the encoding that they name or else the one of this very file. Throws
// LoadError if that leaves no pattern, or if the file looks like a damaged copy of a known one.
[[nodiscard]] RankEncoding choose_encoding(
    const RankFingerprint& file, const RankFileSettings& settings,
    std::span<const KnownEncoding> known = known_encodings());

}  // namespace tokserve::tokenizers
