#include "core/sources/files_hash.hpp"

#include "core/sources/sha256.hpp"

namespace tokserve {

std::string hash_of_files(const ModelFiles& files) { return sha256_hex(files.contents()); }

std::string hash_of_vocabulary(const ModelFiles& files) {
  return sha256_hex(files.contents().front());
}

bool matches_pin(std::string_view pin, const ModelFiles& files, std::string_view hash) {
  return pin == hash || pin == hash_of_vocabulary(files);
}

}  // namespace tokserve
