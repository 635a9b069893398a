#include "core/calls/spreading_context.hpp"

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "core/loading/load_source.hpp"
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::test {
namespace {

// Stops its helpers at every checkpoint, and throws at the last that it is allowed.
class InterruptedContext final : public core::SpreadingContext {
 public:
  InterruptedContext(core::CallStates& states, std::size_t checkpoints)
      : SpreadingContext(states, 4), checkpoints_(checkpoints) {}

  [[nodiscard]] bool should_pause() const noexcept override { return true; }
  void pause() override {
    if (--checkpoints_ == 0) throw std::runtime_error("interrupted");
    if (checkpoints_ % 8 == 0) stop_helpers();
  }

 private:
  std::size_t checkpoints_;
};

struct LargeBatch {
  LargeBatch() {
    tokenizers::Random random(tokenizers::seed());
    for (std::size_t bytes = 0; bytes < kMiB; bytes += texts.back().size()) {
      texts.push_back(tokenizers::random_text(random, 2000));
    }
  }

  std::vector<tokenizers::TokenId> ids(core::CallContext&& call) const {
    core::EncodeRequest& request = call.tasks().request;
    request.model = model.get();
    request.input = {{texts.begin(), texts.end()}, {}};
    for (std::uint32_t i = 0; i < texts.size(); ++i) {
      request.input.samples.push_back({{i, 1}, std::nullopt});
    }
    const core::EncodePlan plan = core::plan_counting(model->defaults(), *model);
    const auto& all = call.tasks().encode.run(request, plan, call).tokens().ids;
    return {all.begin(), all.end()};
  }

  std::unique_ptr<core::Model> model = core::load_files(tokenizers::model_files("byte_bpe"), "");
  core::CallStates states{kMiB};
  std::vector<std::string> texts;
};

TEST_CASE_METHOD(LargeBatch, "calls that spread at once give the ids of one thread", "[calls]") {
  CAPTURE(tokenizers::seed());
  const std::vector<tokenizers::TokenId> expected = ids(core::CallContext(states));
  std::vector<std::vector<tokenizers::TokenId>> spread(3);
  {
    std::vector<std::jthread> callers;
    callers.reserve(spread.size());
    for (auto& result : spread) {
      callers.emplace_back([&] { result = ids(core::SpreadingContext(states, 0)); });
    }
  }
  CHECK((spread == std::vector(spread.size(), expected)));
}

TEST_CASE_METHOD(LargeBatch, "a spread call may lose its helpers, or be ended", "[calls]") {
  CAPTURE(tokenizers::seed());
  const std::vector<tokenizers::TokenId> expected = ids(core::CallContext(states));
  CHECK_THROWS_WITH(ids(InterruptedContext(states, 3)), "interrupted");
  CHECK((ids(InterruptedContext(states, SIZE_MAX)) == expected));
}

}  // namespace
}  // namespace tokserve::test
