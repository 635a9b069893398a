#include "tokenizers/formats/model_files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "tokenizers/errors.hpp"

namespace tokserve {
namespace {

namespace fs = std::filesystem;

ModelFile read_file(const fs::path& path) {
  const auto fail = [&path] {
    throw LoadError(path.string() +
                    ": it cannot be read: " + std::generic_category().message(errno));
  };
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail();
  ModelFile file{path.string(), {}};
  std::error_code unknown_size;
  if (const auto size = fs::file_size(path, unknown_size); !unknown_size)
    file.content.reserve(size);
  std::array<char, 65536> chunk{};
  while (stream.read(chunk.data(), chunk.size()) || stream.gcount() > 0) {
    file.content.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (stream.bad()) fail();
  return file;
}

std::optional<ModelFile> read_if_present(const fs::path& path) {
  // A link that leads nowhere is a file that should be there.
  std::error_code ignored;
  if (fs::symlink_status(path, ignored).type() == fs::file_type::not_found) return std::nullopt;
  return read_file(path);
}

constexpr std::array kOptionalMembers = {&ModelFiles::tokenizer_config,
                                         &ModelFiles::special_tokens_map,
                                         &ModelFiles::config,
                                         &ModelFiles::sentence_bert_config,
                                         &ModelFiles::chat_template_jinja,
                                         &ModelFiles::chat_template_json,
                                         &ModelFiles::tool_use_template};
static_assert(kOptionalMembers.size() == ModelFiles::kOptionalNames.size());

}  // namespace

std::vector<std::string_view> ModelFiles::contents() const {
  std::vector<std::string_view> all = {tokenizer.content};
  for (const auto member : kOptionalMembers) {
    if (const auto& file = this->*member) all.emplace_back(file->content);
  }
  return all;
}

ModelFiles assemble_model_files(FoundFiles found, std::string_view source) {
  const auto tokenizer = found.find(ModelFiles::kTokenizerName);
  if (tokenizer == found.end()) throw LoadError(std::string(source) + " has no tokenizer.json");
  ModelFiles files{std::move(tokenizer->second)};
  for (std::size_t i = 0; i < kOptionalMembers.size(); ++i) {
    const auto file = found.find(ModelFiles::kOptionalNames[i]);
    if (file != found.end()) files.*kOptionalMembers[i] = std::move(file->second);
  }
  return files;
}

ModelFiles read_model_files(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  FoundFiles found;
  found.emplace(ModelFiles::kTokenizerName,
                read_file(is_folder ? path / ModelFiles::kTokenizerName : path));
  for (const std::string_view name : ModelFiles::kOptionalNames) {
    if (auto file = read_if_present(folder / name)) found.emplace(name, std::move(*file));
  }
  return assemble_model_files(std::move(found), path.string());
}

}  // namespace tokserve
