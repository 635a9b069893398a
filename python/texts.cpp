#include "python/texts.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "python/arguments.hpp"
#include "python/unlocked.hpp"

namespace tokserve::python {
namespace {

nb::object snapshot_to_depth(nb::handle value, int depth) {
  if (depth == 0 || !is_list_or_tuple(value)) return nb::borrow(value);
  nb::object outer = as_tuple(value);
  const std::span<PyObject* const> items = items_of(outer);
  if (std::ranges::none_of(items, is_list_or_tuple)) return outer;
  nb::object copy = checked(PyTuple_New(std::ssize(items)));
  for (Py_ssize_t index = 0; PyObject * item : items) {
    PyTuple_SET_ITEM(copy.ptr(), index++, snapshot_to_depth(item, depth - 1).release().ptr());
  }
  return copy;
}

bool is_tuple(nb::handle value) noexcept { return PyTuple_Check(value.ptr()) != 0; }

}  // namespace

nb::object snapshot(nb::handle texts) { return snapshot_to_depth(texts, 3); }

std::string Texts::Place::name() const {
  const std::string sequence = row ? indexed(field, *row) : field;
  return word ? indexed(sequence, *word) : sequence;
}

void Texts::read(tokenizers::BatchInput& input) {
  input_ = &input;
  input.texts.clear();
  input.samples.clear();
  if (!is_string(text_) && !is_tuple(text_))
    refuse_value("text", "a str, a list or a tuple", text_);
  is_batch_ = !is_sequence(text_);
  if (is_batch_) return read_batch();
  read_single();
}

bool Texts::is_sequence(nb::handle value) const noexcept {
  if (!is_tuple(value)) return true;
  return input_->pre_split && (items_of(value).empty() || !is_tuple(items_of(value)[0]));
}

// As in transformers, an empty second text is no pair here, but it is in a batch.
void Texts::read_single() {
  tokenizers::BatchInput::Sample sample{read_sequence(text_, {"text"}), std::nullopt};
  const bool is_sized = is_string(pair_) || is_tuple(pair_);
  if (!pair_.is_none() && !(is_sized && nb::len(pair_) == 0)) {
    sample.second = read_sequence(pair_, {"text_pair"});
  }
  input_->samples.push_back(sample);
}

void Texts::read_batch() {
  const std::span<PyObject* const> rows = items_of(text_);
  const bool has_pairs = !pair_.is_none();
  if (has_pairs && !is_tuple(pair_)) refuse_value("text_pair", "a list, as text is a batch", pair_);
  if (has_pairs && items_of(pair_).size() != rows.size()) {
    throw InputError("text_pair must have as many rows as text: " + std::to_string(rows.size()) +
                         ", not " + std::to_string(items_of(pair_).size()),
                     "text_pair");
  }
  SignalChecks checks;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    checks.after(1);
    if (!has_pairs && !is_sequence(rows[row])) {
      input_->samples.push_back(read_pair(rows[row], {"text", row}));
      continue;
    }
    tokenizers::BatchInput::Sample sample{read_sequence(rows[row], {"text", row}), std::nullopt};
    if (has_pairs) sample.second = read_sequence(items_of(pair_)[row], {"text_pair", row});
    input_->samples.push_back(sample);
  }
}

tokenizers::BatchInput::Sample Texts::read_pair(nb::handle row, const Place& place) {
  const std::span<PyObject* const> halves = items_of(row);
  if (halves.size() != 2) {
    const std::string hint = input_->pre_split ? "" : "; for words, set is_split_into_words";
    throw InputError(place.name() + " must hold exactly two texts to be a pair" + hint,
                     place.name());
  }
  return {read_sequence(halves[0], place), read_sequence(halves[1], place)};
}

Texts::Sequence Texts::read_sequence(nb::handle value, const Place& place) {
  const std::size_t begin = input_->texts.size();
  if (!input_->pre_split) {
    read_text(value, place);
  } else if (is_tuple(value)) {
    for (PyObject* word : items_of(value)) {
      read_text(word, {place.field, place.row, input_->texts.size() - begin});
    }
  } else {
    refuse_value(place.name(), "a list of words, as is_split_into_words is set", value);
  }
  if (input_->texts.size() > INT32_MAX) throw InputError("a call takes fewer than 2^31 texts");
  return {static_cast<std::uint32_t>(begin),
          static_cast<std::uint32_t>(input_->texts.size() - begin)};
}

void Texts::read_text(nb::handle value, const Place& place) {
  constexpr std::size_t kWorkOfAnyText = 16;
  if (!is_string(value)) refuse_value(place.name(), "a string", value);
  const CodePoints codes(value);
  if (codes.size() >= kGiB) {
    throw InputError(place.name() + " must be shorter than 1 GiB", place.name());
  }
  const std::optional<std::string_view> ascii = codes.as_ascii();
  if (!ascii) wide_.push_back({codes, input_->texts.size(), place});
  input_->texts.push_back(ascii.value_or(""));
  bytes_of_work_ += codes.most_utf8_bytes() + kWorkOfAnyText;
}

void Texts::convert(core::TaskContext& context) {
  constexpr std::size_t kStep = std::size_t{1} << 20U;
  if (wide_.empty()) return;
  std::size_t most_bytes = 0;
  for (const WideText& text : wide_) most_bytes += text.codes.most_utf8_bytes();
  char* out = utf8_.room(most_bytes);  // What is not written to takes no memory.

  const char* checked_to = out;
  for (const auto& [codes, index, place] : wide_) {
    const char* const begin = out;
    for (std::size_t done = 0; done < codes.size(); done += kStep) {
      out = codes.write_utf8(done, std::min(done + kStep, codes.size()), out);
      if (out == nullptr) codes.refuse_surrogate(place.name());
      if (static_cast<std::size_t>(out - checked_to) < kStep) continue;
      checked_to = out;
      context.checkpoint();
    }
    input_->texts[index] = {begin, static_cast<std::size_t>(out - begin)};
  }
}

}  // namespace tokserve::python
