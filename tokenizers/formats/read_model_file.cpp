#include "tokenizers/formats/read_model_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "tokenizers/formats/file_head.hpp"
#include "tokenizers/formats/file_text.hpp"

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

  // Returns whether the file had so many more bytes.
  bool append(std::string& content, std::size_t count) const {
    // A string zeroes what it grows by, which costs little if the read then finds it in the cache.
    constexpr std::size_t kStepBytes = 256 * kKiB;
    for (const std::size_t end = content.size() + count; content.size() < end;) {
      const std::size_t filled = content.size();
      const std::size_t room = content.capacity() - filled;
      content.resize(filled + std::min({end - filled, kStepBytes, room > 0 ? room : kStepBytes}));
      const ssize_t got = read(descriptor_, content.data() + filled, content.size() - filled);
      if (got < 0 && errno != EINTR) fail();
      content.resize(filled + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
      if (got == 0) return false;
    }
    return true;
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
    for (bool has_more = true;;) {
      const std::size_t count = cut_to_head(content);
      if (count == 0 || !has_more) return;
      has_more = file.append(content, count);
    }
  }
  if (const std::size_t size = file.size(); size <= kMostFileBytes) {
    content.reserve(size + kSpareBytes);
    if (!file.append(content, kMostFileBytes)) return;
  }
  throw LoadError("it is larger than " + std::to_string(kMostFileBytes / kMiB) +
                  " MiB, which is the limit for a tokenizer's file");
}

}  // namespace

ModelFile read_model_file(const fs::path& path) {
  ModelFile file{path.string(), {}};
  in_file(file, [&] { read_content(path, file.content); });
  return file;
}

}  // namespace tokserve::tokenizers
