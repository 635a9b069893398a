#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "core/arrow/abi.hpp"

namespace tokserve::core {

// A column that we hand to another library. Its copies and its exports share its buffers, which
// last until all of them have gone, on whatever thread.
class ArrowData {
 public:
  // Lists and strings have offsets of 32 bits, which is what every reader takes.
  static constexpr std::size_t kMostItems = INT32_MAX;

  // Of integers or doubles, whose bytes `values` holds.
  template <typename Number, typename Stored>
  [[nodiscard]] static ArrowData numbers(Buffer<Stored> values) {
    constexpr char kFormat =
        std::is_same_v<Number, double>
            ? 'g'
            : (std::is_signed_v<Number> ? " cs i   l" : " CS I   L")[sizeof(Number)];
    const std::size_t size = values.size() * sizeof(Stored) / sizeof(Number);
    return {{kFormat}, size, {nullptr, share(std::move(values))}};
  }
  template <std::integral Number, std::integral From>
  [[nodiscard]] static ArrowData copy_as(const Buffer<From>& values) {
    Buffer<Number> copy;
    copy.resize(values.size());
    std::ranges::transform(values, copy.begin(), [](From one) { return static_cast<Number>(one); });
    return numbers<Number>(std::move(copy));
  }
  [[nodiscard]] static ArrowData booleans(std::span<const std::uint8_t> values);
  // These throw InputError if the lengths come to more than kMostItems.
  [[nodiscard]] static ArrowData strings(Buffer<char> bytes,
                                         std::span<const std::uint32_t> lengths);
  [[nodiscard]] static ArrowData lists(ArrowData items, std::span<const std::uint32_t> lengths);
  // A record batch, or structs. Each column has that many rows.
  [[nodiscard]] static ArrowData record(std::vector<std::pair<std::string, ArrowData>> columns,
                                        std::size_t rows);

  // A value becomes null where its byte is 0.
  void set_nulls(std::span<const std::uint8_t> is_valid);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] Owned<ArrowSchema> schema() const;
  [[nodiscard]] Owned<ArrowArray> array() const;

 private:
  using Memory = std::shared_ptr<const void>;

  ArrowData(std::string format, std::size_t size, std::vector<Memory> buffers) noexcept
      : format_(std::move(format)), size_(size), buffers_(std::move(buffers)) {}

  template <typename T>
  [[nodiscard]] static Memory share(Buffer<T> buffer) {
    buffer.room(0);  // Even an empty one has an address.
    const auto owner = std::make_shared<Buffer<T>>(std::move(buffer));
    return {owner, owner->data()};
  }

  std::string format_;
  std::string name_;
  std::size_t size_;
  std::size_t nulls_ = 0;
  std::vector<Memory> buffers_;  // The first says which values are not null.
  std::vector<ArrowData> children_;
};

// There must be at least one, and all of one type.
[[nodiscard]] Owned<ArrowArrayStream> stream_of(std::vector<ArrowData> batches);

}  // namespace tokserve::core
