#include "bulk/file_handle.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tokserve::bulk {

void fail_to(std::string_view action, std::string_view name) {
  const int error = errno;
  const std::string message = "cannot " + std::string(action) + ' ' + std::string(name) + ": " +
                              std::generic_category().message(error);
  if (error == EPIPE) throw ClosedPipe(message);
  throw BulkError(message);
}

FileHandle::~FileHandle() {
  if (descriptor_ >= 0) close(descriptor_);
}

void FileHandle::write_all(std::string_view bytes, std::string_view name) const {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno == EAGAIN) {  // Whoever made the pipe has set it not to block.
      pollfd polled{descriptor_, POLLOUT, 0};
      poll(&polled, 1, -1);
    } else if (errno != EINTR) {
      fail_to("write", name);
    }
  }
}

std::size_t FileHandle::read_at(std::uint64_t offset, std::span<char> out,
                                std::string_view name) const {
  std::size_t done = 0;
  while (done < out.size()) {
    const ssize_t count =
        pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to("read", name);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

void FileHandle::close_written(std::string_view name) {
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to("write", name);
}

}  // namespace tokserve::bulk
