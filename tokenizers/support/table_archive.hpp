#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/errors.hpp"
#include "base/pages.hpp"

// Tables as bytes, laid out as in this process's memory. A class lists its members once for both
// directions:
//
//   static void tables(auto& self, auto& archive) { archive(self.first_, self.second_); }
namespace tokserve::tokenizers {

template <typename T>
concept FlatValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>;

class TableWriter {
 public:
  explicit TableWriter(std::string& out) : out_(out) {}

  template <typename... T>
  void operator()(const T&... values) {
    (write(values), ...);
  }

 private:
  template <typename T>
  void write(const T& value) {
    if constexpr (FlatValue<T>) {
      out_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      T::tables(value, *this);
    }
  }
  template <typename T>
  void write(const std::optional<T>& value) {
    write(value.has_value());
    if (value) write(*value);
  }
  void write(const std::string& text) { write_array(text); }
  template <FlatValue T>
  void write(const std::vector<T>& values) {
    write_array(values);
  }
  template <FlatValue T>
  void write(const PageArray<T>& values) {
    write_array(values);
  }

  void write_array(const auto& values) {
    write(std::uint64_t{values.size()});
    out_.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]);
  }

  std::string& out_;
};

// It checks no more than the sizes, so the bytes must be known to come from a TableWriter.
// Throws LoadError.
class TableReader {
 public:
  explicit TableReader(std::string_view bytes) : bytes_(bytes) {}

  template <typename... T>
  void operator()(T&... values) {
    (read(values), ...);
  }
  template <typename T>
  [[nodiscard]] T next() {
    T value{};
    read(value);
    return value;
  }

 private:
  template <typename T>
  void read(T& value) {
    if constexpr (FlatValue<T>) {
      std::memcpy(&value, take(1, sizeof value).data(), sizeof value);
    } else {
      T::tables(value, *this);
    }
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (next<bool>()) read(value.emplace());
  }
  void read(std::string& text) { text = take(next<std::uint64_t>(), 1); }
  template <FlatValue T>
  void read(std::vector<T>& values) {
    const std::string_view bytes = take(next<std::uint64_t>(), sizeof(T));
    values.resize(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
  }
  template <FlatValue T>
  void read(PageArray<T>& values) {
    const std::string_view bytes = take(next<std::uint64_t>(), sizeof(T));
    values = PageArray<T>(bytes.size() / sizeof(T), true);
    bytes.copy(reinterpret_cast<char*>(values.begin()), bytes.size());
  }

  std::string_view take(std::uint64_t count, std::size_t size_of_each) {
    if (count > bytes_.size() / size_of_each) throw LoadError("the stored tables are cut short");
    const std::string_view taken = bytes_.substr(0, count * size_of_each);
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view bytes_;
};

}  // namespace tokserve::tokenizers
