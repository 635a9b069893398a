#include "core/arrow/column.hpp"

#include <simdjson.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace tokserve::core {
namespace {

// A buffer need not be aligned.
template <typename Number>
Number number_in(const void* buffer, std::size_t index) noexcept {
  Number number{};
  std::memcpy(&number, static_cast<const char*>(buffer) + index * sizeof number, sizeof number);
  return number;
}

bool bit_in(const void* buffer, std::size_t index) noexcept {
  return (unsigned{number_in<std::uint8_t>(buffer, index / 8)} >> (index % 8) & 1U) != 0;
}

std::int64_t offset_in(const void* buffer, std::size_t index, std::size_t width) noexcept {
  return width == 4 ? number_in<std::int32_t>(buffer, index)
                    : number_in<std::int64_t>(buffer, index);
}

double widen_half(std::uint16_t half) noexcept {
  const int exponent = half >> 10U & 0x1F;
  const int fraction = half & 0x3FF;
  double size = std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0) size = std::ldexp(fraction, -24);
  if (exponent == 0x1F) size = fraction == 0 ? std::numeric_limits<double>::infinity() : NAN;
  return half >> 15U != 0 ? -size : size;
}

[[noreturn]] void refuse_damaged(const ArrowType& type) {
  throw InputError((type.path.empty() ? "the table" : type.path) +
                   " is damaged: an offset, an index or a length does not fit its data");
}

// Whether [begin, begin + size) lies within [0, limit).
bool lies_within(std::int64_t begin, std::int64_t size, std::int64_t limit) noexcept {
  return begin >= 0 && size >= 0 && begin <= limit && size <= limit - begin;
}

std::int64_t least_buffers(const ArrowType& type) noexcept {
  using enum ArrowType::Kind;
  using enum ArrowType::Layout;
  if (type.kind == kNull || type.kind == kOther) return 0;
  if (type.kind == kStruct) return 1;
  if (type.layout == kFixedSize) return type.kind == kList ? 1 : 2;
  return type.kind == kString || type.layout == kViews ? 3 : 2;
}

void check_shape(const ArrowType& type, const ArrowArray& array) {
  using enum ArrowType::Kind;
  if (!lies_within(array.offset, array.length, INT64_MAX) ||
      array.n_buffers < least_buffers(type)) {
    refuse_damaged(type);
  }
  if (type.kind == kOther) return;
  if (type.kind == kDictionary) {
    if (array.dictionary == nullptr) refuse_damaged(type);
    return check_shape(type.children[0], *array.dictionary);
  }
  if (array.n_children != std::ssize(type.children)) refuse_damaged(type);
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    const ArrowArray& child = *array.children[i];
    if (type.kind == kStruct && child.length < array.offset + array.length) refuse_damaged(type);
    check_shape(type.children[i], child);
  }
}

}  // namespace

ArrowCell::ArrowCell(const ArrowType& type, const ArrowArray& array, std::size_t row)
    : type_(&type), array_(&array), index_(static_cast<std::size_t>(array.offset) + row) {
  if (type.kind != ArrowType::Kind::kDictionary || is_null()) return;
  const std::int64_t entry = integer();
  if (!lies_within(entry, 1, array.dictionary->length)) refuse_damaged(type);
  *this = {type.children[0], *array.dictionary, static_cast<std::size_t>(entry)};
}

bool ArrowCell::is_null() const noexcept {
  if (type_->kind == ArrowType::Kind::kNull) return true;
  // Unions, which are of no kind that we read, have no nulls of their own and no bitmap.
  if (array_->null_count == 0 || array_->n_buffers == 0 || type_->format.starts_with("+u")) {
    return false;
  }
  return array_->buffers[0] != nullptr && !bit_in(array_->buffers[0], index_);
}

bool ArrowCell::boolean() const noexcept { return bit_in(array_->buffers[1], index_); }

std::int64_t ArrowCell::integer() const noexcept {
  const void* const numbers = array_->buffers[1];
  const auto read = [&]<typename Signed>(Signed /*type*/) {
    return type_->is_signed
               ? std::int64_t{number_in<Signed>(numbers, index_)}
               : std::int64_t{number_in<std::make_unsigned_t<Signed>>(numbers, index_)};
  };
  switch (type_->width) {
    case 1: return read(std::int8_t{});
    case 2: return read(std::int16_t{});
    case 4: return read(std::int32_t{});
    default: return number_in<std::int64_t>(numbers, index_);
  }
}

double ArrowCell::real() const noexcept {
  const void* const numbers = array_->buffers[1];
  if (type_->width == 2) return widen_half(number_in<std::uint16_t>(numbers, index_));
  return type_->width == 4 ? double{number_in<float>(numbers, index_)}
                           : number_in<double>(numbers, index_);
}

std::string_view ArrowCell::bytes() const {
  if (type_->layout == ArrowType::Layout::kViews) return viewed_bytes();
  if (type_->layout != ArrowType::Layout::kOffsets) {
    return {static_cast<const char*>(array_->buffers[1]) + index_ * type_->width, type_->width};
  }
  const auto offset = [this](std::size_t at) {
    return offset_in(array_->buffers[1], at, type_->width);
  };
  const std::int64_t begin = offset(index_);
  const std::int64_t end = offset(index_ + 1);
  if (begin == end) return "";  // The buffer of the bytes may be null.
  const auto last = static_cast<std::size_t>(array_->offset + array_->length);
  if (begin < 0 || end < begin || end > offset(last)) refuse_damaged(*type_);
  return {static_cast<const char*>(array_->buffers[2]) + begin,
          static_cast<std::size_t>(end - begin)};
}

// A view is four numbers: a size, and then either the string itself, or its first bytes, its buffer
// and its place there. The array's last buffer has the sizes of those buffers.
std::string_view ArrowCell::viewed_bytes() const {
  constexpr std::int64_t kLongestInView = 12;
  constexpr std::int64_t kOtherBuffers = 3;
  const char* const view = static_cast<const char*>(array_->buffers[1]) + 16 * index_;
  const std::int64_t size = number_in<std::int32_t>(view, 0);
  if (lies_within(0, size, kLongestInView)) return {view + 4, static_cast<std::size_t>(size)};

  const std::int64_t buffer = number_in<std::int32_t>(view, 2);
  const std::int64_t begin = number_in<std::int32_t>(view, 3);
  if (!lies_within(buffer, 1, array_->n_buffers - kOtherBuffers)) refuse_damaged(*type_);
  const void* const sizes = array_->buffers[array_->n_buffers - 1];
  if (!lies_within(begin, size, number_in<std::int64_t>(sizes, static_cast<std::size_t>(buffer)))) {
    refuse_damaged(*type_);
  }
  return {static_cast<const char*>(array_->buffers[2 + buffer]) + begin,
          static_cast<std::size_t>(size)};
}

std::string_view ArrowCell::text() const {
  const std::string_view found = bytes();
  if (found.size() >= kGiB) throw InputError(type_->path + " must be shorter than 1 GiB");
  if (!simdjson::validate_utf8(found)) throw InputError(type_->path + " is not valid UTF-8");
  return found;
}

ArrowColumn ArrowCell::items() const {
  const std::size_t width = type_->width;
  const ArrowArray& child = *array_->children[0];
  auto begin = static_cast<std::int64_t>(index_ * width);
  auto size = static_cast<std::int64_t>(width);
  if (type_->layout != ArrowType::Layout::kFixedSize) {
    begin = offset_in(array_->buffers[1], index_, width);
    if (type_->layout == ArrowType::Layout::kViews) {
      size = offset_in(array_->buffers[2], index_, width);
    } else {
      const std::int64_t end = offset_in(array_->buffers[1], index_ + 1, width);
      size = begin >= 0 && end >= begin ? end - begin : -1;
    }
  }
  if (!lies_within(begin, size, child.length)) refuse_damaged(*type_);
  return {type_->children[0], child, static_cast<std::size_t>(begin),
          static_cast<std::size_t>(size)};
}

ArrowCell ArrowCell::member(std::size_t index) const {
  return {type_->children[index], *array_->children[index], index_};
}

ArrowColumn::ArrowColumn(const ArrowType& type, const ArrowArray& array)
    : ArrowColumn(type, array, 0, static_cast<std::size_t>(array.length)) {
  check_shape(type, array);
}

ArrowColumn ArrowColumn::member(std::size_t index) const noexcept {
  return {type_->children[index], *array_->children[index],
          static_cast<std::size_t>(array_->offset) + begin_, size_};
}

}  // namespace tokserve::core
