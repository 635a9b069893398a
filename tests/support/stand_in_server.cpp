#include "tests/support/stand_in_server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sstream>
#include <system_error>
#include <utility>

namespace tokserve {

StandInServer::StandInServer() : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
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
  thread_ = std::thread([this] {
    for (int connection = 0; (connection = accept(listener_, nullptr, nullptr)) >= 0;) {
      serve(connection);
      close(connection);
    }
  });
}

StandInServer::~StandInServer() {
  shutdown(listener_, SHUT_RDWR);  // Ends the wait in accept().
  thread_.join();
  close(listener_);
}

void StandInServer::answer(const std::string& path, Answer answer) {
  const std::scoped_lock lock(mutex_);
  answers_[path] = std::move(answer);
}

std::vector<std::string> StandInServer::take_requests() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(requests_, {});
}

void StandInServer::serve(int connection) {
  std::string head;
  for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
    if (read(connection, &letter, 1) != 1) return;
  }
  std::string method;
  std::string path;
  std::istringstream(head) >> method >> path;

  const std::scoped_lock lock(mutex_);
  requests_.push_back(head);
  const Answer answer = answers_.contains(path) ? answers_[path] : Answer{404};
  if (answer.status == 0) return;
  std::ostringstream out;
  out << "HTTP/1.1 " << answer.status << " Scripted\r\nConnection: close\r\n"
      << "Content-Length: " << answer.body.size() + (answer.cut_short ? 1 : 0) << "\r\n"
      << answer.header << (answer.header.empty() ? "\r\n" : "\r\n\r\n")
      << (method == "HEAD" ? "" : answer.body);
  send(connection, out.view().data(), out.view().size(), MSG_NOSIGNAL);
}

}  // namespace tokserve
