#pragma once

#include <memory>

#include "server/routes/route.hpp"

// What the files of this folder give to the table in native_routes.cpp.
namespace tokserve {

[[nodiscard]] std::unique_ptr<Handler> make_tokenize_handler();
[[nodiscard]] std::unique_ptr<Handler> make_detokenize_handler();
[[nodiscard]] std::unique_ptr<Handler> make_count_handler();
[[nodiscard]] std::unique_ptr<Handler> make_chunk_handler();

void answer_health(Call& call);
void answer_ready(Call& call);
void answer_metrics(Call& call);
void answer_models(Call& call);
void answer_model(Call& call);
void answer_playground(Call& call);
void answer_playground_file(Call& call);
void answer_openapi(Call& call);

}  // namespace tokserve
