#include "tokenizers/formats/tokenizer_class.hpp"

#include <algorithm>
#include <iterator>
#include <span>

namespace tokserve::tokenizers {
namespace {

using enum SwitchUse;
using enum ClassTraits::Flag;

struct ModelType {
  std::string_view name;
  std::string_view class_in_4;  // Empty if it has none.
  std::string_view class_in_5;
  bool overrules_in_5;  // Its class is taken even where the files name another.
};

#include "tokenizers/formats/generated/classes.inc"

template <typename Row>
const Row* row_named(std::span<const Row> rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &Row::name);
  return found != rows.end() ? &*found : nullptr;
}

std::string_view without_fast(std::string_view name) {
  constexpr std::string_view kFast = "Fast";
  return name.ends_with(kFast) ? name.substr(0, name.size() - kFast.size()) : name;
}

std::string_view class_name_in_5(std::string_view named, const ModelType* type) {
  return type != nullptr && (named.empty() || type->overrules_in_5) ? type->class_in_5 : named;
}

bool takes_config(SwitchUse use) { return use == kOff || use == kOn; }

}  // namespace

std::optional<bool> TokenizerClass::agreed(ClassTraits::Flag flag) const noexcept {
  return in_4->has(flag) == in_5->has(flag) ? std::optional(in_4->has(flag)) : std::nullopt;
}

std::optional<bool> TokenizerClass::agreed(Switch which, std::optional<bool> given) const noexcept {
  const SwitchUse use = in_4->use_of(which);
  if (!takes_config(use) || !takes_config(in_5->use_of(which))) return std::nullopt;
  if (given || use != in_5->use_of(which)) return given;
  return use == kOn;
}

bool TokenizerClass::either_takes(Switch which) const noexcept {
  return takes_config(in_4->use_of(which)) || takes_config(in_5->use_of(which));
}

std::optional<TokenizerClass> find_tokenizer_class(const ClassNames& names) {
  const std::string_view named = without_fast(names.tokenizer_class);
  const auto* const type = row_named<ModelType>(kModelTypes, names.model_type);
  const TokenizerClass found{
      row_named<ClassTraits>(kClassesIn4,
                             named.empty() && type != nullptr ? type->class_in_4 : named),
      row_named<ClassTraits>(kClassesIn5, class_name_in_5(named, type))};
  return found.in_4 != nullptr && found.in_5 != nullptr ? std::optional(found) : std::nullopt;
}

std::string class_without_tokenizer_json(const ClassNames& names) {
  const std::string in_5 = class_in_version_5(names);
  return in_5 == kGenericClass ? std::string(without_fast(names.tokenizer_class)) : in_5;
}

std::string class_in_version_5(const ClassNames& names) {
  return std::string(class_name_in_5(without_fast(names.tokenizer_class),
                                     row_named<ModelType>(kModelTypes, names.model_type)));
}

const ClassTraits* traits_in_version_5(std::string_view class_name) {
  return row_named<ClassTraits>(kClassesIn5, class_name);
}

bool is_python_only(std::string_view class_name) {
  return std::ranges::find(kPythonOnlyClasses, class_name) != std::end(kPythonOnlyClasses);
}

}  // namespace tokserve::tokenizers
