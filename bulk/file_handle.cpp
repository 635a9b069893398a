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

void FileHandle::close_written(std::string_view name) {
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to("write", name);
}

}  // namespace tokserve::bulk
