#include "tokenizers/encoding/word_encoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace tokserve {
namespace {

using Values = std::span<const std::uint32_t>;

std::string_view bytes_of(const TextView& text, Span span) noexcept {
  return {text.bytes.data() + span.begin, span.size()};
}

// Runs the word stages and the model. Calls visit(piece, tokens) for each piece that they make.
template <typename Visit>
void encode_afresh(const EncodeContext& context, std::string_view word, Visit visit) {
  Workspace& workspace = context.workspace;
  const auto encode = [&](const TextView& piece) {
    if (piece.size() > WordTable::kLongestWord && context.pipeline.model->works_on_each_byte()) {
      context.expect_scratch(piece.size(),
                             context.tracks ? 80 : 44);  // The most that `scaling` shows.
    }
    workspace.word_tokens.clear();
    context.pipeline.model->encode(piece.bytes, workspace.model, workspace.word_tokens);
    visit(piece, std::span<const WordToken>(workspace.word_tokens));
  };
  if (context.pipeline.word_stages.empty()) {
    encode(TextView{word});
    return;
  }
  Pieces& pieces = workspace.word_pieces;
  pieces.start(TextView{word});
  PreTokenizerCall call;
  call.track_origins = context.tracks;
  for (const PreTokenizerPtr& stage : context.pipeline.word_stages) stage->apply(pieces, call);
  for (const Span piece : pieces.spans) encode(pieces.text.slice(piece));
}

// A writer turns cached values into tokens, and says what to cache for a new word. Between
// open() and close() it holds the end of the output in a register, and takes only add_inline().
class IdWriter {
 public:
  explicit IdWriter(const EncodeContext& context) : context_(context), ids_(context.tokens.ids) {}

  using Cursor = TokenId*;
  Cursor open(std::size_t words) { return ids_.room(words * WordTable::kInlineValues); }
  void close(Cursor end) noexcept { ids_.set_end(end); }

  // Storing all four and moving on by the count needs no branch.
  static void add_inline(Cursor& out, Span /*word*/, const WordTable::Slot& slot) noexcept {
    const std::uint32_t count = slot.inline_count();
    const std::uint32_t last = slot.values.back() & WordTable::kValueMask;
    std::memcpy(out, slot.values.data(), sizeof slot.values);
    out[WordTable::kInlineValues - 1] = last;
    out += count;
  }

  void add_cached(Span /*word*/, Values values) { ids_.append(values); }

  std::optional<Values> add_new(Span /*word*/, std::string_view bytes) {
    const std::size_t before = ids_.size();
    encode_afresh(
        context_, bytes, [this](const TextView& /*piece*/, std::span<const WordToken> tokens) {
          ids_.set_end(
              std::ranges::transform(tokens, ids_.room(tokens.size()), &WordToken::id).out);
        });
    return Values(ids_).subspan(before);
  }

 private:
  const EncodeContext& context_;
  Buffer<TokenId>& ids_;
};

// Caches two values for a token: its id, then a byte each for its first byte, last byte and word.
class TrackedWriter {
 public:
  TrackedWriter(const EncodeContext& context, const TextView& text, std::uint32_t word_id,
                bool are_parts)
      : context_(context),
        tokens_(context.tokens),
        text_(text),
        word_id_(word_id),
        word_step_(are_parts ? 0 : 1) {}

  struct Cursor {
    TokenId* id;
    Offset* offset;
    std::uint32_t* word;
    std::uint32_t word_id;
  };

  Cursor open(std::size_t words) { return open_tokens(words * WordTable::kInlineValues / 2); }
  void close(const Cursor& end) noexcept {
    tokens_.ids.set_end(end.id);
    tokens_.offsets.set_end(end.offset);
    tokens_.word_ids.set_end(end.word);
    word_id_ = end.word_id;
  }

  void add_inline(Cursor& out, Span word, const WordTable::Slot& slot) const noexcept {
    const PlacedToken first = unpack(slot.values[0], slot.values[1]);
    const PlacedToken second =
        unpack(slot.values[2], slot.values[3]);  // All zero if there is none.
    const std::size_t count = slot.inline_count() / 2;
    write(out, 0, word, first);
    write(out, 1, word, second);
    advance(out, count, second.word + 1);
  }

  void add_cached(Span word, Values values) {
    Cursor out = open_tokens(values.size() / 2);
    for (std::size_t i = 0; i < values.size(); i += 2)
      write(out, i / 2, word, unpack(values[i], values[i + 1]));
    advance(out, values.size() / 2, unpack(0, values.back()).word + 1);
    close(out);
  }

  std::optional<Values> add_new(Span word, std::string_view bytes) {
    const std::uint32_t words = place_tokens(bytes);
    const Buffer<PlacedToken>& placed = context_.workspace.placed_tokens;
    Cursor out = open_tokens(placed.size());
    for (std::size_t i = 0; i < placed.size(); ++i) write(out, i, word, placed[i]);
    advance(out, placed.size(), words);
    close(out);

    // A hit counts words by its last token, so the first and last must each have one.
    if (placed.empty() || placed[0].word != 0 || placed.back().word + 1 != words ||
        std::max<std::size_t>(bytes.size(), words) > WordTable::kLongestWord) {
      return std::nullopt;
    }
    Buffer<std::uint32_t>& packed = context_.workspace.packed_tokens;
    packed.clear();
    for (const PlacedToken& token : placed) {
      packed.push_back(token.id);
      packed.push_back(token.first_byte | token.last_byte << 8U | token.word << 16U);
    }
    return Values(packed);
  }

  [[nodiscard]] std::uint32_t word_id() const noexcept { return word_id_; }

 private:
  static PlacedToken unpack(TokenId id, std::uint32_t place) noexcept {
    return {id, place & 0xFFU, place >> 8U & 0xFFU, place >> 16U & 0xFFU};
  }

  Cursor open_tokens(std::size_t count) {
    return {tokens_.ids.room(count), tokens_.offsets.room(count), tokens_.word_ids.room(count),
            word_id_};
  }

  void write(const Cursor& out, std::size_t i, Span word, const PlacedToken& token) const noexcept {
    out.id[i] = token.id;
    out.offset[i] = {text_.origin(word.begin + token.first_byte),
                     text_.origin(word.begin + token.last_byte)};
    out.word[i] = out.word_id + token.word;
  }

  void advance(Cursor& out, std::size_t tokens, std::uint32_t words) const noexcept {
    out = {out.id + tokens, out.offset + tokens, out.word + tokens,
           out.word_id + words * word_step_};
  }

  // Fills Workspace::placed_tokens, and returns the count of words.
  std::uint32_t place_tokens(std::string_view bytes) {
    Buffer<PlacedToken>& placed = context_.workspace.placed_tokens;
    placed.clear();
    const auto spelled_id =
        context_.spells ? context_.pipeline.model->id_spelled_by_text() : std::nullopt;
    std::uint32_t words = 0;
    encode_afresh(context_, bytes, [&](const TextView& piece, std::span<const WordToken> tokens) {
      // Bytes that stand in for a character with an affix can outnumber the piece's.
      const auto origin = [&piece](std::size_t i) {
        return piece.origin(std::min(i, piece.size() - 1));
      };
      for (const WordToken& token : tokens) {
        if (token.id == spelled_id) {
          tokens_.spellings.push_back(
              {tokens_.size() + placed.size(), std::string(bytes_of(piece, token.span))});
        }
        placed.push_back({token.id, origin(token.span.begin), origin(token.span.end - 1), words});
      }
      ++words;
    });
    return words;
  }

  const EncodeContext& context_;
  Tokens& tokens_;
  TextView text_;
  std::uint32_t word_id_;
  std::uint32_t word_step_;
};

template <typename Writer>
[[gnu::noinline]] void add_slowly(WordTable& table, const WordTable::Key& key, Span word,
                                  std::string_view bytes, Writer& writer) {
  if (const auto cached = table.find(key, bytes)) {
    writer.add_cached(word, *cached);
  } else if (const auto values = writer.add_new(word, bytes)) {
    table.insert(key, bytes, *values);
  }
}

// Keys first, then lookups: by the time a slot is needed, its prefetch has brought it in.
template <typename Writer>
void add_batch(WordTable& table, const TextView& text, std::span<const Span> words,
               Writer& writer) {
  constexpr std::size_t kBatch = 128;
  std::array<WordTable::Key, kBatch> keys;
  std::array<const WordTable::Slot*, kBatch> slots;
  const char* const bytes = text.bytes.data();
  for (; !words.empty(); words = words.subspan(std::min(kBatch, words.size()))) {
    const std::size_t count = std::min(kBatch, words.size());
    const WordTable::Homes homes = table.prepare(count);
    for (std::size_t i = 0; i < count; ++i) {
      const WordTable::Key key = WordTable::key_of({bytes + words[i].begin, words[i].size()});
      keys[i] = key;
      slots[i] = homes[key];
      __builtin_prefetch(slots[i]);
    }
    auto out = writer.open(count);
    for (std::size_t i = 0; i < count; ++i) {
      if (slots[i]->holds_inline(keys[i])) [[likely]] {
        writer.add_inline(out, words[i], *slots[i]);
      } else {
        writer.close(out);
        add_slowly(table, keys[i], words[i], bytes_of(text, words[i]), writer);
        out = writer.open(count);
      }
    }
    writer.close(out);
  }
}

template <typename Writer>
void add_words(const EncodeContext& context, const TextView& text, std::span<const Span> words,
               Writer& writer) {
  // The cache holds no strings, so it cannot give a token that is spelled by its text.
  if (context.table.is_on() && !(context.spells && context.pipeline.model->id_spelled_by_text())) {
    add_batch(context.table, text, words, writer);
  } else {
    for (const Span word : words) writer.add_new(word, bytes_of(text, word));
  }
}

}  // namespace

void append_ids(const EncodeContext& context, const TextView& text, std::span<const Span> words) {
  IdWriter writer(context);
  add_words(context, text, words, writer);
}

std::uint32_t append_tracked(const EncodeContext& context, const TextView& text,
                             std::span<const Span> words, std::uint32_t word_id, bool are_parts) {
  TrackedWriter writer(context, text, word_id, are_parts);
  add_words(context, text, words, writer);
  return writer.word_id() + (are_parts ? 1 : 0);
}

}  // namespace tokserve
