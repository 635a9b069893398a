#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace tokserve {

// A loopback HTTP server that plays back scripted answers, one connection at a time.
// A path without an answer gets a 404. Any thread may call it.
class StandInServer {
 public:
  struct Answer {
    int status = 200;  // With 0, the connection is closed without an answer.
    std::string body = {};
    std::string header = {};  // One line, without its end.
    bool cut_short = false;   // Closes the connection before the last byte.
  };

  StandInServer();
  ~StandInServer();

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }
  void answer(const std::string& path, Answer answer);
  // The heads of the requests since the last call.
  std::vector<std::string> take_requests();

 private:
  void serve(int connection);

  int listener_;
  std::uint16_t port_ = 0;
  std::mutex mutex_;
  std::map<std::string, Answer> answers_;
  std::vector<std::string> requests_;
  std::thread thread_;
};

}  // namespace tokserve
