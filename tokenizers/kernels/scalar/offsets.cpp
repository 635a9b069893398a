#include <cstring>

#include "base/hash.hpp"
#include "base/utf8.hpp"
#include "tokenizers/kernels/placed_output.hpp"
#include "tokenizers/kernels/scalar/scalar.hpp"

namespace tokserve::tokenizers::scalar {
namespace {

template <typename CharacterAt>
void resolve_each(std::span<Offset> offsets, CharacterAt character_at) {
  for (Offset& offset : offsets) {
    offset = {character_at(offset.start & ~kEmptyOrigin),
              character_at(offset.end & ~kEmptyOrigin) + (offset.end < kEmptyOrigin ? 1 : 0)};
  }
}

}  // namespace

std::size_t write_placed(std::span<const WordEntry> entries, const Span* words,
                         PlacedOutput& output) {
  PlacedWriter out(output);
  out.make_room(entries.size() * WordEntry::kInlineValues);
  for (std::size_t done = 0; done < entries.size(); ++done) {
    const WordEntry& entry = entries[done];
    if (entry.is_inline()) [[likely]] {
      out.add_inline(words[done], entry);
      continue;
    }
    if (!entry.is_spilled()) return done;
    const std::span values = entry.spilled_values();
    out.make_room(values.size() / 2 + (entries.size() - done) * WordEntry::kInlineValues);
    for (std::size_t i = 0; i < values.size(); i += 2) {
      out.add(words[done], PlacedToken::of(values[i], values[i + 1]));
    }
    out.end_spilled_word(values);
  }
  return entries.size();
}

std::uint32_t resolve_origins(std::span<Offset> offsets, std::string_view block,
                              std::uint32_t characters, Buffer<std::uint32_t>& table) {
  if (utf8::is_ascii(block)) {
    resolve_each(offsets, [characters](Origin origin) { return characters + origin; });
    return characters + static_cast<std::uint32_t>(block.size());
  }
  // For each group of eight bytes the characters before it, and then for each byte those that start
  // in its group up to it. One multiplication makes those eight sums.
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  const std::size_t groups = (block.size() + 7) / 8;
  table.resize(3 * groups);
  std::uint32_t* const before = table.data();
  auto* const within = reinterpret_cast<std::uint8_t*>(before + groups);
  const auto index = [&](std::size_t group, std::uint64_t bytes) {
    const std::uint64_t sums = ((~bytes >> 7U | bytes >> 6U) & kOnes) * kOnes;
    std::memcpy(within + 8 * group, &sums, sizeof sums);
    before[group] = characters;
    characters += static_cast<std::uint32_t>(sums >> 56U);
  };
  for (std::size_t group = 0; group + 1 < groups; ++group)
    index(group, load_word(&block[8 * group]));
  std::uint64_t last = 0x80 * kOnes;  // Filled up with continuation bytes.
  block.copy(reinterpret_cast<char*>(&last), sizeof last, 8 * (groups - 1));
  index(groups - 1, last);
  resolve_each(offsets, [=](Origin origin) { return before[origin / 8] + within[origin] - 1; });
  return characters;
}

}  // namespace tokserve::tokenizers::scalar
