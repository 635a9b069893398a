// Makes an Arrow array of the fuzzer's bytes, as a damaged file would give it: each buffer has just
// the size that the lengths promise, but offsets, indices and views hold anything.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "core/arrow/value.hpp"

namespace tokserve::core {
namespace {

constexpr std::int64_t kTextBytes = 40;

struct Shape {
  const char* format;
  std::size_t width;    // The bytes of a value in each of its buffers, and 0 without any.
  std::size_t buffers;  // Beside the bitmap.
  std::size_t children;
};

constexpr auto kShapes = std::to_array<Shape>({
    {"n", 0, 0, 0},   {"b", 1, 1, 0},      {"c", 1, 1, 0},     {"S", 2, 1, 0},   {"L", 8, 1, 0},
    {"e", 2, 1, 0},   {"g", 8, 1, 0},      {"u", 4, 1, 0},     {"U", 8, 1, 0},   {"vu", 16, 1, 0},
    {"tdD", 4, 1, 0}, {"tss:", 8, 1, 0},   {"tsn:Z", 8, 1, 0}, {"+l", 4, 1, 1},  {"+L", 8, 1, 1},
    {"+vl", 4, 2, 1}, {"+vL", 8, 2, 1},    {"+w:2", 0, 0, 1},  {"+w:", 0, 0, 1}, {"+m", 4, 1, 1},
    {"+s", 0, 0, 2},  {"d:5,2", 16, 1, 0},
});

class ArrayMaker {
 public:
  struct Node {
    ArrowSchema schema{};
    ArrowArray array{};
    std::vector<const void*> buffers;
    std::vector<ArrowSchema*> schemas;
    std::vector<ArrowArray*> arrays;
  };

  explicit ArrayMaker(std::string_view bytes) noexcept : bytes_(bytes) {}

  Node& make(int depth) {
    const Shape& shape = kShapes[depth < 4 ? next() % kShapes.size() : 0];
    Node& node = nodes_.emplace_back();
    node.array.offset = next() % 3;
    node.array.length = next() % 6;
    node.array.null_count = -1;
    add_buffers(node, shape);
    for (std::size_t i = 0; i < shape.children; ++i) {
      Node& child = make(depth + 1);
      node.schemas.push_back(&child.schema);
      node.arrays.push_back(&child.array);
    }
    if (shape.format == std::string_view("c") && next() % 2 == 1) {
      Node& values = make(depth + 1);
      node.schema.dictionary = &values.schema;
      node.array.dictionary = &values.array;
    }
    node.schema.format = shape.format;
    node.schema.n_children = node.array.n_children = std::ssize(node.arrays);
    node.schema.children = node.schemas.data();
    node.array.children = node.arrays.data();
    node.array.n_buffers = std::ssize(node.buffers);
    node.array.buffers = node.buffers.data();
    return node;
  }

 private:
  std::uint8_t next() noexcept {
    if (bytes_.empty()) return 0;
    const auto byte = static_cast<std::uint8_t>(bytes_.front());
    bytes_.remove_prefix(1);
    return byte;
  }

  char* add_buffer(Node& node, std::size_t size) {
    std::vector<char>& buffer = memory_.emplace_back(size);
    std::ranges::generate(buffer, [this] { return static_cast<char>(next()); });
    node.buffers.push_back(buffer.data());
    return buffer.data();
  }

  void add_buffers(Node& node, const Shape& shape) {
    const std::string_view format = shape.format;
    const auto values = static_cast<std::size_t>(node.array.offset + node.array.length);
    const bool has_text = format == "u" || format == "U";
    const bool has_ends = has_text || format == "+l" || format == "+L" || format == "+m";
    add_buffer(node, (values + 7) / 8);
    for (std::size_t i = 0; i < shape.buffers; ++i) {
      char* const buffer = add_buffer(node, (values + (has_ends ? 1 : 0)) * shape.width);
      // The last offset is all that tells the size of the text.
      if (has_text) std::memcpy(buffer + values * shape.width, &kTextBytes, shape.width);
    }
    if (has_text || format == "vu") add_buffer(node, kTextBytes);
    if (format == "vu") node.buffers.push_back(&kTextBytes);
  }

  std::string_view bytes_;
  std::deque<Node> nodes_;
  std::deque<std::vector<char>> memory_;
};

void read_every_row(std::string_view bytes) {
  ArrayMaker maker(bytes);
  const ArrayMaker::Node& root = maker.make(0);
  chat::Arena arena;
  try {
    const ArrowType type = ArrowType::of(root.schema, "column");
    const ArrowColumn column(type, root.array);
    for (std::size_t row = 0; row < column.size(); ++row) {
      static_cast<void>(value_of(column[row], arena));
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
}

}  // namespace
}  // namespace tokserve::core

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::core::read_every_row({reinterpret_cast<const char*>(data), size});
  return 0;
}
