#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/tokenizer.hpp"

namespace tokserve {

struct LoadOptions {
  Kernel kernel = best_kernel();  // It must be supported.
  // False runs every component just as the file lists it: the twin that tests compare against.
  bool tuned = true;
};

// With `tables`, it appends there what was slow to build. Throws LoadError.
[[nodiscard]] std::shared_ptr<const Tokenizer> load_tokenizer(const ModelFiles& files,
                                                              const LoadOptions& options = {},
                                                              std::string* tables = nullptr);

// Raise it with any change to what the tables hold, to how they are laid out or hashed, or to the
// stages that the same files are read as.
inline constexpr std::uint32_t kTablesVersion = 2;

// Gives what load_tokenizer() did, without reading tokenizer.json. The tables are trusted: they
// must be the very bytes that it gave, for the same files and `tuned`, under this kTablesVersion
// and on this kind of machine. The kernel may differ.
[[nodiscard]] std::shared_ptr<const Tokenizer> restore_tokenizer(const ModelFiles& files,
                                                                 const LoadOptions& options,
                                                                 std::string_view tables);

}  // namespace tokserve
