#include "loadtest/lines.hpp"

#include <fstream>
#include <stdexcept>

namespace tokserve::loadtest {

std::vector<Line> read_lines(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Line> lines;
  std::string text;
  for (std::size_t number = 1; std::getline(file, text); ++number) {
    if (number == 1 && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    text.erase(text.find_last_not_of(" \t\r") + 1);
    if (!text.empty()) lines.push_back({number, text});
  }
  if (lines.empty()) throw std::runtime_error(path + " is empty");
  return lines;
}

}  // namespace tokserve::loadtest
