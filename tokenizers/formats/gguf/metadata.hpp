#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/sizes.hpp"

// The head of a GGUF file, version 2 or 3: a header and typed values by key. The tensors that
// follow it are never looked at. All that is here throws LoadError, which does not name the file.
namespace tokserve::tokenizers::gguf {

// The largest vocabularies take about 16 MiB.
inline constexpr std::size_t kMostMetadataBytes = 128 * kMiB;

[[nodiscard]] inline bool is_gguf(std::string_view head) noexcept {
  return head.starts_with("GGUF");
}

// The length of the metadata of a file that begins with `head`. A result past `head.size()` is only
// a lower bound: read at least that much, and ask again. It never exceeds kMostMetadataBytes.
[[nodiscard]] std::size_t metadata_length(std::string_view head);

enum class ValueType : std::uint32_t {
  kUint8,
  kInt8,
  kUint16,
  kInt16,
  kUint32,
  kInt32,
  kFloat32,
  kBool,
  kString,
  kArray,
  kUint64,
  kInt64,
  kFloat64,
};

struct Value {
  ValueType type = ValueType::kUint8;  // Of an array, that of its elements.
  bool is_array = false;
  std::size_t count = 1;
  std::string_view bytes;  // The elements, as the file has them.
};

// A view of the file's bytes, which must outlive it and all strings that it returns. A getter
// returns nothing for a key that is not there, and throws for a value of another type.
class Metadata {
 public:
  explicit Metadata(std::string_view head);

  [[nodiscard]] std::optional<std::string_view> string(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  // Of any integer type. A negative one wraps around, and so is out of every range.
  [[nodiscard]] std::optional<std::uint64_t> number(std::string_view key) const;

  [[nodiscard]] std::optional<std::vector<std::string_view>> strings(std::string_view key) const;
  // Of 32-bit floats or integers.
  [[nodiscard]] std::optional<std::vector<float>> floats(std::string_view key) const;
  [[nodiscard]] std::optional<std::vector<std::int32_t>> integers(std::string_view key) const;
  [[nodiscard]] std::optional<std::string_view> bytes(std::string_view key) const;

  [[nodiscard]] std::size_t size_of(std::string_view key) const;  // Of an array, or else 0.
  // In the order of their spelling.
  [[nodiscard]] std::vector<std::string_view> keys_with_prefix(std::string_view prefix) const;

 private:
  std::map<std::string_view, Value> values_;
};

}  // namespace tokserve::tokenizers::gguf
