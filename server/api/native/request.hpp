#pragma once

#include "config/settings.hpp"
#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "core/model_set.hpp"

namespace tokserve {

// Reads the body of POST /tokenize into `request`, whose texts then point into the body's parser.
// Throws InputError or UnknownModel.
void read_native_request(JsonValue body, const ModelSet& models, const Limits& limits,
                         EncodeRequest& request);

}  // namespace tokserve
