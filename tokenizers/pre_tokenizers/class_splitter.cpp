#include "tokenizers/pre_tokenizers/class_splitter.hpp"

#include "tokenizers/simd/class_table.hpp"
#include "tokenizers/simd/span_bits.hpp"

namespace tokserve {
namespace {

constexpr ClassTable::Flags kRemoved = 1;
constexpr ClassTable::Flags kStartsPiece = 2;
constexpr ClassTable::Flags kEndsPiece = 4;
constexpr ClassTable::Flags kKeptApart = 8;

bool is_boundary(ClassTable::Flags before, ClassTable::Flags after) noexcept {
  return ((before ^ after) & (kRemoved | kKeptApart)) != 0 || (before & kEndsPiece) != 0 ||
         (after & kStartsPiece) != 0;
}

class ClassSplitter final : public Splitter {
 public:
  ClassSplitter(const CharacterClasses& classes, Kernel kernel) : kernel_(kernel) {
    table_.add(classes.removed, kRemoved);
    table_.add(classes.starts_piece, kStartsPiece);
    table_.add(classes.ends_piece, kEndsPiece);
    table_.add(classes.kept_apart, kKeptApart);
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    const bool splits =
        is_boundary(table_[before], table_[after]) || (table_[after] & kRemoved) != 0;
    return splits ? Seam::kSplits : Seam::kJoins;
  }

 private:
  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
#ifdef TOKSERVE_HAS_AVX2
    if (kernel_ == Kernel::kAvx2) {
      split_avx2(text, begin, pieces.next_spans);
      return;
    }
#endif
    while (begin < text.size()) begin = take_run(text, begin, pieces.next_spans);
  }

  // Takes the characters up to the next boundary and returns it.
  std::size_t take_run(std::string_view text, std::size_t begin, Buffer<Span>& spans) const {
    ClassTable::Flags before = 0;
    std::size_t end = begin;
    while (end < text.size()) {
      const utf8::Char c = utf8::at(text, end);
      if (end > begin && is_boundary(before, table_[c.code])) break;
      before = table_[c.code];
      end += c.size;
    }
    if ((before & kRemoved) == 0) spans.push_back(Span::of(begin, end));
    return end;
  }

#ifdef TOKSERVE_HAS_AVX2
  // Each window starts at the last boundary of the one before, so nothing is carried over.
  TOKSERVE_AVX2 void split_avx2(std::string_view text, std::size_t begin,
                                Buffer<Span>& spans) const {
    while (begin < text.size()) {
      const ClassWindow window(table_, &text[begin], text.size() - begin);
      const std::uint64_t kept = window.inside() & ~window.in_class<kRemoved>();
      const std::uint64_t apart = window.in_class<kKeptApart>();
      const std::uint64_t forced = window.in_class<kStartsPiece>() | window.in_class<kEndsPiece>()
                                                                         << 1U;
      const std::uint64_t end_of_text = window.inside() + 1;
      const std::uint64_t boundaries = (kept ^ kept << 1U) | (apart ^ apart << 1U) |
                                       (forced & ~window.continuations()) | end_of_text;
      if (boundaries <= 1) {
        begin = take_run(text, begin, spans);
        continue;
      }
      append_spans(boundaries & kept, boundaries & kept << 1U, begin, spans);
      begin += highest_bit(boundaries);
    }
  }
#endif

  ClassTable table_;
  [[maybe_unused]] Kernel kernel_;
};

}  // namespace

PreTokenizerPtr make_class_splitter(const CharacterClasses& classes, Kernel kernel) {
  return std::make_unique<ClassSplitter>(classes, kernel);
}

}  // namespace tokserve
