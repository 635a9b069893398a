#include "python/encoder.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "python/arguments.hpp"
#include "python/arrays.hpp"
#include "python/call.hpp"
#include "python/conversations.hpp"
#include "python/lists.hpp"
#include "python/texts.hpp"

namespace tokserve::python {
namespace {

constexpr const core::Column* find_column(std::string_view name) {
  return std::ranges::find(core::kColumns, name, &core::Column::name);
}

constexpr const core::Column& kIdsColumn = *find_column("input_ids");
constexpr const core::Column& kLengthColumn = *find_column("length");

// One call that encodes, from its arguments to the columns of its result.
class Encoding {
 public:
  Encoding(const Engine& engine, const core::RequestOptions& options, nb::handle text,
           nb::handle pair)
      : texts_(text, pair), call_(engine) {
    core::EncodeRequest& request = call_.tasks().request;
    request.model = engine.model.get();
    request.options = options;
    request.conversation.reset();
    request.rendered.reset();
    request.input.pre_split = options.is_split_into_words.value_or(false);
    if (!is_string(text) && nb::isinstance<Prompts>(text)) {
      bytes_of_work_ = nb::cast<const Prompts&>(text).fill(request);
    } else {
      texts_.read(request.input);
      request.is_batch = texts_.is_batch();
      bytes_of_work_ = texts_.bytes_of_work();
    }
  }

  // Encodes, and then calls also(), which runs without the interpreter lock too.
  void run(const core::EncodePlan& plan, const auto& also) {
    call_.run_unlocked(bytes_of_work_, [&] {
      texts_.convert(call_);
      call_.tasks().encode.run(call_.tasks().request, plan, call_);
      also();
    });
  }
  void run(const core::EncodePlan& plan) {
    run(plan, [] {});
  }

  [[nodiscard]] bool is_batch() const noexcept { return call_.tasks().request.is_batch; }
  [[nodiscard]] const tokenizers::EncodedBatch& batch() const noexcept {
    return call_.tasks().encode.result();
  }

  template <typename Number>
  [[nodiscard]] Buffer<Number> numbers(const core::Column& column) {
    return numbers_of_column<Number>(batch(), column, call_);
  }

  // In the shape that transformers gives.
  [[nodiscard]] nb::object list(const core::Column& column) const {
    const bool has_windows = call_.tasks().request.options.return_overflowing_tokens == true;
    if (is_batch() || has_windows || column.per != core::Column::Per::kToken) {
      return list_of_column(batch(), column);
    }
    return list_of_row(batch(), batch().rows()[0], column);
  }

 private:
  Texts texts_;  // It outlives the call's helpers.
  Call call_;
  std::size_t bytes_of_work_ = 0;
};

void set_item(nb::handle dict, nb::handle key, const nb::object& value) {
  if (PyDict_SetItem(dict.ptr(), key.ptr(), value.ptr()) != 0) throw nb::python_error();
}

}  // namespace

Encoder::Encoder(Engine engine, const nb::dict& options, bool as_arrays)
    : engine_(std::move(engine)),
      options_(read_options(options, engine_.model->defaults())),
      plan_(core::plan_encoding(options_, *engine_.model, kNoLimits)),
      as_arrays_(as_arrays) {
  for (const core::Column& column : core::kColumns) {
    if (!column.is_wanted(options_)) continue;
    keys_.push_back(
        {&column, checked(PyUnicode_InternFromString(std::string(column.name).c_str()))});
  }
}

nb::object Encoder::encode(nb::handle text, nb::handle pair) const {
  Encoding encoding(engine_, options_, text, pair);
  nb::object result = checked(PyDict_New());
  if (!as_arrays_) {
    encoding.run(plan_);
    for (const auto& [column, name] : keys_) set_item(result, name, encoding.list(*column));
    return result;
  }

  const auto has_numbers = [](const Key& key) {
    return key.column->type != core::Column::Type::kString;
  };
  std::array<Buffer<std::int64_t>, core::kColumns.size()> numbers;
  encoding.run(plan_, [&] {
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (has_numbers(keys_[i])) numbers[i] = encoding.numbers<std::int64_t>(*keys_[i].column);
    }
  });
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    const core::Column& column = *keys_[i].column;
    set_item(result, keys_[i].name,
             has_numbers(keys_[i])
                 ? array_of_column(std::exchange(numbers[i], {}), encoding.batch(), column)
                 : list_of_column(encoding.batch(), column));
  }
  return result;
}

nb::object Encoder::ids(nb::handle text, nb::handle pair) const {
  Encoding encoding(engine_, options_, text, pair);
  Buffer<std::int64_t> numbers;
  encoding.run(plan_, [&] {
    if (as_arrays_) numbers = encoding.numbers<std::int64_t>(kIdsColumn);
  });
  return as_arrays_ ? array_of_column(std::move(numbers), encoding.batch(), kIdsColumn)
                    : encoding.list(kIdsColumn);
}

nb::object Encoder::flat_ids(nb::handle text, nb::handle pair) const {
  Encoding encoding(engine_, options_, text, pair);
  Buffer<std::uint32_t> all_ids;
  Buffer<std::int64_t> lengths;
  encoding.run(plan_, [&] {
    all_ids = encoding.numbers<std::uint32_t>(kIdsColumn);
    lengths = encoding.numbers<std::int64_t>(kLengthColumn);
  });
  return nb::make_tuple(flat_array(std::move(all_ids)), flat_array(std::move(lengths)));
}

nb::object Encoder::count(nb::handle text, nb::handle pair) const {
  Encoding encoding(engine_, options_, text, pair);
  encoding.run(core::plan_counting(options_, *engine_.model));
  if (encoding.is_batch()) return list_of_column(encoding.batch(), kLengthColumn);
  return checked(PyLong_FromSize_t(encoding.batch().total_length()));
}

nb::object Encoder::columns(nb::handle text, nb::handle pair, nb::handle names) const {
  core::RequestOptions options = options_;
  std::vector<Key> keys;
  for (const nb::handle name : names) {
    const core::Column* column = find_column(read_string(name, "the name of a column"));
    if (column == core::kColumns.end()) throw InputError("there is no column of that name");
    if (column->option != nullptr) options.*column->option = true;
    keys.push_back({column, nb::borrow(name)});
  }
  options.return_overflowing_tokens = options_.return_overflowing_tokens;  // It changes the rows.

  Encoding encoding(engine_, options, text, pair);
  encoding.run(core::plan_encoding(options, *engine_.model, kNoLimits));
  nb::object result = checked(PyDict_New());
  for (const auto& [column, name] : keys) {
    set_item(result, name, list_of_column(encoding.batch(), *column));
  }
  return result;
}

}  // namespace tokserve::python
