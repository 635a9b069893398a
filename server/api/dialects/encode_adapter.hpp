#pragma once

#include <cstddef>

#include "core/encode_task.hpp"
#include "core/json/reader.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/call.hpp"
#include "server/api/route.hpp"

namespace tokserve::api {

// Encodes within the server's limits.
inline const tokenizers::EncodedBatch& encode_for(Call& call, const core::EncodeRequest& request,
                                                  core::EncodeTask& task) {
  const core::EncodePlan plan =
      core::plan_encoding(request.options, *request.model, call.settings().limits);
  // A few bytes of text can make a great many windows.
  if (request.options.return_overflowing_tokens == true) call.move_to_worker();
  return task.run(request, plan, call);
}

// The handler of another server's route that encodes. A dialect says how to read its body and how
// to write its answer, and what lies between is the same as for a native request.
class EncodeAdapter : public Handler {
 public:
  void answer(Call& call) override { answer_body(call, call.parse_body()); }
  // For a body that has been parsed already.
  void answer_body(Call& call, core::JsonValue body);
  [[nodiscard]] std::size_t allocated_bytes() const noexcept final;

 protected:
  [[nodiscard]] const core::EncodeRequest& request() const noexcept { return request_; }
  [[nodiscard]] const tokenizers::EncodedBatch& result() const noexcept { return task_.result(); }

 private:
  // Fills the request anew.
  virtual void read(Call& call, core::JsonValue body, core::EncodeRequest& request) = 0;
  // It may throw InputError until it has written something.
  virtual void write(Call& call, AnswerStream& out) = 0;
  // How many ids of the request the answer repeats, besides the result's.
  [[nodiscard]] virtual std::size_t passed_ids() const noexcept { return 0; }
  // What the dialect holds besides.
  [[nodiscard]] virtual std::size_t own_bytes() const noexcept { return 0; }

  core::EncodeRequest request_;
  core::EncodeTask task_;
};

}  // namespace tokserve::api
