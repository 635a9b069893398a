#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace tokserve {

// A model's files cannot be used. The message names the file and the part at fault.
class LoadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The caller asked for something that has no right answer. The message never quotes the text.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::string param = {})
      : std::runtime_error(message), param_(std::move(param)) {}

  // The option at fault, or empty if no single one is.
  [[nodiscard]] const std::string& param() const noexcept { return param_; }

 private:
  std::string param_;
};

}  // namespace tokserve
