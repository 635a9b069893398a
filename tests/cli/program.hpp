#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::test {

// The built program as a child process, with only the variables given, each as NAME=VALUE.
// It is killed if it outlasts this.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments, std::vector<std::string> variables = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Waits for `serve` to log that it is ready, and returns its port.
  std::uint16_t wait_until_ready();
  void wait_for_output(std::string_view text);
  // Returns the exit code, or -1 if a signal ended it.
  int wait_for_exit();
  // The same, without reading any more of the output.
  int wait_for_exit_unread();

  void send_signal(int signal) const;
  void limit_open_files(unsigned count) const;

  // Standard output and error together, as far as they have been read.
  [[nodiscard]] const std::string& output() const noexcept { return output_; }

 private:
  bool read_more();

  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string output_;
};

}  // namespace tokserve::test
