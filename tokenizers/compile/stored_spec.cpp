#include "tokenizers/compile/stored_spec.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "base/errors.hpp"
#include "tokenizers/support/table_archive.hpp"

// Structs go field by field, since their padding is not the same from run to run. The fields are
// found by the compiler, so that a new one cannot be forgotten here.
namespace tokserve::tokenizers {
namespace {

// The most initializers that an aggregate takes is the number of its fields.
template <typename Struct>
auto fields_of([[maybe_unused]] Struct& value) {
  using T = std::remove_const_t<Struct>;
  if constexpr (std::is_empty_v<T>) {
    return std::tuple<>();
  } else if constexpr (std::is_same_v<T, AddedToken>) {
    auto& [a, b, c, d, e, f, g, h, i, j] = value;
    return std::tie(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}}; }) {
    auto& [a, b, c, d, e, f, g, h] = value;
    return std::tie(a, b, c, d, e, f, g, h);
  } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}}; }) {
    auto& [a, b, c, d, e, f, g] = value;
    return std::tie(a, b, c, d, e, f, g);
  } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}}; }) {
    auto& [a, b, c, d, e, f] = value;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (requires { T{{}, {}, {}, {}, {}}; }) {
    auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (requires { T{{}, {}, {}, {}}; }) {
    auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (requires { T{{}, {}, {}}; }) {
    auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (requires { T{{}, {}}; }) {
    auto& [a, b] = value;
    return std::tie(a, b);
  } else {
    auto& [a] = value;
    return std::tie(a);
  }
}

template <typename T>
concept ScalarOrString = std::is_scalar_v<T> || std::is_same_v<T, std::string>;

struct SpecWriter {
  template <typename T>
  void write(const T& value) {
    if constexpr (ScalarOrString<T>) {
      out(value);
    } else {
      std::apply([&](const auto&... fields) { (this->write(fields), ...); }, fields_of(value));
    }
  }
  template <typename T>
  void write(const std::optional<T>& value) {
    out(value.has_value());
    if (value) write(*value);
  }
  template <typename T>
  void write(const std::vector<T>& values) {
    out(std::uint64_t{values.size()});
    for (const T& value : values) write(value);
  }
  template <typename... T>
  void write(const std::variant<T...>& value) {
    out(static_cast<std::uint8_t>(value.index()));
    std::visit([this](const auto& held) { this->write(held); }, value);
  }

  TableWriter out;
};

struct SpecReader {
  template <typename T>
  void read(T& value) {
    if constexpr (ScalarOrString<T>) {
      in(value);
    } else {
      std::apply([&](auto&... fields) { (this->read(fields), ...); }, fields_of(value));
    }
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (in.next<bool>()) read(value.emplace());
  }
  template <typename T>
  void read(std::vector<T>& values) {
    for (auto count = in.next<std::uint64_t>(); count > 0; --count) read(values.emplace_back());
  }
  template <typename... T>
  void read(std::variant<T...>& value) {
    const std::size_t stored = in.next<std::uint8_t>();
    if (stored >= sizeof...(T)) throw LoadError("the stored tables have an unknown component");
    std::size_t index = 0;
    ((index++ == stored ? read(value.template emplace<T>()) : void()), ...);
  }

  TableReader& in;
};

}  // namespace

void store_components(const spec::Components& components, std::string& tables) {
  SpecWriter{TableWriter(tables)}.write(components);
}

spec::Components restore_components(TableReader& in) {
  spec::Components components;
  SpecReader{in}.read(components);
  return components;
}

}  // namespace tokserve::tokenizers
