#include "tokenizers/formats/model_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/vocabulary_files/assemble.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"

namespace tokserve::tokenizers {
namespace {

namespace fs = std::filesystem;

// Returns whether it reached the end; if not, errno says why.
bool read_to_end(int descriptor, std::string& content) {
  // A string zeroes what it grows by, which costs little if the read then finds it in the cache.
  constexpr std::size_t kStepBytes = std::size_t{256} << 10U;
  constexpr std::size_t kSpareBytes = 64;  // A parser that works in place reads past the end.
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return false;
  // One byte more, for the read that finds the end. A pipe has no size, and a file may grow.
  std::size_t room = static_cast<std::size_t>(status.st_size) + 1;
  for (std::size_t filled = 0;;) {
    if (filled == room) room = 2 * room + kStepBytes;
    content.reserve(room + kSpareBytes);
    content.resize(std::min(room, filled + kStepBytes));
    const ssize_t count = read(descriptor, content.data() + filled, content.size() - filled);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) filled += static_cast<std::size_t>(count);
    if (count == 0) {
      content.resize(filled);
      return true;
    }
  }
}

ModelFile read_file(const fs::path& path) {
  struct OpenFile {
    int descriptor;
    ~OpenFile() {
      if (descriptor >= 0) close(descriptor);
    }
  };
  ModelFile file{path.string(), {}};
  const OpenFile opened{open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (opened.descriptor >= 0 && read_to_end(opened.descriptor, file.content)) return file;
  const std::string reason = std::generic_category().message(errno);
  throw LoadError(file.name + ": it cannot be read: " + reason);
}

bool is_present(const fs::path& path) {
  // A link that leads nowhere is a file that should be there.
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

void read_those_present(const fs::path& folder, std::span<const std::string_view> names,
                        FoundFiles& found) {
  for (const std::string_view name : names) {
    if (is_present(folder / name)) found.emplace(name, read_file(folder / name));
  }
}

// The file of the first format that the folder has, or else the tokenizer.json that it lacks.
fs::path tokenizer_in(const fs::path& folder) {
  for (const TokenizerFormat& format : kFormats) {
    if (!format.usual_name.empty() && is_present(folder / format.usual_name))
      return folder / format.usual_name;
  }
  return folder / ModelFiles::kTokenizerName;
}

bool is_named(const ModelFile& file, std::string_view name) {
  return file.name == name || file.name.ends_with("/" + std::string(name));
}

bool is_sentencepiece(const fs::path& path) {
  return path.extension() == ".model" || path.extension() == ".spm";
}

bool is_vocabulary_file(const fs::path& path) {
  return is_sentencepiece(path) ||
         std::ranges::count(ModelFiles::kVocabularyNames, path.filename().string()) > 0;
}

bool holds_sentencepiece(const fs::path& folder) {
  std::error_code ignored;
  return std::any_of(fs::directory_iterator(folder, ignored), {},
                     [](const fs::directory_entry& entry) { return is_sentencepiece(entry); });
}

constexpr std::array kOptionalMembers = {&ModelFiles::tokenizer_config,
                                         &ModelFiles::special_tokens_map,
                                         &ModelFiles::config,
                                         &ModelFiles::sentence_bert_config,
                                         &ModelFiles::chat_template_jinja,
                                         &ModelFiles::chat_template_json,
                                         &ModelFiles::tool_use_template,
                                         &ModelFiles::added_tokens};
static_assert(kOptionalMembers.size() == ModelFiles::kOptionalNames.size());

ModelFiles with_optional_files(const FoundFiles& found) {
  ModelFiles files;
  for (std::size_t i = 0; i < kOptionalMembers.size(); ++i) {
    const auto file = found.find(ModelFiles::kOptionalNames[i]);
    if (file != found.end()) files.*kOptionalMembers[i] = file->second;
  }
  return files;
}

}  // namespace

std::vector<std::string_view> ModelFiles::contents() const {
  std::vector<std::string_view> all;
  all.reserve(1 + kOptionalMembers.size());
  for (const ModelFile& file : originals) all.emplace_back(file.content);
  if (!all.empty()) return all;
  all.emplace_back(tokenizer.content);
  for (const auto member : kOptionalMembers) {
    if (const auto& file = this->*member) all.emplace_back(file->content);
  }
  return all;
}

const ModelFile* ModelFiles::find(std::string_view name) const {
  for (const ModelFile& file : originals) {
    if (is_named(file, name)) return &file;
  }
  if (!originals.empty()) return nullptr;
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    const auto& file = this->*kOptionalMembers[i];
    if (kOptionalNames[i] == name && file) return &*file;
  }
  return name == kTokenizerName ? &tokenizer : nullptr;
}

void ModelFiles::leave_out(std::string_view name) {
  std::erase_if(originals, [name](const ModelFile& file) { return is_named(file, name); });
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    if (kOptionalNames[i] == name) (this->*kOptionalMembers[i]).reset();
  }
}

ModelFiles assemble_model_files(FoundFiles found, std::string_view source) {
  ModelFiles files = with_optional_files(found);
  for (const TokenizerFormat& format : kFormats) {
    if (const auto tokenizer = found.find(format.usual_name); tokenizer != found.end()) {
      files.tokenizer = std::move(tokenizer->second);
      return files;
    }
  }
  assemble_vocabulary_files(std::move(found), source, files);
  return files;
}

ModelFiles read_model_files(const fs::path& path) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  const std::string source = folder.empty() ? "." : folder.string();
  const fs::path tokenizer = is_folder ? tokenizer_in(path) : path;

  FoundFiles found;
  if (is_folder ? !is_present(tokenizer) : is_vocabulary_file(path) && is_present(path)) {
    // As in transformers, a tokenizer.json beats the older files beside it.
    if (is_present(tokenizer_in(folder))) return read_model_files(source);
    read_those_present(folder, ModelFiles::kVocabularyNames, found);
    const bool has_tables = found.contains("vocab.txt") || found.contains("merges.txt");
    if (!has_tables && holds_sentencepiece(source)) {
      read_those_present(folder, ModelFiles::kOptionalNames, found);
      check_has_fast_class(with_optional_files(found), source);
      advise_conversion(source, "a SentencePiece model cannot be read");
    }
  }
  if (found.empty()) found.emplace(ModelFiles::kTokenizerName, read_file(tokenizer));
  read_those_present(folder, ModelFiles::kOptionalNames, found);
  return assemble_model_files(std::move(found), source);
}

}  // namespace tokserve::tokenizers
