// Each step is a loop of its own over the batch, so that many words wait for memory at once.

#include "tokenizers/encoding/word_lookup.hpp"

#include <algorithm>

#include "tokenizers/encoding/word_placement.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {
namespace {

static_assert(WordTable::kLongestWord <= MergeLanes::kLongestWord);
static_assert(LookupScratch::kBatch <= kMostHomeSlotWords);

using Key = WordTable::Key;

class WordLookup {
 public:
  WordLookup(const EncodeContext& context, const char* text, std::span<const Span> words)
      : context_(context),
        table_(context.table),
        scratch_(context.workspace.lookup),
        text_(text),
        words_(words),
        homes_(table_.prepare(words.size())),
        entries_(scratch_.entries.room(words.size())) {}

  std::span<const WordEntry> run() {
    const std::span others = try_homes();
    if (!others.empty()) {
      find_others(others);
      encode_misses();
      for (const auto [word, first] : scratch_.repeats) entries_[word] = entries_[first];
    }
    return {entries_, words_.size()};
  }

 private:
  [[nodiscard]] std::string_view bytes_of(std::size_t word) const noexcept {
    return {text_ + words_[word].begin, words_[word].size()};
  }

  std::span<std::uint16_t> try_homes() {
    std::uint16_t* const others = scratch_.others.room(words_.size());
    return {others,
            context_.pipeline.kernel->try_home_slots(homes_, text_, words_, entries_, others)};
  }

  // Whether a word is long, or is found, cannot be predicted. So words are sorted into lists, by
  // writing each to every list and moving on in one.
  void find_others(std::span<std::uint16_t> others) {
    std::uint16_t* const long_words = scratch_.long_words.room(others.size());
    std::size_t longs = 0;
    for (std::size_t i = 0; i < others.size(); ++i) {
      const std::uint16_t word = others[i];
      long_words[longs] = others[i - longs] = word;
      longs += words_[word].size() > WordTable::kLongestKey ? 1 : 0;
    }
    Key* const long_keys = scratch_.keys.room(others.size());
    for (std::size_t i = 0; i < longs; ++i) {
      long_keys[i] =
          WordTable::long_key(bytes_of(long_words[i]).substr(0, WordTable::kLongestWord + 1));
      __builtin_prefetch(homes_[long_keys[i]]);
    }
    scratch_.misses.clear();
    scratch_.repeats.clear();
    scratch_.batch.words.clear();
    find_short(others.first(others.size() - longs), long_keys + longs);
    for (std::size_t i = 0; i < longs; ++i) table_.prefetch_spilled(long_keys[i]);
    for (std::size_t i = 0; i < longs; ++i) find_long(long_words[i], long_keys[i]);
  }

  // Each is beside its home, or a repeat of a miss, since a new word often comes again at once, or
  // a miss. `found` has room for their keys.
  void find_short(std::span<const std::uint16_t> words, Key* found) {
    LookupScratch::Miss* const misses = scratch_.misses.room(words.size());
    std::string_view* const missed_words = scratch_.batch.words.room(words.size());
    LookupScratch::Repeat* repeat = scratch_.repeats.room(words.size());
    const WordTable::Homes homes = homes_;
    std::size_t missed = 0;
    Key* found_end = found;
    for (const std::uint16_t word : words) {
      const std::string_view bytes = bytes_of(word);
      const Key key = short_key(bytes.data(), bytes.size());
      const WordSlot& beside = *homes.beside(homes[key]);
      const std::size_t is_found = beside.key == key ? 1 : 0;
      entries_[word] = beside.entry;
      *found_end = key;
      found_end += is_found;

      std::uint16_t& latest = scratch_.latest_misses[key.hash() >> LookupScratch::kMissHashShift];
      misses[missed] = {key, word};
      missed_words[missed] = bytes;
      const std::size_t earlier = std::min<std::size_t>(latest, missed);
      const std::size_t same = misses[earlier].key == key ? earlier : missed;
      latest = static_cast<std::uint16_t>(same);
      *repeat = {word, misses[same].word};
      const std::size_t is_repeat = same < missed ? 1 : 0;
      repeat += is_repeat;
      missed += 1 - is_found - is_repeat;
    }
    scratch_.misses.set_end(misses + missed);
    scratch_.batch.words.set_end(missed_words + missed);
    scratch_.repeats.set_end(repeat);
    for (; found < found_end; ++found) table_.bring_home(*found);
  }

  void find_long(std::uint16_t word, const Key& key) {
    const std::string_view bytes = bytes_of(word);
    if (bytes.size() > WordTable::kLongestWord) [[unlikely]] {
      entries_[word] = WordEntry::unknown();
      return;
    }
    if (const WordEntry* entry = table_.find(key, bytes)) {
      entries_[word] = *entry;
      return;
    }
    Buffer<LookupScratch::Miss>& misses = scratch_.misses;
    std::uint16_t& latest = scratch_.latest_misses[key.hash() >> LookupScratch::kMissHashShift];
    if (latest < misses.size() && misses[latest].key == key &&
        scratch_.batch.words[latest] == bytes) {
      scratch_.repeats.push_back({word, misses[latest].word});
      return;
    }
    latest = static_cast<std::uint16_t>(misses.size());
    misses.push_back({key, word});
    scratch_.batch.words.push_back(bytes);
  }

  void encode_misses() {
    if (scratch_.misses.empty()) return;
    WordBatch& batch = scratch_.batch;
    const bool has_stages = !context_.pipeline.word_stages.empty();
    if (has_stages && context_.tracks) {
      for (const LookupScratch::Miss& miss : scratch_.misses) {
        const std::uint32_t pieces = place_word(context_, bytes_of(miss.word));
        store_placed(miss, context_.workspace.placed_tokens, pieces);
      }
      return;
    }

    batch.tokens.clear();
    batch.ends.clear();
    if (has_stages) {
      for (const std::string_view word : batch.words) {
        encode_word(context_, word, batch.tokens);
        batch.ends.push_back(static_cast<std::uint32_t>(batch.tokens.size()));
      }
    } else {
      context_.pipeline.model->encode_all(batch, context_.workspace.model);
    }
    const WordToken* const all = batch.tokens.room(WordEntry::kInlineValues) - batch.tokens.size();
    for (std::size_t i = 0, begin = 0; i < batch.ends.size(); begin = batch.ends[i++]) {
      const std::span tokens(all + begin, all + batch.ends[i]);
      if (tokens.empty() && context_.pipeline.running_score != nullptr) [[unlikely]] {
        store_close_call(scratch_.misses[i]);
      } else if (context_.tracks) {
        store_ids_and_places(scratch_.misses[i], tokens);
      } else {
        store_ids(scratch_.misses[i], tokens);
      }
    }
  }

  [[nodiscard]] bool fits_inline(const LookupScratch::Miss& miss, std::size_t tokens) const {
    return tokens <= WordEntry::kInlineValues && words_[miss.word].size() <= WordTable::kLongestKey;
  }

  // Four tokens can be read, however few there are.
  void store_ids(const LookupScratch::Miss& miss, std::span<const WordToken> tokens) {
    if (fits_inline(miss, tokens.size())) {
      const WordToken* const four = tokens.data();
      store(miss, WordEntry::of({four[0].id, four[1].id, four[2].id, four[3].id & kIdLimit},
                                tokens.size()));
    } else {
      const std::span values = table_.spill(bytes_of(miss.word), tokens.size());
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = tokens[i].id;
      store_spilled(miss, values);
    }
  }

  // Four tokens can be read, however few there are.
  void store_ids_and_places(const LookupScratch::Miss& miss, std::span<const WordToken> tokens) {
    const std::string_view word = bytes_of(miss.word);
    // Bytes that stand in for a character with an affix can outnumber the word's.
    const auto placed = [all = tokens.data(),
                         last = static_cast<std::uint32_t>(word.size() - 1)](std::size_t i) {
      const auto [id, span] = all[i];
      return PlacedToken{id & kIdLimit, std::min(span.begin, last), std::min(span.end - 1, last),
                         0};
    };
    if (fits_inline(miss, tokens.size())) {
      const auto value = [&](std::size_t i) { return placed(i).inline_value(); };
      return store(miss, WordEntry::of({value(0), value(1), value(2), value(3)}, tokens.size()));
    }
    const auto values =
        tokens.empty() ? std::span<TokenId>() : table_.spill(word, 2 * tokens.size());
    for (std::size_t i = 0; i < values.size() / 2; ++i) {
      const PlacedToken token = placed(i);
      values[2 * i] = token.id;
      values[2 * i + 1] = token.place();
    }
    store_spilled(miss, values);
  }

  void store_placed(const LookupScratch::Miss& miss, std::span<const PlacedToken> tokens,
                    std::uint32_t pieces) {
    if (pieces == 1 && fits_inline(miss, tokens.size())) {
      WordEntry::Inline values{};
      std::ranges::transform(tokens, values.begin(), &PlacedToken::inline_value);
      store(miss, WordEntry::of(values, tokens.size()));
      return;
    }
    // A hit counts the pieces by its last token, so the last piece must have one.
    const bool can_spill = !tokens.empty() && tokens.back().word + 1 == pieces && pieces <= 0xFFFF;
    const auto values =
        can_spill ? table_.spill(bytes_of(miss.word), 2 * tokens.size()) : std::span<TokenId>();
    for (std::size_t i = 0; i < values.size() / 2; ++i) {
      values[2 * i] = tokens[i].id;
      values[2 * i + 1] = tokens[i].place();
    }
    store_spilled(miss, values);
  }

  void store_close_call(const LookupScratch::Miss& miss) {
    if (fits_inline(miss, 0)) return store(miss, WordEntry::unknown());
    const std::span none = table_.spill(bytes_of(miss.word), 0);
    entries_[miss.word] = WordEntry::unknown();
    if (none.data() != nullptr) store(miss, WordEntry::unknown(none));
  }

  void store_spilled(const LookupScratch::Miss& miss, std::span<const std::uint32_t> values) {
    if (values.empty()) {
      entries_[miss.word] = WordEntry::unknown();
    } else {
      store(miss, WordEntry::spilled(values));
    }
  }

  void store(const LookupScratch::Miss& miss, const WordEntry& entry) {
    entries_[miss.word] = entry;
    table_.insert(miss.key, entry);
  }

  const EncodeContext& context_;
  WordTable& table_;
  LookupScratch& scratch_;
  const char* text_;
  std::span<const Span> words_;
  WordTable::Homes homes_;
  WordEntry* entries_;
};

}  // namespace

std::span<const WordEntry> look_up_words(const EncodeContext& context, const char* text,
                                         std::span<const Span> words) {
  return WordLookup(context, text, words).run();
}

}  // namespace tokserve::tokenizers
