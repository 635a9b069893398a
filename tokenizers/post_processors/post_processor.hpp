#pragma once

#include <array>
#include <cstddef>
#include <variant>
#include <vector>

#include "tokenizers/post_processors/layout.hpp"

namespace tokserve::tokenizers {

// Of a layout. Without a limit, a small file could name a long list of ids many times.
constexpr std::size_t kMostLayoutItems = 1024;

// A template's piece is one sequence, or one special token, which may have several ids.
using TemplatePiece = std::vector<Layout::Item>;

struct TemplateStep {
  std::vector<TemplatePiece> single;
  std::vector<TemplatePiece> pair;
};

struct BertStep {
  Layout::Item cls;
  Layout::Item sep;
};

struct RobertaStep {
  Layout::Item cls;
  Layout::Item sep;
  bool trim_offsets;
  bool add_prefix_space;
  bool follows_request;  // As in Layout::Trim.
};

struct ByteLevelStep {
  bool trim_offsets;
  bool add_prefix_space;
};

using PostProcessorStep = std::variant<TemplateStep, BertStep, RobertaStep, ByteLevelStep>;

// Post-processing depends on no token, so all of it is worked out once, at load.
class PostProcessor {
 public:
  // Throws LoadError if the steps cannot run in this order.
  explicit PostProcessor(const std::vector<PostProcessorStep>& steps);

  [[nodiscard]] const Layout& layout(bool is_pair, bool add_special_tokens) const noexcept {
    return layouts_[is_pair ? 1 : 0][add_special_tokens ? 1 : 0];
  }
  [[nodiscard]] bool trims_offsets() const noexcept;

 private:
  std::array<std::array<Layout, 2>, 2> layouts_;
};

}  // namespace tokserve::tokenizers
