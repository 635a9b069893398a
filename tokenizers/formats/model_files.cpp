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

}  // namespace

ModelFiles read_model_files(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  const auto& [tokenizer_config, special_tokens_map, config] = ModelFiles::kOptionalNames;
  return {read_file(is_folder ? path / ModelFiles::kTokenizerName : path),
          read_if_present(folder / tokenizer_config), read_if_present(folder / special_tokens_map),
          read_if_present(folder / config)};
}

}  // namespace tokserve
