#include "tokenizers/pre_tokenizers/class_splitter.hpp"

#include "tokenizers/kernels/class_rules.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {
namespace {

class ClassSplitter final : public Splitter {
 public:
  ClassSplitter(const CharacterClasses& classes, Kernel kernel) : kernel_(kernel) {
    rules_.classes.add(classes.removed, ClassRules::kRemoved);
    rules_.classes.add(classes.starts_piece, ClassRules::kStartsPiece);
    rules_.classes.add(classes.ends_piece, ClassRules::kEndsPiece);
    rules_.classes.add(classes.kept_apart, ClassRules::kKeptApart);
  }

  [[nodiscard]] Seam seam(char32_t& before, char32_t& after) const override {
    const ClassTable::Flags next = rules_.classes[after];
    const bool splits =
        ClassRules::is_boundary(rules_.classes[before], next) || (next & ClassRules::kRemoved) != 0;
    return splits ? Seam::kSplits : Seam::kJoins;
  }

 private:
  void split(std::string_view text, std::size_t begin, Pieces& pieces) const override {
    kernel_->split_by_classes(rules_, text, begin, pieces.next_spans);
  }

  ClassRules rules_;
  Kernel kernel_;
};

}  // namespace

PreTokenizerPtr make_class_splitter(const CharacterClasses& classes, Kernel kernel) {
  return std::make_unique<ClassSplitter>(classes, kernel);
}

}  // namespace tokserve::tokenizers
