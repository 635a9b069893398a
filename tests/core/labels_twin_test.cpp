// Labels are found from the places of words, without offsets. With offsets they must be the same,
// and a row that is cut or padded must keep those of its tokens.

#include <algorithm>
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
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::core {
namespace {

// Their edges fall within words, and beside tokens of nearly every small model.
const std::string kUntagged =
    "{% for m in messages %}{{ m.role }}{{ m.content }}</s>{% endfor %}"
    "{{ 'assistant' if add_generation_prompt }}";
const std::string kTagged =
    "{% for m in messages %}{% if m.role == 'user' %}{{ m.content }}[SEP]{% else %}"
    "a{% generation %}{{ m.content }}{% endgeneration %}{% endif %}{% endfor %}";

struct LabelledToken {
  std::uint32_t id;
  bool is_labelled;

  bool operator==(const LabelledToken&) const = default;
};
using LabelledRow = std::vector<LabelledToken>;

class LabelledDialogue {
 public:
  LabelledDialogue(const tokenizers::ModelFiles& files, const std::string& source)
      : model_(load_files(files, "", source)) {}

  void say(const std::string& question, const std::string& answer) {
    messages.push_back({{"role", "user"}, {"content", question}});
    messages.push_back({{"role", "assistant"}, {"content", answer}});
  }

  [[nodiscard]] RequestOptions options() const {
    RequestOptions options = model_->defaults();
    options.add_special_tokens = false;
    options.return_labels = true;
    return options;
  }

  std::vector<LabelledRow> encode(const RequestOptions& options) {
    SpreadingContext call(states_, 2);
    EncodeRequest& request = call.tasks().request;
    request.model = model_.get();
    request.options = options;
    request.arena.reset();
    request.conversation = {.messages = chat::parse_json(messages.dump(), request.arena).value()};
    const tokenizers::EncodedBatch& batch =
        call.tasks().encode.run(request, plan_encoding(options, *model_, {}), call);
    std::vector<LabelledRow> rows;
    for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
      LabelledRow& tokens = rows.emplace_back();
      batch.for_each_run(row, [&](const tokenizers::Run& run) {
        for (std::size_t i = 0; i < run.size; ++i) {
          tokens.push_back({columns::input_ids(batch, run)[i], run.is_labelled});
        }
      });
      REQUIRE(batch.has_label(row) == std::ranges::any_of(tokens, &LabelledToken::is_labelled));
    }
    return rows;
  }

  nlohmann::json messages = nlohmann::json::array();

 private:
  std::unique_ptr<Model> model_;
  CallStates states_{kMiB};
};

// Returns how many tokens are labelled.
std::size_t compare_labels(LabelledDialogue& dialogue, tokenizers::Random& random) {
  RequestOptions options = dialogue.options();
  const LabelledRow whole = dialogue.encode(options).at(0);
  options.return_offsets_mapping = true;
  REQUIRE(bool(dialogue.encode(options).at(0) == whole));

  options = dialogue.options();
  options.return_labels = false;
  REQUIRE(std::ranges::equal(dialogue.encode(options).at(0), whole, {}, &LabelledToken::id,
                             &LabelledToken::id));

  options = dialogue.options();
  const auto kept = static_cast<std::ptrdiff_t>(std::min(1 + random() % 60, whole.size()));
  if (kept == 0) return 0;
  options.max_length = static_cast<std::size_t>(kept);
  options.truncation_side = tokenizers::Side::kLeft;
  REQUIRE(bool(dialogue.encode(options).at(0) == LabelledRow(whole.end() - kept, whole.end())));
  options.truncation_side = tokenizers::Side::kRight;
  REQUIRE(bool(dialogue.encode(options).at(0) == LabelledRow(whole.begin(), whole.begin() + kept)));
  options.return_overflowing_tokens = true;
  LabelledRow joined;
  for (const LabelledRow& row : dialogue.encode(options)) {
    joined.insert(joined.end(), row.begin(), row.end());
  }
  REQUIRE(bool(joined == whole));
  return static_cast<std::size_t>(std::ranges::count_if(whole, &LabelledToken::is_labelled));
}

std::size_t compare_labels(const tokenizers::ModelFiles& files, tokenizers::Random& random) {
  std::size_t labelled = 0;
  for (const std::string& source : {kUntagged, kTagged}) {
    LabelledDialogue dialogue(files, source);
    for (int turn = 0; turn < 8; ++turn) {
      dialogue.say(tokenizers::random_text(random, 12), tokenizers::random_text(random, 12));
    }
    CAPTURE(source, dialogue.messages.dump());
    labelled += compare_labels(dialogue, random);
  }
  return labelled;
}

TEST_CASE("labels are the same with offsets, and in any window", "[labels][twin]") {
  CAPTURE(tokenizers::seed());
  tokenizers::Random random(tokenizers::seed());
  for (const std::string& path : tokenizers::small_model_paths()) {
    CAPTURE(path);
    CHECK(compare_labels(tokenizers::read_model_files(path), random) > 0);
  }
  for (const char* kind : {"normalizers", "pre_tokenizers", "models", "added_tokens"}) {
    const std::vector<tokenizers::Variant> variants = tokenizers::read_variants(kind);
    for (int n = 0; n < 12; ++n) {
      const tokenizers::Variant& variant = tokenizers::pick(random, variants);
      CAPTURE(variant.base, variant.patch);
      compare_labels(tokenizers::model_files(variant.base, variant.patch), random);
    }
  }
}

TEST_CASE("a conversation that is spread over threads has the labels of its turns", "[labels]") {
  LabelledDialogue dialogue(tokenizers::model_files("byte_bpe"), kUntagged);
  std::string text;
  for (int n = 0; n < 300; ++n) text += " the dog";
  dialogue.say(text, text + " é");
  const LabelledRow one = dialogue.encode(dialogue.options()).at(0);
  LabelledRow expected = one;
  for (int turn = 1; turn < 80; ++turn) {
    dialogue.say(text, text + " é");
    expected.insert(expected.end(), one.begin(), one.end());
  }
  CHECK(bool(dialogue.encode(dialogue.options()).at(0) == expected));
}

TEST_CASE("a token that holds a user's text is not labelled", "[labels]") {
  LabelledDialogue dialogue(tokenizers::model_files("byte_bpe"),
                            "{% for m in messages %}{{ m.content }}{% endfor %}");
  dialogue.say(" t", "he");
  const LabelledRow joined = dialogue.encode(dialogue.options()).at(0);
  REQUIRE(joined.size() == 1);
  CHECK_FALSE(joined[0].is_labelled);

  dialogue.messages.clear();
  dialogue.say(" ", "the");
  CHECK(bool(dialogue.encode(dialogue.options()).at(0) == LabelledRow{{joined[0].id, true}}));
}

}  // namespace
}  // namespace tokserve::core
