#pragma once

#include <utility>
#include <vector>

#include "config/setting_table.hpp"
#include "core/option_table.hpp"

namespace tokserve {

// The options of POST /tokenize as flags.
class OptionFlags {
 public:
  // The rows write to this, which must outlive them.
  [[nodiscard]] std::vector<Setting> table();
  // `options`, with those set that the flags gave. Throws InputError.
  [[nodiscard]] RequestOptions over(RequestOptions options) const;

 private:
  std::vector<std::pair<const Option*, OptionValue>> given_;
};

}  // namespace tokserve
