// Conversations that grow and change: with any history cache, they give what they do with none.

#include <array>
#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "chat/parse_json.hpp"
#include "core/calls/spreading_context.hpp"
#include "core/columns.hpp"
#include "core/encode_task.hpp"
#include "core/loading/load_source.hpp"
#include "core/runtime/history_cache.hpp"
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::core {
namespace {

using tokenizers::pick;
using tokenizers::Random;
using tokenizers::random_text;

// One of these is a token of nearly every small model.
const std::string kMarker = "</s>[SEP]<|endoftext|>";

class HistoryCall final : public SpreadingContext {
 public:
  HistoryCall(CallStates& states, HistoryCache* cache)
      : SpreadingContext(states, 2), cache_(cache) {}
  [[nodiscard]] HistoryCache* history_cache() const noexcept override { return cache_; }

 private:
  HistoryCache* cache_;
};

// One conversation with one model. A message's `quoted` has the template write a marker after its
// `content`, so the same prompt can have two sets of authors.
class Dialogue {
 public:
  explicit Dialogue(const tokenizers::ModelFiles& files)
      : model_(load_files(files, "",
                          "{% for m in messages %}" + kMarker + "{{ m.role }}\n{{ m.content }}" +
                              "{{ '" + kMarker + "' if m.quoted }}{{ m.rest }}\n{% endfor %}")) {
    options = model_->defaults();
  }

  void add_turn(Random& random, std::size_t most_pieces) {
    messages.push_back({{"role", random() % 2 == 0 ? "user" : "assistant"},
                        {"content", random_text(random, most_pieces)},
                        {"quoted", random() % 2 == 0},
                        {"rest", random_text(random, most_pieces)}});
  }

  void change(Random& random) {
    nlohmann::json& message = messages[random() % messages.size()];
    auto& content = message["content"].get_ref<std::string&>();
    switch (random() % 6) {
      case 0: content += random_text(random, 2); break;
      case 1: messages.erase(0); break;
      case 2: content.insert(0, pick(random, std::array{"<s>", "</s>", "[SEP]", "<unk>"})); break;
      default: swap_author_of_marker(message);
    }
    add_turn(random, 30);
  }

  void choose_options(Random& random) {
    options = model_->defaults();
    options.parse_control_tokens = random() % 5 == 0;
    options.split_special_tokens = random() % 2 == 0;
    options.return_offsets_mapping = random() % 8 == 0;
    if (model_->tokenizer().accepts_prefix_space()) options.add_prefix_space = random() % 2 == 0;
    salt = random() % 5 == 0 ? "other" : "";
    if (random() % 4 != 0) return;
    options.max_length = 10 + random() % 300;
    options.truncation_side =
        random() % 2 == 0 ? tokenizers::Side::kLeft : tokenizers::Side::kRight;
    options.return_overflowing_tokens = random() % 4 == 0;
  }

  // The ids of each row, and any offsets.
  std::vector<std::uint32_t> encode(HistoryCache* cache) {
    HistoryCall call(states_, cache);
    EncodeRequest& request = call.tasks().request;
    request.model = model_.get();
    request.options = options;
    request.arena.reset();
    request.conversation = {.messages = chat::parse_json(messages.dump(), request.arena).value(),
                            .cache_salt = salt};
    const tokenizers::EncodedBatch& batch =
        call.tasks().encode.run(request, plan_encoding(options, *model_, {}), call);
    prompt_bytes = call.tasks().encode.prompt().size();

    std::vector<std::uint32_t> values;
    for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
      batch.for_each_run(row, [&](const tokenizers::Run& run) {
        for (std::size_t i = 0; i < run.size; ++i) {
          values.push_back(columns::input_ids(batch, run)[i]);
          if (options.return_offsets_mapping != true) continue;
          const Offset offset = columns::offsets(batch, run)[i];
          values.insert(values.end(), {offset.start, offset.end});
        }
      });
      values.push_back(row.truncated ? 1 : 0);
    }
    return values;
  }

  nlohmann::json messages = nlohmann::json::array();
  RequestOptions options;
  std::string salt;
  std::size_t prompt_bytes = 0;

 private:
  static void swap_author_of_marker(nlohmann::json& message) {
    auto& content = message["content"].get_ref<std::string&>();
    if (message["quoted"]) {
      content += kMarker;
      message["quoted"] = false;
    } else if (content.ends_with(kMarker)) {
      content.resize(content.size() - kMarker.size());
      message["quoted"] = true;
    }
  }

  std::unique_ptr<Model> model_;
  CallStates states_{kMiB};
};

// Returns the hits of the larger cache.
std::uint64_t compare_with_no_cache(const tokenizers::ModelFiles& files, Random& random,
                                    int requests) {
  Dialogue dialogue(files);
  const std::size_t block_bytes = 8 + random() % 120;
  HistoryCache roomy(kMiB, block_bytes);
  HistoryCache tiny(6 * kKiB, block_bytes);
  for (int turn = 0; turn < 4; ++turn) dialogue.add_turn(random, 40);
  for (int n = 0; n < requests; ++n) {
    dialogue.change(random);
    dialogue.choose_options(random);
    CAPTURE(n, block_bytes, dialogue.messages.dump());
    const std::vector<std::uint32_t> expected = dialogue.encode(nullptr);
    REQUIRE(dialogue.encode(&roomy) == expected);
    REQUIRE(dialogue.encode(&tiny) == expected);
  }
  return roomy.stats().hits;
}

TEST_CASE("the history cache changes no answer of any small model", "[history][twin]") {
  CAPTURE(tokenizers::seed());
  Random random(tokenizers::seed());
  std::uint64_t hits = 0;
  for (const std::string& path : tokenizers::small_model_paths()) {
    CAPTURE(path);
    hits += compare_with_no_cache(tokenizers::read_model_files(path), random, 12);
  }
  CHECK(hits > 1000);
}

TEST_CASE("the history cache changes no answer with any kind of component", "[history][twin]") {
  CAPTURE(tokenizers::seed());
  Random random(tokenizers::seed());
  for (const char* kind : {"normalizers", "pre_tokenizers", "models", "added_tokens"}) {
    const std::vector<tokenizers::Variant> variants = tokenizers::read_variants(kind);
    std::uint64_t hits = 0;
    for (int n = 0; n < 12; ++n) {
      const tokenizers::Variant& variant = pick(random, variants);
      CAPTURE(variant.base, variant.patch);
      hits +=
          compare_with_no_cache(tokenizers::model_files(variant.base, variant.patch), random, 10);
    }
    CHECK(hits > 0);
  }
}

TEST_CASE("a long history is found again after a new turn, an edit or a cut", "[history]") {
  const char* base = GENERATE("byte_bpe", "sentencepiece_bpe", "unigram", "wordpiece");
  CAPTURE(base, tokenizers::seed());
  Random random(tokenizers::seed());
  Dialogue dialogue(tokenizers::model_files(base));
  // It is long enough to be spread over threads.
  while (dialogue.messages.size() < 120) dialogue.add_turn(random, 800);
  HistoryCache cache(16 * kMiB, 4 * kKiB);
  const auto share_found = [&] {
    const std::uint64_t before = cache.stats().hit_bytes;
    CHECK((dialogue.encode(&cache) == dialogue.encode(nullptr)));
    return static_cast<double>(cache.stats().hit_bytes - before) / dialogue.prompt_bytes;
  };
  CHECK(share_found() == 0);
  CHECK(dialogue.prompt_bytes > 256 * kKiB);
  dialogue.add_turn(random, 100);
  CHECK(share_found() > 0.9);
  dialogue.messages[3]["content"] = "Something else.";
  dialogue.messages.erase(0);
  CHECK(share_found() > 0.6);
  dialogue.salt = "another tenant's";
  CHECK(share_found() == 0);
}

TEST_CASE("a history of equally long messages is found when its oldest are dropped", "[history]") {
  Dialogue dialogue(tokenizers::model_files("byte_bpe"));
  for (int turn = 1000; turn < 2000; ++turn) {
    const std::string text = "one of many turns, and its number is " + std::to_string(turn);
    dialogue.messages.push_back({{"role", "user"}, {"content", text}, {"rest", ""}});
  }
  HistoryCache cache(16 * kMiB, kKiB);
  (void)dialogue.encode(&cache);
  for (int dropped = 1; dropped <= 5; ++dropped) {
    dialogue.messages.erase(0);
    const std::uint64_t before = cache.stats().hit_bytes;
    CHECK((dialogue.encode(&cache) == dialogue.encode(nullptr)));
    CHECK(cache.stats().hit_bytes - before > dialogue.prompt_bytes * 3 / 4);
  }
}

}  // namespace
}  // namespace tokserve::core
