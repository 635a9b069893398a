#include <algorithm>
#include <compare>
#include <cstring>

#include "chat/python/operators.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

std::partial_ordering order_of_big(Value big, Value other) {
  if (other.kind() == Kind::kFloat) unsupported("comparing a float and an integer past 64 bits");
  const bool is_negative = big.text().starts_with('-');
  if (other.is_integral() || is_negative != other.text().starts_with('-')) {
    return is_negative ? std::partial_ordering::less : std::partial_ordering::greater;
  }
  const auto magnitude = [](Value value) { return std::pair(value.text().size(), value.text()); };
  return is_negative ? magnitude(other) <=> magnitude(big) : magnitude(big) <=> magnitude(other);
}

std::partial_ordering order_of_numbers(Value left, Value right) {
  if (left.is_integral() && right.is_integral()) return left.as_integer() <=> right.as_integer();
  if (left.kind() == Kind::kBigInteger) return order_of_big(left, right);
  if (right.kind() == Kind::kBigInteger) return 0 <=> order_of_big(right, left);
  // A long double holds either kind exactly.
  const auto widened = [](Value number) {
    return number.is_integral() ? static_cast<long double>(number.as_integer()) : number.as_real();
  };
  return widened(left) <=> widened(right);
}

bool is_set_like(Value value) {
  return value.kind() == Kind::kKeys || value.kind() == Kind::kItems;
}

bool has_item(Runtime& runtime, Value container, Value wanted) {
  if (container.is_string()) {
    const std::string_view part = expect_string(wanted, "what is looked for in a string");
    return find_first(runtime, container.text(), part) != kNowhere;
  }
  if (container.is_dict() || container.kind() == Kind::kKeys) expect_hashable(runtime, wanted);
  if (container.is_dict()) return find_entry(runtime, container.entries(), wanted) != nullptr;
  ItemCursor cursor(container);
  for (Value item; cursor.next(runtime, item);) {
    if (equals(runtime, item, wanted)) return true;
  }
  return false;
}

// Most keys are a few letters, which two loads compare sooner than a call of memcmp() does.
bool is_same_key(std::string_view left, std::string_view right) noexcept {
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  if (size < 4 || size > 8) return left == right;
  return std::memcmp(left.data(), right.data(), 4) == 0 &&
         std::memcmp(&left[size - 4], &right[size - 4], 4) == 0;
}

bool containers_equal(Runtime& runtime, Value left, Value right) {
  const Runtime::DepthGuard depth(runtime);
  if (length_of(runtime, left) != length_of(runtime, right)) return false;
  if (left.is_dict()) {
    return std::ranges::all_of(left.entries(), [&](const DictEntry& entry) {
      const DictEntry* other = find_entry(runtime, right.entries(), entry.key);
      return other != nullptr && equals(runtime, entry.value, other->value);
    });
  }
  ItemCursor lefts(left);
  ItemCursor rights(right);
  for (Value one, other; lefts.next(runtime, one) && rights.next(runtime, other);) {
    const bool matches =
        is_set_like(left) ? has_item(runtime, right, one) : equals(runtime, one, other);
    if (!matches) return false;
  }
  return true;
}

std::partial_ordering order_of(Runtime& runtime, Value left, Value right) {
  if (is_number(left) && is_number(right)) return order_of_numbers(left, right);
  if (left.is_string() && right.is_string()) {
    runtime.spend_on_copying(std::min(left.text().size(), right.text().size()));
    return left.text() <=> right.text();  // The order of UTF-8 is that of its code points.
  }
  if (is_list_or_tuple(left) && left.kind() == right.kind()) {
    const Runtime::DepthGuard depth(runtime);
    const auto [one, other] = std::ranges::mismatch(
        left.items(), right.items(), [&](Value a, Value b) { return equals(runtime, a, b); });
    if (one != left.items().end() && other != right.items().end()) {
      return order_of(runtime, *one, *other);
    }
    return left.items().size() <=> right.items().size();
  }
  expect_defined(left);
  expect_defined(right);
  if (is_set_like(left) && is_set_like(right)) unsupported("ordering the views of dicts");
  fail("'", type_name(left), "' and '", type_name(right), "' cannot be ordered");
}

}  // namespace

bool equals(Runtime& runtime, Value left, Value right) {
  if (left.is_string()) {
    const bool may_match = right.is_string() && left.text().size() == right.text().size();
    runtime.spend_on_copying(may_match ? left.text().size() : 0);
    return may_match && left.text() == right.text();
  }
  runtime.spend();
  if (is_number(left) && is_number(right)) return std::is_eq(order_of_numbers(left, right));
  if (left.kind() != right.kind() && !(is_set_like(left) && is_set_like(right))) return false;
  switch (left.kind()) {
    case Kind::kUndefined:
    case Kind::kNone: return true;
    case Kind::kList:
    case Kind::kTuple:
    case Kind::kDict:
    case Kind::kKeys:
    case Kind::kItems:
    case Kind::kRange: return containers_equal(runtime, left, right);
    case Kind::kValues:
    case Kind::kMethod: unsupported("comparing two of ", type_name(left));
    default: return &left.as<char>() == &right.as<char>();
  }
}

bool compare(Runtime& runtime, Operator op, Value left, Value right) {
  switch (op) {
    case Operator::kEqual: return equals(runtime, left, right);
    case Operator::kNotEqual: return !equals(runtime, left, right);
    case Operator::kIn: return has_item(runtime, right, left);
    case Operator::kNotIn: return !has_item(runtime, right, left);
    case Operator::kLess: return std::is_lt(order_of(runtime, left, right));
    case Operator::kLessOrEqual: return std::is_lteq(order_of(runtime, left, right));
    case Operator::kGreater: return std::is_gt(order_of(runtime, left, right));
    default: return std::is_gteq(order_of(runtime, left, right));
  }
}

bool is_true(Value value) noexcept {
  if (value.is_integral()) return value.as_boolean();
  if (is_list_or_tuple(value) || is_dict_view(value)) return !value.items().empty();
  switch (value.kind()) {
    case Kind::kUndefined:
    case Kind::kNone: return false;
    case Kind::kFloat: return value.as_real() != 0;
    case Kind::kString: return !value.text().empty();
    case Kind::kDict: return !value.entries().empty();
    case Kind::kRange: return value.as<IntegerRange>().size > 0;
    default: return true;
  }
}

bool is_hashable(Runtime& runtime, Value value) {
  if (value.kind() != Kind::kTuple)
    return !value.is_list() && !value.is_dict() && !is_set_like(value);
  const Runtime::DepthGuard depth(runtime);
  runtime.spend(value.items().size());
  return std::ranges::all_of(value.items(), [&](Value item) { return is_hashable(runtime, item); });
}

void expect_hashable(Runtime& runtime, Value key) {
  if (!is_hashable(runtime, key)) fail("unhashable type: '", type_name(key), "'");
}

const DictEntry* find_entry(Runtime& runtime, std::span<const DictEntry> entries, Value key) {
  if (!key.is_string()) {
    for (const DictEntry& entry : entries) {
      if (equals(runtime, key, entry.key)) return &entry;
    }
    return nullptr;
  }
  const std::string_view text = key.text();
  const auto found = std::ranges::find_if(entries, [text](const DictEntry& entry) {
    return entry.key.is_string() && is_same_key(entry.key.text(), text);
  });
  runtime.spend_on_copying((found - entries.begin() + 1) * (text.size() + 8));
  return found == entries.end() ? nullptr : &*found;
}

void set_entry(Runtime& runtime, ArenaVector<DictEntry>& entries, Value key, Value value) {
  const std::span<DictEntry> all = entries.all();
  if (const DictEntry* found = find_entry(runtime, all, key)) {
    all[found - all.data()].value = value;
  } else {
    expect_hashable(runtime, key);
    entries.push_back(runtime, {key, value});
  }
}

}  // namespace tokserve::chat
