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
#include "base/sizes.hpp"
#include "tokenizers/formats/file_head.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/vocabulary_files/assemble.hpp"

namespace tokserve::tokenizers {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFileBytes = 512 * kMiB;

class OpenFile {
 public:
  explicit OpenFile(const fs::path& path) : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor_); }

  // A pipe has none, and a file may grow.
  [[nodiscard]] std::size_t size() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) fail();
    return static_cast<std::size_t>(status.st_size);
  }

  // As ReadMore.
  void append(std::string& content, std::size_t count) const {
    // A string zeroes what it grows by, which costs little if the read then finds it in the cache.
    constexpr std::size_t kStepBytes = 256 * kKiB;
    for (const std::size_t end = content.size() + count; content.size() < end;) {
      const std::size_t filled = content.size();
      const std::size_t room = content.capacity() - filled;
      content.resize(filled + std::min({end - filled, kStepBytes, room > 0 ? room : kStepBytes}));
      const ssize_t got = read(descriptor_, content.data() + filled, content.size() - filled);
      if (got < 0 && errno != EINTR) fail();
      content.resize(filled + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
      if (got == 0) return;
    }
  }

 private:
  [[noreturn]] static void fail() {
    throw LoadError("it cannot be read: " + std::generic_category().message(errno));
  }

  int descriptor_;
};

void read_content(const fs::path& path, std::string& content) {
  constexpr std::size_t kSpareBytes = 64;  // A parser that works in place reads past the end.
  const OpenFile file(path);
  file.append(content, kTellingBytes);
  if (has_head(content)) {
    return read_head(content, kMostFileBytes,
                     [&file](std::string& head, std::size_t count) { file.append(head, count); });
  }
  if (const std::size_t size = file.size(); size <= kMostFileBytes) {
    content.reserve(size + kSpareBytes);
    file.append(content, kMostFileBytes);
    if (content.size() <= kMostFileBytes) return;
  }
  throw LoadError("it is larger than " + std::to_string(kMostFileBytes / kMiB) +
                  " MiB, which is the limit for a tokenizer's file");
}

ModelFile read_file(const fs::path& path) {
  ModelFile file{path.string(), {}};
  in_file(file, [&] { read_content(path, file.content); });
  return file;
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
    for (const std::string_view name : format.usual_names) {
      if (!name.empty() && is_present(folder / name)) return folder / name;
    }
  }
  return folder / ModelFiles::kTokenizerName;
}

bool is_named(const ModelFile& file, std::string_view name) {
  return file.name == name || file.name.ends_with("/" + std::string(name));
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

void configure(ModelFiles& files) {
  const TokenizerFormat& format = format_of(files);
  if (!files.rank_file.empty() && !format.takes_rank_file_settings) {
    throw LoadError(files.tokenizer.name + ": it is no rank file, so it takes no encoding, " +
                    "pattern or special tokens from the settings");
  }
  if (!format.takes_config_files) {
    for (const auto member : kOptionalMembers) (files.*member).reset();
  }
  if (format.configure == nullptr) return;
  for (const auto member : kOptionalMembers) {
    if (const auto& file = files.*member) files.originals.push_back(*file);
  }
  files.is_configured = true;
  format.configure(files);
}

}  // namespace

std::vector<std::string_view> ModelFiles::contents() const {
  std::vector<std::string_view> all;
  all.reserve(1 + kOptionalMembers.size());
  if (!class_arguments) all.emplace_back(tokenizer.content);
  for (const ModelFile& file : originals) all.emplace_back(file.content);
  if (is_configured) return all;
  for (const auto member : kOptionalMembers) {
    if (const auto& file = this->*member) all.emplace_back(file->content);
  }
  return all;
}

const ModelFile* ModelFiles::find(std::string_view name) const {
  if (name == kTokenizerName) return class_arguments ? nullptr : &tokenizer;
  for (const ModelFile& file : originals) {
    if (is_named(file, name)) return &file;
  }
  if (is_configured) return nullptr;
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    const auto& file = this->*kOptionalMembers[i];
    if (kOptionalNames[i] == name && file) return &*file;
  }
  return nullptr;
}

void ModelFiles::leave_out(std::string_view name) {
  std::erase_if(originals, [name](const ModelFile& file) { return is_named(file, name); });
  for (std::size_t i = 0; i < kOptionalNames.size(); ++i) {
    if (kOptionalNames[i] == name) (this->*kOptionalMembers[i]).reset();
  }
}

ModelFiles assemble_model_files(FoundFiles found, std::string_view source,
                                const RankFileSettings& rank_file) {
  ModelFiles files = with_optional_files(found);
  files.rank_file = rank_file;
  if (const auto tokenizer = found.find(ModelFiles::kTokenizerName); tokenizer != found.end()) {
    files.tokenizer = std::move(tokenizer->second);
  } else {
    assemble_vocabulary_files(std::move(found), source, files);
  }
  configure(files);
  return files;
}

ModelFiles read_model_files(const fs::path& path, const RankFileSettings& rank_file) {
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path, ignored);
  const fs::path folder = is_folder ? path : path.parent_path();
  const std::string source = folder.empty() ? "." : folder.string();
  const fs::path tokenizer = is_folder ? tokenizer_in(path) : path;
  const bool is_vocabulary_file =
      std::ranges::count(ModelFiles::kVocabularyNames, path.filename().string()) > 0;

  FoundFiles found;
  if (is_folder ? !is_present(tokenizer) : is_vocabulary_file && is_present(path)) {
    // As in transformers, a tokenizer.json beats the older files beside it.
    if (is_present(tokenizer_in(folder))) return read_model_files(source, rank_file);
    read_those_present(folder, ModelFiles::kVocabularyNames, found);
  }
  if (found.empty()) found.emplace(ModelFiles::kTokenizerName, read_file(tokenizer));
  read_those_present(folder, ModelFiles::kOptionalNames, found);
  return assemble_model_files(std::move(found), source, rank_file);
}

}  // namespace tokserve::tokenizers
