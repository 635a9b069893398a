#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tokenizers/compile/load_options.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve::tokenizers {

// Reads the files into a TokenizerSpec, lays the config files over it, and compiles it. With
// `tables`, it appends there the spec as it was read, and the compiled model. Throws LoadError.
[[nodiscard]] std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files,
                                                              const LoadOptions& options = {},
                                                              std::string* tables = nullptr);

// Raise it with any change to what the tables hold, to how they are laid out or hashed, or to the
// spec and the stages that the same files come to.
inline constexpr std::uint32_t kTablesVersion = 8;

// Gives what load_tokenizer() did, from the config files alone. The tables are trusted: they
// must be the very bytes that it gave, for the same files and `tuned`, under this kTablesVersion
// and on this kind of machine. The kernel may differ.
[[nodiscard]] std::shared_ptr<const Tokenizer> restore_tokenizer(const ModelFiles& files,
                                                                 const LoadOptions& options,
                                                                 std::string_view tables);

}  // namespace tokserve::tokenizers
