#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace tokserve {

// A model's files cannot be used. The message names the file and the part at fault.
class LoadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What kind of mistake the input has. Unlike a message, it can be logged whatever the input was.
enum class ErrorCause : std::uint8_t {
  kBadValue,
  kBadJson,
  kUnknownField,
  kMissingField,
  kNoTemplate,
  kTemplateFailed,
  kTooLong,    // For the model.
  kOverLimit,  // Of the settings.
};

// The caller asked for something that has no right answer. The message never quotes the text.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::string param = {})
      : InputError(ErrorCause::kBadValue, message, std::move(param)) {}
  InputError(ErrorCause cause, const std::string& message, std::string param = {})
      : std::runtime_error(message), cause_(cause), param_(std::move(param)) {}

  [[nodiscard]] ErrorCause cause() const noexcept { return cause_; }
  // The option at fault, or empty if no single one is.
  [[nodiscard]] const std::string& param() const noexcept { return param_; }

 private:
  ErrorCause cause_;
  std::string param_;
};

}  // namespace tokserve
