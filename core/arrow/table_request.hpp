#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "chat/conversation.hpp"
#include "core/arrow/column.hpp"
#include "core/arrow/type.hpp"
#include "core/encode_plan.hpp"
#include "core/model.hpp"
#include "core/request_options.hpp"

namespace tokserve::core {

// A table to encode, row by row. Its columns are named as the fields of a request are: "text" and
// perhaps "text_pair", or "conversation" and perhaps the other members of a StoredConversation.
struct TableRequest {
  Model* model = nullptr;
  RequestOptions options;
  EncodePlan plan;
  const ArrowType* type = nullptr;   // A struct.
  std::vector<ArrowColumn> batches;  // Of that type.
  chat::Conversation shared = {};    // What a conversation has unless its row says otherwise.
  bool returns_errors = false;       // A bad row does not end the call, and becomes null.

  // Returns if a row with this error is to become null. Otherwise it throws, naming the row.
  void excuse(const InputError& error, std::size_t row) const {
    // That is true of every row.
    if (error.cause() == ErrorCause::kNoTemplate)
      throw InputError(error.cause(), error.what(), error.param());
    if (returns_errors) return;
    throw InputError(error.cause(), "row " + std::to_string(row) + ": " + error.what(),
                     error.param());
  }
};

}  // namespace tokserve::core
