// Preloaded into the program, this kills it or fails its call at a chosen step. The steps are its
// renames and removals of the files "o.*", counted from 0; or its writes to files.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

bool is_chosen(const char* variable, int step) {
  const char* chosen = std::getenv(variable);
  return chosen != nullptr && std::to_string(step) == chosen;
}

bool step_fails(std::string_view path) {
  static int steps = 0;
  if (!path.substr(path.rfind('/') + 1).starts_with("o.")) return false;
  if (is_chosen("KILL_AT_STEP", steps)) kill(getpid(), SIGKILL);
  errno = EIO;
  return is_chosen("FAIL_AT_STEP", steps++);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" [[gnu::visibility("default")]] int rename(const char* from, const char* to) noexcept {
  return step_fails(from) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

extern "C" [[gnu::visibility("default")]] int unlink(const char* path) noexcept {
  return step_fails(path) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

// It stops halfway through the chosen write: by STOP_SIGNAL, or if that is 0 as on a full disk.
extern "C" [[gnu::visibility("default")]] ssize_t write(int descriptor, const void* bytes,
                                                        std::size_t size) {
  static int steps = 0;
  struct stat status{};
  if (descriptor <= STDERR_FILENO || fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    return syscall(SYS_write, descriptor, bytes, size);
  }
  if (is_chosen("SHOW_WRITES", 1)) syscall(SYS_write, STDOUT_FILENO, ".", 1);
  if (!is_chosen("STOP_AT_WRITE", steps++)) return syscall(SYS_write, descriptor, bytes, size);
  syscall(SYS_write, descriptor, bytes, size / 2);
  for (const int signal : {SIGKILL, SIGTERM, SIGINT}) {
    if (!is_chosen("STOP_SIGNAL", signal)) continue;
    kill(getpid(), signal);
    usleep(50'000);  // Another thread takes it, unless this one holds a lock.
    const ssize_t rest =
        syscall(SYS_write, descriptor, static_cast<const char*>(bytes) + size / 2, size - size / 2);
    return rest < 0 ? rest : static_cast<ssize_t>(size);
  }
  errno = ENOSPC;
  return -1;
}

extern "C" [[gnu::visibility("default")]] int fdatasync(int descriptor) {
  errno = EIO;
  return is_chosen("FAIL_TO_SYNC", 1) ? -1 : static_cast<int>(syscall(SYS_fdatasync, descriptor));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
