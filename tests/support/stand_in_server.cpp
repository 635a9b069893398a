#include "tests/support/stand_in_server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <string_view>
#include <system_error>
#include <utility>

namespace tokserve::test {
namespace {

// Empty if the connection ends first.
std::string read_whole_request(int connection) {
  std::string request;
  const auto read_letter = [&] {
    char letter = 0;
    if (read(connection, &letter, 1) != 1) return false;
    request += letter;
    return true;
  };
  while (!request.ends_with("\r\n\r\n")) {
    if (!read_letter()) return {};
  }
  constexpr std::string_view kLength = "\r\nContent-Length: ";
  const std::size_t at = request.find(kLength);
  std::size_t left = at == std::string::npos ? 0 : std::stoul(request.substr(at + kLength.size()));
  for (; left > 0; --left) {
    if (!read_letter()) return {};
  }
  return request;
}

void cut_to_range(const std::string& request, StandInServer::Answer& answer) {
  constexpr std::string_view kRange = "\r\nRange: bytes=";
  const std::size_t at = request.find(kRange);
  if (at == std::string::npos) return;
  const std::string range = request.substr(at + kRange.size());
  const std::size_t size = answer.body.size() + answer.zeros;
  const std::size_t first = std::stoul(range);
  if (first >= size) {
    answer = {416};
    return;
  }
  const std::size_t end = std::min(std::stoul(range.substr(range.find('-') + 1)) + 1, size);
  answer.status = 206;
  answer.body = answer.body.substr(std::min(first, answer.body.size()), end - first);
  answer.zeros = end - first - answer.body.size();
  answer.header += (answer.header.empty() ? "Content-Range: bytes " : "\r\nContent-Range: bytes ") +
                   std::to_string(first) + "-" + std::to_string(end - 1) + "/" +
                   std::to_string(size);
}

}  // namespace

StandInServer::StandInServer(Connections connections)
    : mode_(connections), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  acceptor_ = std::thread([this] { accept_all(); });
}

StandInServer::~StandInServer() {
  stop();
  close(listener_);
}

void StandInServer::stop() {
  if (!acceptor_.joinable()) return;
  shutdown(listener_, SHUT_RDWR);  // Ends the wait in accept().
  acceptor_.join();
  hold_until(0);
  {
    const std::scoped_lock lock(mutex_);
    for (const int connection : open_) shutdown(connection, SHUT_RDWR);
  }
  for (std::thread& server : servers_) server.join();
}

void StandInServer::answer(const std::string& path, Answer answer) {
  const std::scoped_lock lock(mutex_);
  answers_[path] = std::move(answer);
}

void StandInServer::answer_once(const std::string& path, Answer answer) {
  const std::scoped_lock lock(mutex_);
  next_answers_[path].push_back(std::move(answer));
}

void StandInServer::answer_others(Answer answer) {
  const std::scoped_lock lock(mutex_);
  others_ = std::move(answer);
}

void StandInServer::hold_until(std::size_t gets) {
  const std::scoped_lock lock(mutex_);
  awaited_ = gets;
  released_.notify_all();
}

std::vector<std::string> StandInServer::take_requests() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(requests_, {});
}

std::size_t StandInServer::connections() {
  const std::scoped_lock lock(mutex_);
  return servers_.size();
}

void StandInServer::accept_all() {
  for (int connection = 0;
       (connection = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::scoped_lock lock(mutex_);
    open_.insert(connection);
    servers_.emplace_back([this, connection] {
      while (serve_one(connection)) {
      }
      const std::scoped_lock closing(mutex_);
      open_.erase(connection);
      close(connection);
    });
  }
}

StandInServer::Answer StandInServer::answer_for(const std::string& path,
                                                const std::string& request) {
  std::unique_lock lock(mutex_);
  requests_.push_back(request);
  if (awaited_ > 0 && request.starts_with("GET ")) {
    if (--awaited_ == 0) released_.notify_all();
    released_.wait(lock, [this] { return awaited_ == 0; });
  }

  Answer answer = answers_.contains(path) ? answers_[path] : others_;
  if (std::deque<Answer>& next = next_answers_[path]; !next.empty()) {
    answer = std::move(next.front());
    next.pop_front();
  }
  constexpr std::string_view kTag = "ETag: ";
  const bool is_unchanged =
      answer.header.starts_with(kTag) &&
      request.find("If-None-Match: " + answer.header.substr(kTag.size())) != std::string::npos;
  if (is_unchanged) return {304};
  if (answer.honours_range) cut_to_range(request, answer);
  return answer;
}

bool StandInServer::send_text(int connection, std::string_view text) {
  const ssize_t sent = send(connection, text.data(), text.size(), MSG_NOSIGNAL);
  if (sent > 0) sent_bytes_ += static_cast<std::size_t>(sent);
  return std::cmp_equal(sent, text.size());
}

// Returns whether the connection stays open.
bool StandInServer::serve_one(int connection) {
  const std::string request = read_whole_request(connection);
  if (request.empty()) return false;
  std::string method;
  std::string target;
  std::istringstream(request) >> method >> target;

  const Answer answer = answer_for(target.substr(0, target.find('?')), request);
  if (answer.status == 0) return false;
  const bool keeps_alive = mode_ == Connections::kKeepAlive;
  std::ostringstream out;
  out << "HTTP/1.1 " << answer.status << " Scripted\r\n"
      << (keeps_alive ? "" : "Connection: close\r\n") << "Content-Length: "
      << answer.body.size() + answer.zeros + (answer.cut_short || answer.stalls ? 1 : 0) << "\r\n"
      << answer.header << (answer.header.empty() ? "\r\n" : "\r\n\r\n")
      << (method == "HEAD" ? "" : answer.body);
  if (!send_text(connection, out.view())) return false;
  for (std::size_t left = method == "HEAD" ? 0 : answer.zeros; left > 0;) {
    const std::string zeros(std::min<std::size_t>(left, 65'536), '\0');
    if (!send_text(connection, zeros)) return false;
    left -= zeros.size();
  }
  return answer.stalls || (keeps_alive && !answer.cut_short);
}

}  // namespace tokserve::test
