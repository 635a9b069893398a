#include "loadtest/generator/exchange.hpp"

#include <fstream>
#include <stdexcept>

#include "loadtest/lines.hpp"

namespace tokserve::loadtest {
namespace {

std::string post(const std::string& path, const std::string& headers, const std::string& body) {
  return "POST " + path + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" +
         headers + "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string request_for(const std::string& line) {
  if (!line.starts_with('/')) return post("/tokenize", "", line);
  const std::size_t space = line.find(' ');
  if (space == std::string::npos) return "GET " + line + " HTTP/1.1\r\nHost: localhost\r\n\r\n";
  // Some routes put the request's id into their answer.
  return post(line.substr(0, space), "X-Request-Id: load\r\n", line.substr(space + 1));
}

}  // namespace

std::vector<Exchange> read_requests(const std::string& path) {
  std::vector<Exchange> exchanges;
  for (const Line& line : read_lines(path)) {
    exchanges.push_back({line.number, request_for(line.text), std::nullopt});
  }
  return exchanges;
}

// An answer is saved as its status, its size and its body, with a space or newline after each.
void save_answers(std::span<const Exchange> exchanges, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  for (const Exchange& exchange : exchanges) {
    const Answer& answer = exchange.expected.value();
    file << answer.status << ' ' << answer.body.size() << ' ' << answer.body << '\n';
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void load_answers(std::span<Exchange> exchanges, const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  for (Exchange& exchange : exchanges) {
    Answer& answer = exchange.expected.emplace();
    std::size_t size = 0;
    file >> answer.status >> size;
    answer.body.resize(size);
    if (!file.ignore().read(answer.body.data(), static_cast<std::streamsize>(size))) {
      throw std::runtime_error(path + " has no answer to line " + std::to_string(exchange.line));
    }
  }
}

}  // namespace tokserve::loadtest
