#include "tokenizers/post_processors/post_processor.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.hpp"

namespace tokserve::tokenizers {
namespace {

// Follows the reference, whose steps pass along a list of parts that is joined at the end.
class LayoutBuilder {
 public:
  LayoutBuilder(bool is_pair, bool add_special_tokens) : add_special_tokens_(add_special_tokens) {
    for (std::uint32_t i = 0; i < (is_pair ? 2U : 1U); ++i) {
      Layout::Item sequence;
      sequence.input = i;
      sequence.type_id = i;
      parts_.push_back({{sequence}, {{i, {0, 1}}}});
    }
  }

  void operator()(const TemplateStep& step) {
    if (parts_.empty() || parts_.size() > 2) {
      throw LoadError("a template cannot follow one that makes more than two parts");
    }
    std::vector<Part> parts;
    std::size_t items = 0;
    for (const TemplatePiece& piece : parts_.size() == 1 ? step.single : step.pair) {
      const auto input = piece.empty() ? std::nullopt : piece[0].input;
      if (!input) {
        if (add_special_tokens_) parts.push_back({piece, {}});
        continue;
      }
      if (*input >= parts_.size()) throw LoadError("the template for one sequence names a second");
      Part& part = parts_[*input];
      part.set_type_id(piece[0].type_id);
      part.set_sequence_id(*input);
      parts.push_back(part);
      items += part.items.size();
      if (items > kMostLayoutItems) throw LoadError("its templates repeat the sequences too often");
    }
    parts_ = std::move(parts);
  }

  void operator()(const BertStep& step) {
    for (std::size_t i = 0; add_special_tokens_ && i < parts_.size(); ++i) {
      parts_[i].wrap(i == 0 ? &step.cls : nullptr, step.sep, i == 0 ? 0 : 1);
      parts_[i].items.back().type_id = i == 0 ? 0 : 1;
    }
  }

  void operator()(const RobertaStep& step) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (step.trim_offsets) parts_[i].trim(step.add_prefix_space, step.follows_request);
      if (add_special_tokens_)
        parts_[i].wrap(i == 0 ? &step.cls : &step.sep, step.sep, i == 0 ? 0 : 1);
      parts_[i].set_type_id(0);
    }
  }

  void operator()(const ByteLevelStep& step) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (step.trim_offsets) parts_[i].trim(step.add_prefix_space, false);
      parts_[i].set_sequence_id(i);
    }
  }

  [[nodiscard]] Layout finish() const {
    Layout layout;
    std::map<std::size_t, Range> sequences;
    for (const Part& part : parts_) {
      const std::size_t at = layout.items.size();
      for (const auto& [id, range] : part.sequences)
        sequences[id] = {at + range.first, at + range.second};
      layout.items.insert(layout.items.end(), part.items.begin(), part.items.end());
    }
    for (std::uint32_t id = 0; id < std::max<std::size_t>(sequences.size(), 1); ++id) {
      const auto [begin, end] =
          sequences.contains(id) ? sequences[id] : Range{0, layout.items.size()};
      for (std::size_t i = begin; i < end; ++i) layout.items[i].sequence_id = id;
    }
    layout.special_count = static_cast<std::size_t>(
        std::ranges::count_if(layout.items, [](const Layout::Item& item) { return !item.input; }));
    return layout;
  }

 private:
  using Range = std::pair<std::size_t, std::size_t>;

  struct Part {
    std::vector<Layout::Item> items;
    std::map<std::size_t, Range> sequences;  // The items that each sequence id covers.

    void set_type_id(std::uint32_t type_id) {
      for (Layout::Item& item : items) item.type_id = type_id;
    }
    void set_sequence_id(std::size_t id) { sequences[id] = {0, items.size()}; }
    void wrap(const Layout::Item* opener, const Layout::Item& closer, std::size_t sequence_id) {
      if (opener != nullptr) items.insert(items.begin(), *opener);
      sequences = {{sequence_id, {opener != nullptr ? 1 : 0, items.size()}}};
      items.push_back(closer);
    }
    void trim(bool keeps_prefix_space, bool follows_request) {
      for (Layout::Item& item : items) {
        if (item.input)
          item.trims.push_back({keeps_prefix_space, follows_request, &item == items.data()});
      }
    }
  };

  bool add_special_tokens_;
  std::vector<Part> parts_;
};

Layout make_layout(const std::vector<PostProcessorStep>& steps, bool is_pair,
                   bool add_special_tokens) {
  LayoutBuilder builder(is_pair, add_special_tokens);
  for (const PostProcessorStep& step : steps) std::visit(builder, step);
  return builder.finish();
}

}  // namespace

PostProcessor::PostProcessor(const std::vector<PostProcessorStep>& steps)
    : layouts_{{{make_layout(steps, false, false), make_layout(steps, false, true)},
                {make_layout(steps, true, false), make_layout(steps, true, true)}}} {}

bool PostProcessor::trims_offsets() const noexcept {
  return std::ranges::any_of(layout(true, true).items,
                             [](const Layout::Item& item) { return !item.trims.empty(); });
}

}  // namespace tokserve::tokenizers
