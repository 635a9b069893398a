#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace tokserve::test {

// A loopback HTTP server that plays back scripted answers. They are chosen by a request's path
// without its query. Any thread may call it.
class StandInServer {
 public:
  struct Answer {
    int status = 200;  // With 0, the connection is closed without an answer.
    std::string body = {};
    // Lines, without an end after the last. If it is an ETag that the request has, 304 is sent.
    std::string header = {};
    bool cut_short = false;  // Closes the connection before the last byte.
    bool stalls = false;     // Leaves out the last byte, and keeps the connection open.
    bool honours_range = false;
    std::size_t zeros = 0;  // So many follow the body, as weights do a model's metadata.
  };

  enum class Connections : std::uint8_t { kClose, kKeepAlive };

  explicit StandInServer(Connections connections = Connections::kClose);
  ~StandInServer();

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }
  [[nodiscard]] std::uint16_t port() const noexcept { return port_; }

  void answer(const std::string& path, Answer answer);
  // For the next request only. Several are used in order, and then the lasting answer again.
  void answer_once(const std::string& path, Answer answer);
  void answer_others(Answer answer);  // At first a 404.
  // Answers no further GET until that many are waiting at once.
  void hold_until(std::size_t gets);
  void stop();  // Connections are refused from then on.

  // The requests since the last call, each with its head and body.
  std::vector<std::string> take_requests();
  [[nodiscard]] std::size_t connections();
  [[nodiscard]] std::size_t sent_bytes() const noexcept { return sent_bytes_; }

 private:
  void accept_all();
  bool serve_one(int connection);
  bool send_text(int connection, std::string_view text);
  Answer answer_for(const std::string& path, const std::string& request);

  Connections mode_;
  int listener_;
  std::uint16_t port_ = 0;
  std::atomic<std::size_t> sent_bytes_ = 0;
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t awaited_ = 0;
  std::map<std::string, Answer> answers_;
  std::map<std::string, std::deque<Answer>> next_answers_;
  Answer others_{404};
  std::vector<std::string> requests_;
  std::set<int> open_;
  std::vector<std::thread> servers_;  // One for each connection so far.
  std::thread acceptor_;
};

}  // namespace tokserve::test
