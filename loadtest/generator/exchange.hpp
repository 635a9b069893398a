#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tokserve::loadtest {

struct Answer {
  int status = 0;
  std::string body;
};

// A request, and the answer that it gets when the server has nothing else to do.
struct Exchange {
  std::size_t line = 0;  // In the file of requests.
  std::string request;   // As it goes on the wire.
  std::optional<Answer> expected;
};

// Each line is a body to POST to /tokenize, a path to GET, or a path, a space and a body to POST
// there. These throw std::runtime_error.
[[nodiscard]] std::vector<Exchange> read_requests(const std::string& path);
void save_answers(std::span<const Exchange> exchanges, const std::string& path);
void load_answers(std::span<Exchange> exchanges, const std::string& path);

}  // namespace tokserve::loadtest
