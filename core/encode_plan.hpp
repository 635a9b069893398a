#pragma once

#include "config/settings.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "tokenizers/encoding/options.hpp"

namespace tokserve::core {

// A request's options, checked and put in the engine's terms.
struct EncodePlan {
  tokenizers::EncodeOptions options;
  tokenizers::Truncation truncation;
  tokenizers::Padding padding;
  bool labels = false;  // The render then fills in options.labelled.
};

// `options` must have started as a copy of model.defaults(). Throws InputError.
[[nodiscard]] EncodePlan plan_encoding(const RequestOptions& options, const Model& model,
                                       const config::Limits& limits);
// The same for whole texts and ids alone, so no option counts that cuts, pads or asks for more.
// No tokens are sent with a count, so there may be any number.
[[nodiscard]] EncodePlan plan_counting(const RequestOptions& options, const Model& model);

}  // namespace tokserve::core
