#pragma once

#include <memory>

#include "config/settings.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"
#include "sources/model_source.hpp"

// The one way from a source to a Model. It has two steps, since the first mostly waits and the
// second computes. Any thread may call them.
namespace tokserve::core {

// All that a model is built from.
struct ModelParts {
  config::ModelSettings settings;
  RequestOptions defaults;  // The operator's.
  sources::FetchedModel fetched;
};

// Reads the model's request defaults, and gets its files. Throws InputError for the first, and
// what ModelFetcher::fetch() does.
[[nodiscard]] ModelParts fetch_model_parts(const config::ModelSettings& model,
                                           sources::ModelFetcher& fetcher);

// Checks the pin, and restores the tokenizer from the compiled cache or builds it. Of `settings` it
// reads the kernel and those of the cache. Throws LoadError.
[[nodiscard]] std::unique_ptr<Model> build_model(const ModelParts& parts,
                                                 const config::Settings& settings);

}  // namespace tokserve::core
