#include "sources/files_hash.hpp"

#include <ranges>

#include "sources/file_names.hpp"
#include "sources/sha256.hpp"

namespace tokserve::sources {

std::string hash_of_files(const tokenizers::ModelFiles& files) {
  return sha256_hex(files.contents());
}

std::string hash_of_vocabulary(const tokenizers::ModelFiles& files) {
  return sha256_hex(files.contents().front());
}

bool matches_pin(std::string_view pin, const tokenizers::ModelFiles& files, std::string_view hash) {
  return pin == hash || pin == hash_of_vocabulary(files);
}

std::vector<std::string_view> leave_out_unpinned(tokenizers::ModelFiles& files,
                                                 std::string_view pin) {
  // The first release read no other formats.
  const bool may_be_old = files.class_arguments || !files.is_configured;
  if (pin.empty() || !may_be_old) return {};
  std::vector<std::string_view> contents = files.contents();
  std::vector<std::string_view> names;
  for (const std::string_view name : std::views::reverse(tokenizers::ModelFiles::kOptionalNames)) {
    const tokenizers::ModelFile* const file = files.find(name);
    const bool was_always_read = files.class_arguments && is_vocabulary_name(name);
    if (file == nullptr || !is_later_addition(name) || was_always_read) continue;
    if (names.empty() && pin == sha256_hex(contents)) return {};
    std::erase_if(contents, [file](std::string_view content) {
      return content.data() == file->content.data();
    });
    names.insert(names.begin(), name);
    if (pin != sha256_hex(contents)) continue;
    for (const std::string_view unpinned : names) files.leave_out(unpinned);
    return names;
  }
  return {};
}

}  // namespace tokserve::sources
