#pragma once

#include <string_view>
#include <vector>

#include "config/setting_table.hpp"
#include "core/request_options.hpp"
#include "server/output.hpp"

// The options of POST /tokenize as flags. They are written as a request's fields, so that the
// server's own code reads and checks them.
namespace tokserve {

// The rows append to `members`, which must outlive them.
[[nodiscard]] std::vector<Setting> option_flag_table(Output& members);

// These set the options that are given, and leave the others. They throw InputError.
void apply_option_flags(const Output& members, RequestOptions& options);
void apply_option_object(std::string_view json, RequestOptions& options);

}  // namespace tokserve
