#pragma once

#include <cstddef>

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/call.hpp"
#include "server/api/dialects/answer_steps.hpp"
#include "server/api/route.hpp"

namespace tokserve::api {

// The handler of another server's route that encodes. A dialect says how to read its body and how
// to write its answer, and what lies between is the same as for a native request.
class EncodeAdapter : public Handler {
 public:
  void start(Call& call) override { start_with(call, call.parse_body()); }
  // For a body that has been parsed already.
  void start_with(Call& call, core::JsonValue body);
  [[nodiscard]] bool advance(Call& call, core::Slice& slice) final;
  [[nodiscard]] std::size_t allocated_bytes() const noexcept final;

 protected:
  [[nodiscard]] const core::EncodeRequest& request() const noexcept { return request_; }
  [[nodiscard]] const tokenizers::EncodedBatch& result() const noexcept { return task_.result(); }

 private:
  // Fills the request anew.
  virtual void read(Call& call, core::JsonValue body, core::EncodeRequest& request) = 0;
  // It may throw InputError until it has written something.
  virtual AnswerSteps write(http::Response& response) = 0;
  // How many ids of the request the answer repeats, besides the result's.
  [[nodiscard]] virtual std::size_t passed_ids() const noexcept { return 0; }
  // What the dialect holds besides.
  [[nodiscard]] virtual std::size_t own_bytes() const noexcept { return 0; }

  core::EncodeRequest request_;
  core::EncodeTask task_;
  AnswerSteps steps_;
  bool is_encoded_ = false;
};

}  // namespace tokserve::api
