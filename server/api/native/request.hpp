#pragma once

#include "config/settings.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "core/model_set.hpp"

namespace tokserve::api {

// Reads the body of POST /tokenize into `request`, whose texts then point into the body's parser.
// Throws InputError or UnknownModel.
void read_native_request(core::JsonValue body, const core::ModelSet& models,
                         const config::Limits& limits, core::EncodeRequest& request);

}  // namespace tokserve::api
