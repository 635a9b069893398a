#include "tokenizers/formats/gguf/metadata.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <initializer_list>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "base/messages.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

static_assert(std::endian::native == std::endian::little);

using Values = std::map<std::string_view, Value>;

constexpr std::size_t kMostKeys = 65536;
constexpr std::size_t kMostKeyBytes = 65535;  // As the format says.
// By ValueType. A string takes at least its length.
constexpr std::array<std::size_t, 13> kLeastValueBytes = {1, 1, 2, 2, 4, 4, 4, 1, 8, 0, 8, 8, 8};

template <typename Number>
Number number_at(std::string_view bytes) {
  Number number = 0;
  std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

// Walks the metadata as far as the bytes go. A length is compared with them before it is used.
class MetadataWalk {
 public:
  explicit MetadataWalk(std::string_view head) : head_(head) {
    if (const auto count = read_header()) {
      while (values_.size() < *count && read_entry()) key_ = {};
    }
  }

  [[nodiscard]] std::size_t length() const { return std::max(at_, needed_); }
  [[nodiscard]] Values take_values() { return std::move(values_); }
  [[nodiscard]] std::string place() const {
    return key_.empty() ? "at byte " + std::to_string(at_) : "in " + in_quotes(key_);
  }

 private:
  [[noreturn]] void fail(const std::string& fault) const {
    throw LoadError("its GGUF metadata is damaged " + place() + ": " + fault);
  }

  // Whether `count` things of `size` bytes follow.
  bool has(std::uint64_t count, std::size_t size = 1) {
    if (count > kMostMetadataBytes || at_ + count * size > kMostMetadataBytes) {
      fail("a length of " + std::to_string(count) + " takes it past the limit of " +
           std::to_string(kMostMetadataBytes / kMiB) + " MiB");
    }
    needed_ = std::max<std::size_t>(needed_, at_ + count * size);
    return at_ + count * size <= head_.size();
  }

  std::optional<std::string_view> read_bytes(std::uint64_t count) {
    if (!has(count)) return std::nullopt;
    return head_.substr(std::exchange(at_, at_ + count), count);
  }

  template <typename Number>
  std::optional<Number> read() {
    const auto bytes = read_bytes(sizeof(Number));
    return bytes ? std::optional(number_at<Number>(*bytes)) : std::nullopt;
  }

  // The number of keys.
  std::optional<std::size_t> read_header() {
    const auto header = read_bytes(24);
    if (!header) return std::nullopt;
    if (!is_gguf(*header)) throw LoadError("it is not a GGUF file");
    const auto version = number_at<std::uint32_t>(header->substr(4));
    if (version != 0 && (version & 0xFFFFU) == 0)
      throw LoadError("it is a big-endian GGUF file, and only little-endian ones are supported");
    if (version != 2 && version != 3) {
      throw LoadError("it has GGUF version " + std::to_string(version) +
                      ", and only 2 and 3 are supported");
    }
    const auto count = number_at<std::uint64_t>(header->substr(16));
    if (count > kMostKeys)
      fail(std::to_string(count) + " keys are over the limit of " + std::to_string(kMostKeys));
    return count;
  }

  std::optional<ValueType> read_type() {
    const auto type = read<std::uint32_t>();
    if (!type) return std::nullopt;
    if (*type >= kLeastValueBytes.size()) fail("there is no type " + std::to_string(*type));
    return static_cast<ValueType>(*type);
  }

  bool read_entry() {
    const auto key_size = read<std::uint64_t>();
    if (!key_size) return false;
    if (*key_size == 0 || *key_size > kMostKeyBytes)
      fail("a key cannot have " + std::to_string(*key_size) + " bytes");
    const auto key = read_bytes(*key_size);
    if (!key) return false;
    key_ = *key;
    const auto value = read_value();
    if (!value) return false;
    if (!values_.emplace(key_, *value).second) fail("the key comes twice");
    return true;
  }

  std::optional<Value> read_value() {
    auto type = read_type();
    const bool is_array = type == ValueType::kArray;
    if (is_array) type = read_type();
    if (!type) return std::nullopt;
    if (type == ValueType::kArray) fail("an array holds arrays");
    const auto count = is_array ? read<std::uint64_t>() : std::optional<std::uint64_t>(1);
    const std::size_t begin = at_;
    if (!count || !skip_elements(*type, *count)) return std::nullopt;
    return Value{*type, is_array, *count, head_.substr(begin, at_ - begin)};
  }

  bool skip_elements(ValueType type, std::uint64_t count) {
    const std::size_t least = kLeastValueBytes[static_cast<std::size_t>(type)];
    if (type != ValueType::kString) return has(count, least) && read_bytes(count * least);
    for (std::uint64_t left = count; left > 0; --left) {
      if (!has(left, least)) return false;
      if (!read_bytes(*read<std::uint64_t>())) return false;
    }
    return true;
  }

  std::string_view head_;
  std::size_t at_ = 0;
  std::size_t needed_ = 0;  // The least length that the file must have.
  std::string_view key_;    // Whose value is being read.
  Values values_;
};

// Null if there is no such key.
const Value* find_value(const Values& values, std::string_view key, bool is_array,
                        std::initializer_list<ValueType> types, std::string_view expected) {
  const auto found = values.find(key);
  if (found == values.end()) return nullptr;
  const Value& value = found->second;
  if (value.is_array != is_array || std::ranges::find(types, value.type) == types.end())
    throw LoadError(in_quotes(key) + " is not " + std::string(expected));
  return &value;
}

template <typename Number>
std::optional<std::vector<Number>> numbers_of(const Value* value) {
  if (value == nullptr) return std::nullopt;
  std::vector<Number> numbers(value->count);
  if (!numbers.empty()) std::memcpy(numbers.data(), value->bytes.data(), value->bytes.size());
  return numbers;
}

}  // namespace

std::size_t metadata_length(std::string_view head) { return MetadataWalk(head).length(); }

Metadata::Metadata(std::string_view head) {
  MetadataWalk walk(head);
  if (walk.length() > head.size()) {
    throw LoadError("its GGUF metadata is cut short " + walk.place() + ": the file has " +
                    std::to_string(head.size()) + " bytes, and needs at least " +
                    std::to_string(walk.length()));
  }
  values_ = walk.take_values();
}

std::optional<std::string_view> Metadata::string(std::string_view key) const {
  const Value* value = find_value(values_, key, false, {ValueType::kString}, "a string");
  if (value == nullptr) return std::nullopt;
  return value->bytes.substr(sizeof(std::uint64_t));
}

std::optional<bool> Metadata::boolean(std::string_view key) const {
  const Value* value = find_value(values_, key, false, {ValueType::kBool}, "a boolean");
  if (value == nullptr) return std::nullopt;
  return value->bytes.front() != 0;
}

std::optional<std::uint64_t> Metadata::number(std::string_view key) const {
  using enum ValueType;
  const Value* value =
      find_value(values_, key, false,
                 {kUint8, kInt8, kUint16, kInt16, kUint32, kInt32, kUint64, kInt64}, "an integer");
  if (value == nullptr) return std::nullopt;
  const auto number = number_at<std::uint64_t>(value->bytes);
  const bool is_short_and_signed =
      value->type == kInt8 || value->type == kInt16 || value->type == kInt32;
  const std::size_t sign_bit = value->bytes.size() * 8 - 1;
  if (!is_short_and_signed || number >> sign_bit == 0) return number;
  return number | (~std::uint64_t{0} << sign_bit);
}

std::optional<std::vector<std::string_view>> Metadata::strings(std::string_view key) const {
  const Value* value = find_value(values_, key, true, {ValueType::kString}, "an array of strings");
  if (value == nullptr) return std::nullopt;
  std::vector<std::string_view> all;
  all.reserve(value->count);
  for (std::string_view rest = value->bytes; !rest.empty();) {
    all.push_back(rest.substr(sizeof(std::uint64_t), number_at<std::uint64_t>(rest)));
    rest.remove_prefix(sizeof(std::uint64_t) + all.back().size());
  }
  return all;
}

std::optional<std::vector<float>> Metadata::floats(std::string_view key) const {
  const Value* value = find_value(values_, key, true, {ValueType::kFloat32, ValueType::kInt32},
                                  "an array of 32-bit numbers");
  if (value == nullptr || value->type == ValueType::kFloat32) return numbers_of<float>(value);
  const std::vector<std::int32_t> whole = *numbers_of<std::int32_t>(value);
  return std::vector<float>(whole.begin(), whole.end());
}

std::optional<std::vector<std::int32_t>> Metadata::integers(std::string_view key) const {
  return numbers_of<std::int32_t>(find_value(
      values_, key, true, {ValueType::kInt32, ValueType::kUint32}, "an array of 32-bit integers"));
}

std::optional<std::string_view> Metadata::bytes(std::string_view key) const {
  const Value* value =
      find_value(values_, key, true, {ValueType::kUint8, ValueType::kInt8}, "an array of bytes");
  if (value == nullptr) return std::nullopt;
  return value->bytes;
}

std::size_t Metadata::size_of(std::string_view key) const {
  const auto found = values_.find(key);
  return found != values_.end() && found->second.is_array ? found->second.count : 0;
}

std::vector<std::string_view> Metadata::keys_with_prefix(std::string_view prefix) const {
  std::vector<std::string_view> keys;
  for (auto at = values_.lower_bound(prefix); at != values_.end() && at->first.starts_with(prefix);
       ++at)
    keys.push_back(at->first);
  return keys;
}

}  // namespace tokserve::tokenizers::gguf
