#include "bulk/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "base/sizes.hpp"

namespace tokserve::bulk {

void OutputFile::append(std::string_view bytes) {
  constexpr std::size_t kLeastReserved = 64 * kKiB;
  if (held_header_) {
    held_header_->append(bytes);
  } else {
    if (reserves_blocks_ && bytes.size() >= kLeastReserved) {  // If it fails, the write tells why.
      std::ignore = fallocate(handle_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_),
                              static_cast<off_t>(bytes.size()));
    }
    if (body_ && !starts_anew_) body_->add(bytes);
    handle_.write_all(bytes, name_);
  }
  size_ += bytes.size();
}

void OutputFile::overwrite_start(std::string_view bytes) {
  if (lseek(handle_.get(), 0, SEEK_SET) != 0) fail_to("go back in", name_);
  handle_.write_all(bytes, name_);
}

void OutputFile::read_at(std::uint64_t offset, std::span<char> out) const {
  if (handle_.read_at(offset, out, name_) < out.size()) throw BulkError(name_ + " is cut short");
}

bool OutputFile::holds(const Checksum& body) const {
  Checksum found;
  std::string bytes(std::min<std::uint64_t>(body.size(), kMiB), '\0');
  while (found.size() < body.size()) {
    bytes.resize(std::min<std::uint64_t>(body.size() - found.size(), bytes.size()));
    if (handle_.read_at(size_ + found.size(), bytes, name_) < bytes.size()) return false;
    found.add(bytes);
  }
  return found == body;
}

void OutputFile::go_on_after(const Checksum& body) {
  size_ += body.size();
  // Not without need: ext4 sends a file that was cut to nothing to the disk when it is closed.
  const auto end = static_cast<off_t>(size_);
  if (lseek(handle_.get(), 0, SEEK_END) > end && ftruncate(handle_.get(), end) != 0) {
    fail_to("write", name_);
  }
  overwrite_start(*held_header_);
  if (lseek(handle_.get(), 0, SEEK_END) < 0) fail_to("write", name_);
  held_header_.reset();
  body_ = body;
}

}  // namespace tokserve::bulk
