#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/model_files.hpp"

// The hashes that a model is known by, and may be pinned to. Each is a SHA-256 in hex.
namespace tokserve::sources {

// Of the files joined in the order of ModelFiles.
[[nodiscard]] std::string hash_of_files(const tokenizers::ModelFiles& files);
// Of the tokenizer's own file, or of its head if only that is read.
[[nodiscard]] std::string hash_of_vocabulary(const tokenizers::ModelFiles& files);

// `hash` is hash_of_files(files), which a load needs anyway.
[[nodiscard]] bool matches_pin(std::string_view pin, const tokenizers::ModelFiles& files,
                               std::string_view hash);

// A pin may be older than the reading of some files. If it is the hash of all the others, those are
// left out, so that one pin always means the same files. Returns their names.
std::vector<std::string_view> leave_out_unpinned(tokenizers::ModelFiles& files,
                                                 std::string_view pin);

}  // namespace tokserve::sources
