#include "bulk/text_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/errors.hpp"
#include "bulk/arrow/dataset_files.hpp"
#include "config/settings.hpp"
#include "config/values.hpp"
#include "core/runtime/errors.hpp"

namespace tokserve::bulk {
namespace {

using namespace std::string_view_literals;

constexpr int kStallMilliseconds = 20;
constexpr std::size_t kSignatureBytes = 10;
constexpr const char* kCutShort = "it is cut short: its compressed data ends too soon";

struct Signature {
  std::string_view bytes;
  std::string_view meaning;
  std::size_t offset = 0;
  std::string_view start = {};  // Of the file.
};

// UTF-32 comes first, since its mark starts as that of UTF-16 does.
constexpr auto kByteOrderMarks = std::to_array<Signature>({
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
    {"\xEF\xBB\xBF", "UTF-8"},
});

constexpr auto kForeignFormats = std::to_array<Signature>({
    {"PK\3\4", "a zip archive or a workbook; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "a workbook; save it as CSV"},
    {"\3757zXZ", "compressed with xz; pipe it in through xzcat"},
    {"1AY&SY", "compressed with bzip2; pipe it in through bzcat", 4, "BZh"},
    {"\x04\x22\x4D\x18", "compressed with lz4; pipe it in through lz4cat"},
    {"7z\xBC\xAF", "a 7-Zip archive; unpack it"},
    {"\0ustar"sv, "a tar archive; unpack it, and name the folder", 256},
    {"\x93NUMPY", "a NumPy array, not text; decode reads one by its name, if it is not compressed"},
});

std::string_view meaning_of(std::string_view head, std::span<const Signature> signatures) {
  for (const Signature& signature : signatures) {
    const std::string_view rest = head.substr(std::min(signature.offset, head.size()));
    if (head.starts_with(signature.start) && rest.starts_with(signature.bytes))
      return signature.meaning;
  }
  return {};
}

// In UTF-16, Cyrillic, Arabic and others pass for UTF-8, and have zeros only beside ASCII.
bool has_telling_zeros(std::string_view head) {
  const std::size_t line_end = head.find('\n');
  return head.substr(0, kSignatureBytes).find('\0') != std::string_view::npos ||
         (line_end != std::string_view::npos && line_end > 0 &&
          head.substr(line_end - 1, 3).find('\0') != std::string_view::npos);
}

bool is_zstd(std::string_view head) {
  const bool is_skippable_frame =
      head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2A\x4D\x18";
  return is_skippable_frame || head.starts_with("\x28\xB5\x2F\xFD");
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer, and could not be stopped.
StoredBytes::StoredBytes(const InputFile& file, std::stop_token stop)
    : file_(file),
      stop_(std::move(stop)),
      opened_(file.handle ? -1 : open(file.name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)),
      descriptor_(file.handle ? file.handle->get() : opened_.get()) {
  if (descriptor_ < 0) fail_to("read", file.name);
  if (file.size) {
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_SEQUENTIAL);
  } else {
    fcntl(descriptor_, F_SETPIPE_SZ, static_cast<int>(kMiB));  // Fewer turns with its writer.
  }
}

std::size_t StoredBytes::read(std::span<char> out) {
  while (!stop_.stop_requested()) {
    if (is_stalled()) continue;
    const ssize_t count =
        file_.size ? pread(descriptor_, out.data(), out.size(), static_cast<off_t>(position_))
                   : ::read(descriptor_, out.data(), out.size());
    if (count >= 0) {
      position_ += static_cast<std::size_t>(count);
      return static_cast<std::size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) fail_to("read", file_.name);
  }
  throw core::Cancelled();
}

bool StoredBytes::is_stalled() const {
  pollfd polled{descriptor_, POLLIN, 0};
  return !file_.size && poll(&polled, 1, kStallMilliseconds) <= 0;
}

TextStream::TextStream(const InputFile& file, const std::string& encoding, std::stop_token stop)
    : stored_(file, std::move(stop)) {
  const std::string_view stored = first_bytes(kUnpacked);
  if (stored.starts_with("\x1F\x8B")) {
    stages_[kUnpacked].filter = make_gzip_reader();
  } else if (is_zstd(stored)) {
    stages_[kUnpacked].filter = make_zstd_reader();
  } else if (file.is_named_compressed() && stored.size() < 4) {
    throw InputError(kCutShort);
  }

  const std::string_view head = first_bytes(kDecoded);
  binary_format_ = arrow_format_of(head);
  if (binary_format_) return;
  if (const std::string_view format = meaning_of(head, kForeignFormats); !format.empty()) {
    throw InputError("it is " + std::string(format));
  }
  const std::string_view marked = meaning_of(head, kByteOrderMarks);
  const std::string chosen(marked.empty() ? encoding : marked);
  if (!chosen.empty() && config::lower_case(chosen) != "utf-8" &&
      config::lower_case(chosen) != "utf8") {
    converted_from_ = chosen;
    stages_[kDecoded].filter = make_transcoder(chosen);
  } else if (chosen.empty() && has_telling_zeros(head)) {
    throw InputError(
        "it is binary, or UTF-16 without a byte order mark; if it is text, give its --encoding");
  }
}

bool TextStream::is_stalled() const {
  return stages_[kUnpacked].unread.empty() && stages_[kDecoded].unread.empty() &&
         stored_.is_stalled();
}

bool TextStream::is_as_stored() const noexcept {
  return !stages_[kUnpacked].filter && !stages_[kDecoded].filter;
}

void TextStream::seek(std::uint64_t position) noexcept {
  for (FilterStage& stage : stages_) stage.unread = {};
  stored_.seek(position);
}

// No signature holds a line break, so a short first line need not wait for a second.
std::string_view TextStream::first_bytes(std::size_t level) {
  const std::span<char>& unread = stages_[level].unread;
  while (unread.size() < kSignatureBytes && std::ranges::count(unread, '\n') == 0 &&
         hold_more(level, 4 * kKiB)) {
  }
  return {unread.data(), unread.size()};
}

std::size_t TextStream::read_from(std::size_t level, std::span<char> out) {
  auto& [filter, held, unread] = stages_[level];
  if (!filter) {
    if (unread.empty()) return read_before(level, out);
    const std::size_t count = std::min(unread.size(), out.size());
    std::memcpy(out.data(), unread.data(), count);
    unread = unread.subspan(count);
    return count;
  }
  for (std::span<char> room = out;;) {
    const std::size_t before = unread.size();
    filter->convert(unread, room);
    if (room.size() < out.size()) return out.size() - room.size();
    if (unread.size() < before || hold_more(level, kMiB)) continue;
    if (!unread.empty() || !filter->is_complete()) {
      throw InputError(level == kUnpacked ? kCutShort : "it is cut short within a character");
    }
    filter->finish(room);
    return out.size() - room.size();
  }
}

std::size_t TextStream::read_before(std::size_t level, std::span<char> out) {
  return level == kUnpacked ? stored_.read(out) : read_from(level - 1, out);
}

bool TextStream::hold_more(std::size_t level, std::size_t bytes) {
  auto& [filter, held, unread] = stages_[level];
  const std::size_t kept = unread.size();
  if (kept > 0) std::memmove(held.data(), unread.data(), kept);
  held.resize(kept);
  const std::size_t count = read_before(level, {held.room(bytes), bytes});
  held.resize(kept + count);
  unread = held;
  return count > 0;
}

}  // namespace tokserve::bulk
