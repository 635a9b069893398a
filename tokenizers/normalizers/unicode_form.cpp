#include "tokenizers/normalizers/unicode_form.hpp"

#include <algorithm>
#include <utility>

#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/unicode/normalization_data.hpp"

namespace tokserve::tokenizers {
namespace {

// The reference aligns by counting, not by provenance: each character that it writes takes up
// some of those that it read, in order. Reordered marks therefore swap their offsets.
struct Unit {
  char32_t code;
  std::uint8_t combining_class;
  std::uint8_t consumed;
};

// ICU's own loop is not used: it is quadratic on marks of alternating classes.
class FormNormalizer final : public Normalizer {
 public:
  FormNormalizer(NormalizationData data, bool composes, Kernel kernel)
      : data_(std::move(data)), composes_(composes), unstable_starts_(kernel) {
    Buffer<Unit> units;
    for (const char32_t code : data_.notable()) {
      normalize_run(utf8::encode(code), units);
      const std::u32string_view parts = data_.decomposition(code);
      const char32_t first = parts.empty() ? code : parts[0];
      const bool is_inert =
          data_.combining_class(first) == 0 && !(composes && data_.combines_backward(first));
      if (is_inert && units.size() == 1 && units[0].code == code) continue;
      unstable_.set(code, 1);
      unstable_starts_.add_characters(code, code + 1);
    }
  }

  Outcome apply(const TextView& text, Edges /*edges*/, TextBuffer& out) const override {
    Buffer<Unit> units;
    std::size_t done = 0;
    PrefixFilter::Search unstable(unstable_starts_, text);
    for (std::size_t i = 0; (i = unstable.next(i)) < text.size();) {
      const std::size_t end = unstable_end(text.bytes, i);
      if (end == i) {
        i += utf8::size_from_lead(text.bytes[i]);
        continue;
      }
      if (composes_ && i > done) i -= utf8::before(text.bytes, i).size;
      out.copy(text, done, i);
      normalize_run(text.bytes.substr(i, end - i), units);
      write(units, text, i, out);
      done = i = end;
    }
    if (done == 0) return Outcome::kUnchanged;
    out.copy(text, done, text.size());
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t /*before*/, char32_t after) const override {
    return unstable_[after] == 0;
  }

 private:
  [[nodiscard]] std::size_t unstable_end(std::string_view text, std::size_t i) const noexcept {
    while (i < text.size()) {
      const utf8::Char c = utf8::at(text, i);
      if (unstable_[c.code] == 0) break;
      i += c.size;
    }
    return i;
  }

  void normalize_run(std::string_view run, Buffer<Unit>& units) const {
    decompose(run, units);
    order_marks(units);
    if (composes_) compose(units);
  }

  void decompose(std::string_view run, Buffer<Unit>& units) const {
    units.clear();
    for (std::size_t i = 0; i < run.size();) {
      const utf8::Char c = utf8::at(run, i);
      std::u32string_view parts = data_.decomposition(c.code);
      if (parts.empty()) parts = {&c.code, 1};
      std::uint8_t consumed = 1;
      for (const char32_t part : parts) {
        units.push_back({part, data_.combining_class(part), std::exchange(consumed, 0)});
      }
      i += c.size;
    }
  }

  static void order_marks(Buffer<Unit>& units) {
    const auto is_mark = [](Unit unit) { return unit.combining_class != 0; };
    const auto by_class = [](Unit a, Unit b) { return a.combining_class < b.combining_class; };
    for (Unit* begin = units.begin();
         (begin = std::find_if(begin, units.end(), is_mark)) != units.end();) {
      Unit* end = std::find_if_not(begin, units.end(), is_mark);
      if (!std::is_sorted(begin, end, by_class)) std::stable_sort(begin, end, by_class);
      begin = end;
    }
  }

  void compose(Buffer<Unit>& units) const {
    Unit* starter = nullptr;
    Unit* end = units.begin();
    for (const Unit unit : units) {
      const bool reaches_starter =
          starter != nullptr &&
          (end - 1 == starter || end[-1].combining_class < unit.combining_class);
      if (const char32_t composite =
              reaches_starter ? data_.compose(starter->code, unit.code) : 0) {
        starter->code = composite;
        starter->consumed += unit.consumed;
        continue;
      }
      if (unit.combining_class == 0) starter = end;
      *end++ = unit;
    }
    units.set_end(end);
  }

  static void write(const Buffer<Unit>& units, const TextView& text, std::size_t source,
                    TextBuffer& out) {
    for (const Unit unit : units) {
      out.append(unit.code, text.origin(unit.consumed > 0 || source == 0 ? source : source - 1));
      for (int i = 0; i < unit.consumed; ++i) source += utf8::size_from_lead(text.bytes[source]);
    }
  }

  NormalizationData data_;
  bool composes_;
  // A stable character stays as it is and has no effect on what stands before it.
  CodePointMap<std::uint8_t> unstable_;
  PrefixFilter unstable_starts_;
};

}  // namespace

NormalizerPtr make_unicode_form(UnicodeForm form, Kernel kernel) {
  using enum UnicodeForm;
  NormalizationData data(form == kNfkd || form == kNfkc,
                         form == kNfcOfUnicode14 ? 14 : NormalizationData::kVersionOfReference);
  return std::make_unique<FormNormalizer>(std::move(data), form != kNfd && form != kNfkd, kernel);
}

}  // namespace tokserve::tokenizers
