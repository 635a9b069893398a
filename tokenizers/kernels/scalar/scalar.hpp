// The scalar kernel. It runs anywhere, and defines what every other kernel must answer.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.hpp"
#include "base/offset.hpp"
#include "tokenizers/text/aligned_text.hpp"
#include "tokenizers/text/token_id.hpp"

namespace tokserve::tokenizers {

class AsciiMap;
class ByteSet;
class WordEntry;
class WordRules;
struct ByteSymbols;
struct ClassRules;
struct JsonCursor;
struct LaneSymbol;
struct MergeRounds;
struct PlacedOutput;
struct WordHomes;

// Unless a function says otherwise, its `text` is padded as a TextView is.
namespace scalar {

// The first position from `from` on that holds a member, or the text's size. It needs no padding.
std::size_t find_member(const ByteSet& set, std::string_view text, std::size_t from) noexcept;

// Writes the position of each member, and returns how many there are. `places` has room for one
// to each byte of the text and its padding.
std::size_t find_members(const ByteSet& set, std::string_view text, std::uint16_t* places) noexcept;

// Copies the text through a map that changes some byte. `out` has room for that padding too.
void map_ascii(const AsciiMap& map, std::string_view text, char* out) noexcept;

// These append the pieces of the text from `begin` on.
void split_words(const WordRules& rules, std::string_view text, std::size_t begin,
                 Buffer<Span>& words);
void split_by_classes(const ClassRules& rules, std::string_view text, std::size_t begin,
                      Buffer<Span>& spans);

// Appends the parts of a word, cut between each two bytes where is_cut[after * 256 + before] is 1.
void split_at_cuts(const std::uint8_t* is_cut, const char* text, Span word, Buffer<Span>& parts);

// Copies the entry in each word's home slot to `entries`, and writes to `others` the places of the
// words whose entry that is not. Returns the end of those. It takes at most kMostHomeSlotWords,
// and `others` has room for all.
std::uint16_t* try_home_slots(WordHomes homes, const char* text, std::span<const Span> words,
                              WordEntry* entries, std::uint16_t* others) noexcept;

// Writes the ids of entries at `end`, and moves that on, as far as the first entry that is neither
// inline nor has few spilled. Returns how many it took. Each needs room for WordEntry::kFewValues.
std::size_t write_ids(std::span<const WordEntry> entries, TokenId*& end) noexcept;

// Writes the tokens of entries that hold PlacedTokens, as far as the first entry that is unknown.
// Returns how many it took.
std::size_t write_placed(std::span<const WordEntry> entries, const Span* words,
                         PlacedOutput& output);

// Turns the origins of each token's first and last byte into a range of characters, of which so
// many come before the block. Returns their count at its end. It needs no padding, and `table` is
// scratch.
std::uint32_t resolve_origins(std::span<Offset> offsets, std::string_view block,
                              std::uint32_t characters, Buffer<std::uint32_t>& table);

// Fills a lane with a symbol for each byte of a word, and with the ranks of their pairs.
void fill_byte_lane(ByteSymbols bytes, std::string_view word, LaneSymbol* symbols,
                    std::uint32_t* pairs) noexcept;

// Runs rounds of BPE until no lane has a pair left to merge.
void merge_lanes(MergeRounds& rounds) noexcept;

// Decodes a JSON string as far as its closing quote, a control character, the cursor's end or an
// escape. Other kernels may decode some escapes too. 33 bytes can be read past the end.
void unescape_common(JsonCursor& at) noexcept;

}  // namespace scalar
}  // namespace tokserve::tokenizers
