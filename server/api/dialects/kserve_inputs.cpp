#include "server/api/dialects/kserve_inputs.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/foreign_request.hpp"
#include "server/api/dialects/kserve.hpp"

namespace tokserve::api::kserve {
namespace {

// Appends the elements of one BYTES tensor to the texts.
class TensorReader {
 public:
  TensorReader(std::string_view name, std::vector<std::string_view>& texts)
      : name_(name), texts_(texts), begin_(texts.size()) {}

  // Takes its share from the front of `binary`.
  void read(core::JsonValue tensor, std::string_view& binary, std::size_t max_batch) {
    if (core::read_optional_string("datatype", tensor) != "BYTES")
      refuse("must have the datatype BYTES");
    read_shape(tensor, max_batch);
    const std::optional<core::JsonValue> size = parameter(tensor, "binary_data_size");
    const std::optional<core::JsonValue> data = tensor.member("data");
    if (size.has_value() == data.has_value()) refuse("must have either data or binary_data_size");
    if (size) {
      const std::size_t bytes = core::read_whole_number("binary_data_size", *size);
      if (bytes > binary.size()) refuse("has a binary_data_size that reaches past the body");
      read_binary(binary.substr(0, bytes));
      binary.remove_prefix(bytes);
    } else {
      if (!data->is_list()) core::refuse_value(name_ + "'s data", "a list", *data);
      read_nested(*data);
    }
    if (count() < rows_) refuse_count("only " + std::to_string(count()));
  }

 private:
  [[nodiscard]] std::size_t count() const noexcept { return texts_.size() - begin_; }

  [[noreturn]] void refuse(const std::string& why, ErrorCause cause = ErrorCause::kBadValue) const {
    throw InputError(cause, "the input " + name_ + ' ' + why);
  }

  [[noreturn]] void refuse_count(const std::string& found) const {
    refuse("has " + std::to_string(rows_) + " elements by its shape, but " + found +
           " in its data");
  }

  void read_shape(core::JsonValue tensor, std::size_t max_batch) {
    const core::JsonValue shape = read_required(tensor, "shape");
    const auto dimension = [&](std::size_t index) {
      const std::optional<core::JsonValue> element = shape.element(index);
      return element ? element->whole_number() : std::nullopt;
    };
    const auto rows = dimension(0);
    const bool is_column = shape.size() == 1U || (shape.size() == 2U && dimension(1) == 1U);
    if (!rows || !is_column) refuse("must have the shape [N] or [N,1]");
    rows_ = *rows;
    if (rows_ <= max_batch) return;
    refuse("has " + std::to_string(rows_) + " rows, and --max-batch allows " +
               std::to_string(max_batch),
           ErrorCause::kOverLimit);
  }

  void add(std::string_view text) {
    if (count() == rows_) refuse_count("more");
    texts_.push_back(text);
  }

  void read_nested(core::JsonValue data) {
    data.for_each_element([&](core::JsonValue element) {
      if (element.is_list()) return read_nested(element);
      const std::optional<std::string_view> text = element.string();
      if (!text) core::refuse_value(core::indexed(name_, count()), "a string", element);
      add(*text);
    });
  }

  // Each element is its length, in four bytes with the lowest first, and then its bytes.
  void read_binary(std::string_view bytes) {
    constexpr std::size_t kLengthBytes = 4;
    while (!bytes.empty()) {
      if (bytes.size() < kLengthBytes) refuse("ends within the length of an element");
      std::size_t length = 0;
      for (std::size_t i = kLengthBytes; i-- > 0;) length = length << 8U | utf8::byte(bytes[i]);
      bytes.remove_prefix(kLengthBytes);
      if (length > bytes.size()) refuse("has an element that reaches past its binary_data_size");
      const std::string_view text = bytes.substr(0, length);
      if (!utf8::is_valid(text))
        throw InputError(core::indexed(name_, count()) + " is not valid UTF-8");
      add(text);
      bytes.remove_prefix(length);
    }
  }

  std::string name_;
  std::vector<std::string_view>& texts_;
  std::size_t begin_;
  std::size_t rows_ = 0;
};

void make_samples(tokenizers::BatchInput::Sequence texts,
                  std::optional<tokenizers::BatchInput::Sequence> pairs,
                  tokenizers::BatchInput& input) {
  if (pairs && pairs->count != texts.count) {
    throw InputError("text_pair must have as many rows as text: " + std::to_string(texts.count) +
                     ", not " + std::to_string(pairs->count));
  }
  for (std::uint32_t row = 0; row < texts.count; ++row) {
    tokenizers::BatchInput::Sample& sample = input.samples.emplace_back();
    sample.first = {texts.begin + row, 1};
    if (pairs) sample.second = {pairs->begin + row, 1};
  }
}

}  // namespace

FramedBody split_body(const http::Request& request) {
  const std::optional<std::string_view> coding = request.header("content-encoding");
  if (coding && !http::equals_in_any_case(*coding, "identity")) {
    throw InputError("a compressed body is not supported; send it without Content-Encoding");
  }
  const std::optional<std::string_view> header = request.header("inference-header-content-length");
  if (!header) return {request.body, {}};

  std::size_t size = 0;
  const char* end = header->data() + header->size();
  const bool is_number = std::from_chars(header->data(), end, size).ptr == end;
  if (!is_number || size == 0 || size > request.body.size()) {
    throw InputError(
        "Inference-Header-Content-Length must be the size of the JSON that starts the body, from "
        "1 to " +
        std::to_string(request.body.size()));
  }
  return {request.body.first(size), {request.body.data() + size, request.body.size() - size}};
}

void read_inputs(core::JsonValue body, std::string_view binary, std::size_t max_batch,
                 tokenizers::BatchInput& input) {
  input.texts.clear();
  input.samples.clear();
  input.pre_split = false;
  const core::JsonValue tensors = read_required(body, "inputs");
  if (!tensors.is_list()) core::refuse_value("inputs", "a list of tensors", tensors);

  std::array<std::optional<tokenizers::BatchInput::Sequence>, kInputNames.size()> found;
  tensors.for_each_element([&](core::JsonValue tensor) {
    const auto* name = std::ranges::find(kInputNames, read_tensor_name("inputs", tensor));
    if (name == kInputNames.end()) throw InputError("an input must be named text or text_pair");
    auto& range = found[static_cast<std::size_t>(name - kInputNames.begin())];
    if (range) throw InputError("the input " + std::string(*name) + " is given twice");
    const auto begin = static_cast<std::uint32_t>(input.texts.size());
    TensorReader(*name, input.texts).read(tensor, binary, max_batch);
    range = {begin, static_cast<std::uint32_t>(input.texts.size()) - begin};
  });
  if (!binary.empty()) {
    throw InputError("the body has " + std::to_string(binary.size()) +
                     " more bytes than the binary_data_size of its inputs add up to");
  }
  const auto& [texts, pairs] = found;
  if (!texts) throw InputError(ErrorCause::kMissingField, "the input text is required");
  make_samples(*texts, pairs, input);
}

std::optional<core::JsonValue> parameters_of(core::JsonValue owner) {
  const std::optional<core::JsonValue> parameters = owner.member("parameters");
  if (parameters && !parameters->is_object())
    core::refuse_value("parameters", "an object", *parameters);
  return parameters;
}

std::optional<core::JsonValue> parameter(core::JsonValue owner, std::string_view name) {
  const std::optional<core::JsonValue> parameters = parameters_of(owner);
  return parameters ? parameters->member(name) : std::nullopt;
}

std::string_view read_tensor_name(std::string_view list, core::JsonValue tensor) {
  if (!tensor.is_object()) core::refuse_value("each of " + std::string(list), "an object", tensor);
  if (parameter(tensor, "shared_memory_region")) {
    throw InputError("shared memory is not supported; send the tensors in the body");
  }
  return core::read_string("name", read_required(tensor, "name"));
}

}  // namespace tokserve::api::kserve
