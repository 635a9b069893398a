#include "tokenizers/formats/json_faults.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>

#include "base/errors.hpp"
#include "tokenizers/formats/file_text.hpp"

namespace tokserve::tokenizers {
namespace {

// simdjson, which reads the files, cannot tell where most faults are.
class FaultFinder final : public nlohmann::json::json_sax_t {
 public:
  explicit FaultFinder(std::size_t size) : size_(size) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*text*/) override { return true; }
  bool key(string_t& /*text*/) override { return true; }

  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    if (position > size_)
      throw LoadError("it is cut short: the JSON has not ended after " + std::to_string(size_) +
                      " bytes");
    throw LoadError("it is not valid JSON in UTF-8, at byte " + std::to_string(position));
  }

 private:
  bool open() {
    if (++depth_ <= kMostJsonFileDepth) return true;
    throw LoadError("it nests deeper than " + std::to_string(kMostJsonFileDepth) + " levels");
  }
  bool close() {
    --depth_;
    return true;
  }

  std::size_t size_;
  std::size_t depth_ = 0;
};

}  // namespace

void refuse_stand_ins(std::string_view text, const char* otherwise) {
  if (const std::string_view fault = fault_at_start(text); !fault.empty()) {
    throw LoadError(std::string(fault));
  }
  text = without_bom(text);
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.empty()) throw LoadError("it is empty");
  if (text.starts_with('<'))
    throw LoadError("it is an HTML or XML page, not JSON; its download probably failed");
  if (!text.starts_with('{')) throw LoadError(otherwise);
}

void refuse_invalid_json(std::string_view text) {
  FaultFinder finder(text.size());
  nlohmann::json::sax_parse(text.begin(), text.end(), &finder);
}

}  // namespace tokserve::tokenizers
