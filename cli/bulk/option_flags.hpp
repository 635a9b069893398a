#pragma once

#include <utility>
#include <vector>

#include "config/setting_table.hpp"
#include "core/option_table.hpp"

namespace tokserve::cli {

// The options of POST /tokenize, or of POST /chunk, as flags.
class OptionFlags {
 public:
  // The rows write to this, which must outlive them.
  [[nodiscard]] std::vector<config::Setting> table();
  [[nodiscard]] std::vector<config::Setting> chunk_table();
  // `options`, with those set that the flags gave. Throws InputError.
  [[nodiscard]] core::RequestOptions over(core::RequestOptions options) const;
  [[nodiscard]] core::ChunkOptions chunking() const;

 private:
  std::vector<std::pair<const core::Option*, core::OptionValue>> given_;
  std::vector<std::pair<const core::OptionOf<core::ChunkOptions>*, core::OptionValue>>
      given_chunking_;
};

}  // namespace tokserve::cli
