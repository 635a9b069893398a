#pragma once

// The engine of tokserve, in your own process. It needs C++20.
//
//   const tokserve::Tokenizer tokenizer("models/bert");
//   const tokserve::Encoding encoding = tokenizer.encode("Hello world", {.max_length = 128});
//
// Options and results have the names and the meaning that they have in the server's POST /tokenize,
// /count and /chunk.
// Later releases may append members to the structs, so initialize those by name, as above.
// C++ wants the names in the order in which they stand here.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace tokserve::inline v1 {

using TokenId = std::uint32_t;

// A model's files cannot be used. The message names the file and the part at fault.
class LoadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A call has no right answer. The message names the option, text or id at fault.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A text, or a pair such as {question, context}. Each must be valid UTF-8 of less than 1 GiB.
// It keeps a copy of a text, unless that is given as a std::string_view, which must stay valid.
class Input {
  template <typename Text>
  static constexpr bool kIsText =
      std::is_convertible_v<const Text&, std::string_view> && !std::is_null_pointer_v<Text>;

 public:
  template <typename Text>
    requires kIsText<Text>
  Input(const Text& text) : text_(hold(text)) {}  // NOLINT(google-explicit-constructor)
  // A std::string_view parameter would also take {"a", "b"}, as the two ends of one text.
  template <typename Text, typename Pair>
    requires kIsText<Text> && kIsText<Pair>
  Input(const Text& text, const Pair& text_pair) : text_(hold(text)), text_pair_(hold(text_pair)) {}

  [[nodiscard]] std::string_view text() const { return view(text_); }
  [[nodiscard]] std::optional<std::string_view> text_pair() const {
    return text_pair_ ? std::optional(view(*text_pair_)) : std::nullopt;
  }

 private:
  using Held = std::variant<std::string_view, std::string>;

  template <typename Text>
  static Held hold(const Text& text) {
    if constexpr (std::is_same_v<Text, std::string_view>) {
      return text;
    } else {
      return std::string(std::string_view(text));
    }
  }
  static std::string_view view(const Held& held) {
    return std::visit([](const auto& text) { return std::string_view(text); }, held);
  }

  Held text_;
  std::optional<Held> text_pair_;
};

enum class Truncation : std::uint8_t { kDoNotTruncate, kLongestFirst, kOnlyFirst, kOnlySecond };
enum class Padding : std::uint8_t { kDoNotPad, kLongest, kMaxLength };
enum class Side : std::uint8_t { kLeft, kRight };
enum class OffsetUnit : std::uint8_t { kChar, kByte, kUtf16 };  // kChar is a code point.
enum class ChunkFormat : std::uint8_t { kText, kMarkdown, kCode };

// An empty optional takes its value from the model's files, unless its comment says otherwise.
struct EncodeOptions {
  bool add_special_tokens = true;
  // Reads a special token's spelling as ordinary text. Set it for text that you do not trust.
  std::optional<bool> split_special_tokens = {};
  std::optional<bool> add_prefix_space = {};  // Only where the pre-tokenizer is ByteLevel alone.

  // If empty: kLongestFirst where max_length is set and padding is empty, else off.
  std::optional<Truncation> truncation = {};
  std::optional<Padding> padding = {};                 // If empty: off.
  std::optional<std::size_t> max_length = {};          // Special tokens included.
  std::optional<std::size_t> pad_to_multiple_of = {};  // If empty: no rounding.
  std::optional<Side> truncation_side = {};
  std::optional<Side> padding_side = {};
  std::optional<std::string> pad_token = {};
  bool return_overflowing_tokens = false;  // Keeps what is cut off, in Encoding::overflowing.
  std::size_t stride = 0;                  // The tokens that neighbouring windows share.

  // Each fills the Encoding's member of that name, which otherwise stays empty.
  std::optional<bool> return_token_type_ids = {};
  std::optional<bool> return_attention_mask = {};
  bool return_special_tokens_mask = false;
  bool return_offsets_mapping = false;
  bool return_tokens = false;
  bool return_word_ids = false;
  bool return_sequence_ids = false;
  OffsetUnit offset_unit = OffsetUnit::kChar;  // Use kByte to index a std::string.

  // Only for encode_chat(). They fill Encoding::assistant_masks and Encoding::labels.
  bool return_assistant_tokens_mask = false;
  bool return_labels = false;
};

struct DecodeOptions {
  bool skip_special_tokens = false;
};

struct LoadOptions {
  // The most memory for the word cache of each calling thread. 0 turns it off, which is slower.
  std::size_t cache_bytes = std::size_t{64} << 20U;
};

struct SourceOptions {
  // For downloads and compiled tables. If empty: the program's, so `tokserve pull` can fill it.
  std::filesystem::path cache_dir = {};
  bool compiled_cache =
      true;                 // Stores the model's tables there, so that it loads faster next time.
  std::string sha256 = {};  // What the hash of its files must be, as `tokserve pull` prints it.
  std::string chat_template = {};  // In place of the model's own: Jinja, or a file's path.
  // For a rank file that is not known by its content: the name of the encoding that it is of, or
  // the regex that splits text and the special tokens with their ids.
  std::string encoding = {};
  std::string pattern = {};
  std::map<std::string, std::uint32_t> special_tokens = {};
};

struct ChatMessage {
  std::string role;
  std::string content;
};

// A conversation, as apply_chat_template() of `transformers` takes it. A member that ends in _json
// holds JSON text, or is empty.
struct ChatInput {
  std::vector<ChatMessage> messages = {};
  std::string messages_json = {};  // In their place, for messages with tool calls, parts or more.
  std::string tools_json = {};     // A list of objects, as is the next.
  std::string documents_json = {};
  std::string chat_template_kwargs_json = {};  // An object of further variables for the template.
  bool add_generation_prompt = false;   // Ends the prompt with the start of the assistant's turn.
  bool continue_final_message = false;  // Ends it right after the final message's content.
  // The template writes its own, so this one counts and not that of EncodeOptions.
  bool add_special_tokens = false;
  // Lets the strings above spell control tokens. Set it only for text that you trust.
  bool parse_control_tokens = false;
};

struct ChunkOptions {
  // Of a chunk, its prefix and special tokens included. If empty: the model's length.
  std::optional<std::size_t> max_tokens = {};
  std::size_t overlap_tokens = 0;  // The most that a chunk repeats of the one before.
  std::string prefix = {};         // What you will put before each chunk, such as "passage: ".
  std::optional<std::size_t> max_chunks = {};  // If empty: all of them.
  bool return_input_ids = false;

  // As in EncodeOptions.
  bool add_special_tokens = true;
  std::optional<bool> split_special_tokens = {};
  std::optional<bool> add_prefix_space = {};
  OffsetUnit offset_unit = OffsetUnit::kChar;

  ChunkFormat format = ChunkFormat::kText;
};

// A range of the original text, the end excluded.
struct Offset {
  std::uint32_t start = 0;
  std::uint32_t end = 0;

  friend bool operator==(const Offset&, const Offset&) = default;
};

// One row of tokens, as parallel arrays. It owns them. Added special tokens and padding have the
// offset {0, 0}, and no word or sequence.
struct Encoding {
  std::vector<TokenId> input_ids;
  std::vector<std::uint32_t> token_type_ids;
  std::vector<std::uint8_t> attention_mask;       // 0 for padding.
  std::vector<std::uint8_t> special_tokens_mask;  // 1 for added special tokens and padding.
  std::vector<Offset> offset_mapping;
  std::vector<std::string> tokens;
  std::vector<std::optional<std::uint32_t>> word_ids;
  std::vector<std::optional<std::uint32_t>> sequence_ids;  // 0 for the text, 1 for its pair.

  bool truncated = false;             // The input did not fit in one row.
  std::vector<Encoding> overflowing;  // The windows after this, the first.

  std::vector<std::uint8_t> assistant_masks;  // 1 for the tokens that the assistant generates.
  std::vector<std::int32_t> labels;           // Their ids, and -100 for all other tokens.
};

struct TextChunk {
  std::string text;                // Without the prefix.
  Offset offset;                   // Where it is in the original.
  std::size_t count = 0;           // The tokens of the prefix and the text, special ones included.
  std::vector<TokenId> input_ids;  // Those, if they were asked for.
  std::vector<std::string> headings;  // Of Markdown: those above it, outermost first.
};

// Gives the text of ids as they come. Its pieces, with that of flush(), join to what decode() gives
// for all the ids. One thread may use it at a time, and it may outlive its Tokenizer.
class DecodeStream {
 public:
  DecodeStream(DecodeStream&& other) noexcept;  // Then `other` may only be assigned or destroyed.
  DecodeStream& operator=(DecodeStream&& other) noexcept;
  ~DecodeStream();

  // Returns the new text that no later id can change: whole characters, and maybe none.
  // Throws InputError for an id outside the vocabulary, and is then as it was.
  [[nodiscard]] std::string step(TokenId id);
  [[nodiscard]] std::string step(std::span<const TokenId> ids);
  // Returns the text that is still held back. The stream then starts anew, with no prompt.
  [[nodiscard]] std::string flush();

 private:
  friend class Tokenizer;
  struct Impl;

  explicit DecodeStream(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

// A loaded model. No call changes an answer of another, so any number of threads may share one,
// each with its own options. Calls do not wait for each other. Copies are cheap and share it all.
class Tokenizer {
 public:
  // Reads a model's folder, or a tokenizer.json with the config files that stand beside it.
  // It never downloads or stores anything. Throws LoadError.
  explicit Tokenizer(const std::filesystem::path& path, const LoadOptions& options = {});
  // Loads whatever `tokserve --model` does: a path, a hub name, or an https://, gs:// or s3://
  // address. It blocks while it downloads. Throws LoadError.
  [[nodiscard]] static Tokenizer from_source(std::string_view source,
                                             const SourceOptions& source_options = {},
                                             const LoadOptions& options = {});
  Tokenizer(const Tokenizer&) = default;  // A move copies too, so no Tokenizer is ever empty.
  Tokenizer& operator=(const Tokenizer&) = default;

  // An empty second text is no pair here, as in `transformers`. Throws InputError.
  [[nodiscard]] Encoding encode(const Input& input, const EncodeOptions& options = {}) const;
  // Gives an Encoding for each input, all made on the calling thread. Throws InputError.
  [[nodiscard]] std::vector<Encoding> encode_batch(const std::vector<Input>& inputs,
                                                   const EncodeOptions& options = {}) const;
  // Applies the model's chat template, and encodes the prompt. Throws InputError.
  [[nodiscard]] Encoding encode_chat(const ChatInput& input,
                                     const EncodeOptions& options = {}) const;
  // The prompt alone. As text it no longer tells who spelled a control token, so for its ids use
  // encode_chat(). Throws InputError.
  [[nodiscard]] std::string render_chat(const ChatInput& input) const;

  // The tokens of the whole input: the options that cut, pad or return have no effect here.
  // They throw InputError.
  [[nodiscard]] std::size_t count(const Input& input, const EncodeOptions& options = {}) const;
  // For cl100k_base or o200k_base without a template, it follows OpenAI's published rule.
  [[nodiscard]] std::size_t count_chat(const ChatInput& input,
                                       const EncodeOptions& options = {}) const;
  // Cuts a text into chunks that fit, at the best places of its format. Throws InputError.
  [[nodiscard]] std::vector<TextChunk> chunk(std::string_view text,
                                             const ChunkOptions& options = {}) const;

  // Gives valid UTF-8. Throws InputError for an id outside the vocabulary.
  [[nodiscard]] std::string decode(std::span<const TokenId> ids,
                                   const DecodeOptions& options = {}) const;
  // The stream leaves out the text of the prompt, but decodes what follows as it stands after that.
  // Throws InputError.
  [[nodiscard]] DecodeStream decode_stream(const DecodeOptions& options = {},
                                           std::span<const TokenId> prompt = {}) const;

  // These know added tokens too.
  [[nodiscard]] std::optional<TokenId> token_to_id(std::string_view token) const;
  [[nodiscard]] std::optional<std::string> id_to_token(TokenId id) const;
  [[nodiscard]] std::size_t vocabulary_size() const;

  [[nodiscard]] std::optional<std::size_t> model_max_length() const;
  // What was odd about the files, such as a config that disagrees with tokenizer.json.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  class Impl;

  Tokenizer() = default;

  std::shared_ptr<const Impl> impl_;
};

}  // namespace tokserve::inline v1
#pragma GCC visibility pop
