#include <algorithm>

#include "chat/builtins/access.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

// The indexes that a slice takes from a sequence of `size` items.
IntegerRange sliced_indexes(std::size_t size, Value start, Value stop, std::int64_t step) {
  const auto length = static_cast<std::int64_t>(size);
  const std::int64_t lowest = step < 0 ? -1 : 0;
  const std::int64_t highest = length + lowest;
  const auto bound = [&](Value given, std::int64_t absent) {
    if (given.is_none()) return absent;
    const std::int64_t index = expect_integer(given, "a slice's bound");
    return std::clamp(index < 0 ? index + length : index, lowest, highest);
  };
  return make_range(bound(start, step < 0 ? highest : lowest),
                    bound(stop, step < 0 ? lowest : highest), step);
}

Value substring(Runtime& runtime, Value string, Value start, Value stop) {
  const std::string_view text = string.text();
  const auto position = [&](Value given, std::size_t absent) {
    if (given.is_none()) return absent;
    const std::int64_t index = expect_integer(given, "a slice's bound");
    const std::size_t at = position_of_index(runtime, text, index);
    if (at != kNowhere) return at;
    return index < 0 ? 0 : text.size();
  };
  const std::size_t begin = position(start, 0);
  return part_of(string, text.substr(begin, std::max(begin, position(stop, text.size())) - begin));
}

Value subrange(Runtime& runtime, const IntegerRange& whole, const IntegerRange& indexes) {
  const auto scaled = [&](std::int64_t index, std::int64_t offset) {
    const Value product =
        calculate(runtime, Operator::kMultiply, Value::integer(index), Value::integer(whole.step));
    return calculate(runtime, Operator::kAdd, product, Value::integer(offset)).as_integer();
  };
  return Value::object(Kind::kRange,
                       runtime.arena().make<IntegerRange>(
                           make_range(scaled(indexes.start, whole.start),
                                      scaled(indexes.stop, whole.start), scaled(indexes.step, 0))));
}

}  // namespace

Value get_slice(Runtime& runtime, Value value, Value start, Value stop, Value step) {
  if (!value.is_string() && !is_list_or_tuple(value) && value.kind() != Kind::kRange) {
    refuse_type(value, "what is sliced", "a string or a list");
  }
  const std::int64_t stride = step.is_none() ? 1 : expect_integer(step, "a slice's step");
  if (value.is_string() && stride == 1) return substring(runtime, value, start, stop);
  const IntegerRange indexes = sliced_indexes(*length_of(runtime, value), start, stop, stride);
  if (value.kind() == Kind::kRange) return subrange(runtime, value.as<IntegerRange>(), indexes);

  const std::span<const Value> items = all_items(runtime, value);
  if (stride == 1) return Value::list(items.subspan(indexes.start, indexes.size), value.kind());
  runtime.spend(indexes.size);
  const std::span<Value> taken = runtime.arena().allocate<Value>(indexes.size);
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = items[indexes.at(i).as_integer()];
  if (!value.is_string()) return Value::list(taken, value.kind());
  const std::size_t mark = runtime.mark();
  for (const Value character : taken) runtime.write(character.text());
  return runtime.take(mark).with_markup(value.is_markup());
}

}  // namespace tokserve::chat
