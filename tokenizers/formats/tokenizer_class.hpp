#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Much of what a config file means lies in the code of a class of transformers, and differs between
// its versions 4.57 and 5.17. scripts/make_tokenizer_classes.py finds out what each class does.
namespace tokserve::tokenizers {

// The special tokens that any config may name, in the order that transformers adds them.
inline constexpr std::array<std::string_view, 7> kTokenRoles = {
    "bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"};
inline constexpr std::size_t kPadRole = 4;
inline constexpr std::size_t kMaskRole = 6;

// The fields of a tokenizer.json that a class may set from its config.
enum class Switch : std::uint8_t {
  kLowercase,
  kStripAccents,  // Off by default means that it goes by kLowercase.
  kChineseChars,
  kPrefixSpace,           // Of a ByteLevel pre-tokenizer.
  kProcessorPrefixSpace,  // Of RobertaProcessing, as is the next.
  kTrimOffsets,
};

enum class SwitchUse : std::uint8_t {
  kIgnores,  // The file's value stays.
  kOff,      // It takes the config's value, and is off without one.
  kOn,       // The same, but on.
  kOther,    // It makes another component, or refuses the file.
};

// What one version's class does with a tokenizer.json.
struct ClassTraits {
  enum Flag : unsigned {
    kPadsLeft = 1U << 0U,
    kReturnsTypeIds = 1U << 1U,
    kReturnsMask = 1U << 2U,
    kRebuilds = 1U << 3U,          // It starts from the vocabulary, without the added tokens.
    kStripsBeforeMask = 1U << 4U,  // A mask token that is given as a string gets `lstrip`.
    kAddsExtraIds = 1U << 5U,      // <extra_id_0> and so on.
    kFollowsAddBos = 1U << 6U,     // add_bos_token and add_eos_token replace the post-processor.
    kPutsNoTokens =
        1U << 7U,  // By default, around a text, whatever the file's post-processor does.
    kPutsBosFirst = 1U << 8U,  // The same, but for the bos token.
    kResetsListed = 1U << 9U,  // In the end each listed token is special, without other flags.
    kResetsNamed = 1U << 10U,  // The same for those that have a role.
    // Where its own list goes beside one that the config gives. With neither, it is dropped then.
    kListsOwnFirst = 1U << 11U,
    kListsOwnLast = 1U << 12U,
  };

  std::string_view name;                                    // Without "Fast".
  std::array<std::string_view, kTokenRoles.size()> tokens;  // By role; empty where it has none.
  std::array<SwitchUse, 6> switches;
  unsigned flags;
  std::string_view listed;  // Its special tokens without a role, with spaces between them.
  std::string_view named;   // Likewise those with a role of its own, such as prefix_token.

  [[nodiscard]] bool has(Flag flag) const noexcept { return (flags & flag) != 0; }
  [[nodiscard]] SwitchUse use_of(Switch which) const noexcept {
    return switches[static_cast<std::size_t>(which)];
  }
};

// The class that AutoTokenizer picks in each version. The traits are static.
struct TokenizerClass {
  const ClassTraits* in_4;
  const ClassTraits* in_5;

  // These give nothing where the versions differ.
  [[nodiscard]] std::optional<bool> agreed(ClassTraits::Flag flag) const noexcept;
  // The value that takes the place of the file's. `given` is the config's.
  [[nodiscard]] std::optional<bool> agreed(Switch which, std::optional<bool> given) const noexcept;

  [[nodiscard]] bool either_takes(Switch which) const noexcept;
};

// How a model's files name its class. Each is empty if they do not say.
struct ClassNames {
  std::string tokenizer_class;  // From tokenizer_config.json, or else from config.json.
  std::string model_type;
};

// The class that takes a tokenizer.json as it is.
inline constexpr std::string_view kGenericClass = "PreTrainedTokenizer";

// Gives nothing if either version has no such class for a tokenizer.json.
[[nodiscard]] std::optional<TokenizerClass> find_tokenizer_class(const ClassNames& names);

// The name, without "Fast", of the class that reads a model which has no tokenizer.json. It is
// that of version 5, or the named one where 5 would take the generic class. It may be empty.
[[nodiscard]] std::string class_without_tokenizer_json(const ClassNames& names);

// The name, without "Fast", of the class that version 5 picks. It may be empty.
[[nodiscard]] std::string class_in_version_5(const ClassNames& names);
// Null if it has no such class for a tokenizer.json.
[[nodiscard]] const ClassTraits* traits_in_version_5(std::string_view class_name);

// Whether the class is written in Python alone, so that no tokenizer.json can be made of it.
[[nodiscard]] bool is_python_only(std::string_view class_name);

}  // namespace tokserve::tokenizers
