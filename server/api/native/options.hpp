#pragma once

#include <span>
#include <string_view>

#include "base/output.hpp"
#include "core/chunk_options.hpp"
#include "core/json/reader.hpp"
#include "core/request_options.hpp"

namespace tokserve::api {

// Sets the options that the object gives, and leaves the others. `other_fields` are the ones that
// the caller reads itself. Throws InputError, also for a field that is neither.
void read_options(core::JsonValue object, std::span<const std::string_view> other_fields,
                  core::RequestOptions& options);
// The same, but it ignores the fields that are not options.
void read_known_options(core::JsonValue object, core::RequestOptions& options);
void read_known_options(core::JsonValue object, core::ChunkOptions& options);

// Appends the options that are set, as an object that read_options() reads back.
void write_options(const core::RequestOptions& options, Output& out);

}  // namespace tokserve::api
