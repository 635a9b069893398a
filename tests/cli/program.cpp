#include "tests/cli/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "tests/serving_support/eventually.hpp"

namespace tokserve::test {

Program::Program(std::vector<std::string> arguments, std::vector<std::string> variables) {
  arguments.insert(arguments.begin(), TOKSERVE_PROGRAM);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::vector<char*> envp;
  envp.reserve(variables.size() + 1);
  for (std::string& variable : variables) envp.push_back(variable.data());
  envp.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  pipe_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  const int error = posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), envp.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
}

Program::~Program() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(pipe_);
}

std::uint16_t Program::wait_until_ready() {
  wait_for_output("ready");
  constexpr std::string_view kHost = "http://127.0.0.1:";
  return static_cast<std::uint16_t>(std::stoi(output_.substr(output_.find(kHost) + kHost.size())));
}

void Program::wait_for_output(std::string_view text) {
  while (output_.find(text) == std::string::npos) {
    if (!read_more()) throw std::runtime_error("the program ended after: " + output_);
  }
}

int Program::wait_for_exit() {
  while (read_more()) {
  }
  return wait_for_exit_unread();
}

int Program::wait_for_exit_unread() {
  int status = 0;
  if (!eventually([&] { return waitpid(pid_, &status, WNOHANG) == pid_; })) {
    throw std::runtime_error("the program does not end after: " + output_);
  }
  pid_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void Program::send_signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

void Program::limit_open_files(unsigned count) const {
  const rlimit limit{count, count};
  if (pid_ == 0 || prlimit(pid_, RLIMIT_NOFILE, &limit, nullptr) != 0) {
    throw std::runtime_error("cannot limit the program's open files");
  }
}

bool Program::read_more() {
  pollfd polled{pipe_, POLLIN, 0};
  if (poll(&polled, 1, static_cast<int>(kPatience.count() * 1000)) <= 0) {
    throw std::runtime_error("the program hangs after: " + output_);
  }
  std::array<char, 4096> bytes{};
  const ssize_t count = read(pipe_, bytes.data(), bytes.size());
  if (count > 0) output_.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0;
}

}  // namespace tokserve::test
