// Preloaded into the program, this kills it or fails its call at a chosen step. The steps are its
// renames and removals of the files "o.*", counted from 0.
#include <fcntl.h>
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

extern "C" [[gnu::visibility("default")]] int fdatasync(int descriptor) {
  errno = EIO;
  return is_chosen("FAIL_TO_SYNC", 1) ? -1 : static_cast<int>(syscall(SYS_fdatasync, descriptor));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
