#pragma once

#include <cstddef>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/chunking/chunk_task.hpp"
#include "core/model.hpp"

namespace tokserve::core {

using Parts = std::vector<std::string>;
[[nodiscard]] std::string joined(const Parts& parts);

// TOKSERVE_TEST_SEED tries other texts.
[[nodiscard]] unsigned chunking_seed();

// A text that is built from its parts, so that where they end is known without looking for them.
struct SampleText {
  std::string text;
  std::set<std::size_t> sentence_ends;
  std::set<std::size_t> line_ends;
  std::set<std::size_t> space_edges;
};

// Sentences in several scripts. Some are too long for a small chunk, as are some lines and words.
[[nodiscard]] SampleText random_sample_text(std::mt19937& random);

// A model of tests/data/tokenizers/.
[[nodiscard]] std::unique_ptr<Model> load_family(std::string_view name);

// The ids that /tokenize gives.
[[nodiscard]] std::vector<tokenizers::TokenId> ids_of(Model& model, std::string_view text,
                                                      bool add_special_tokens);

[[nodiscard]] ChunkRequest chunk_request(Model& model, std::string_view text,
                                         std::size_t max_tokens,
                                         ChunkFormat format = ChunkFormat::kText);
// With every option set but the format, and no text.
[[nodiscard]] ChunkRequest random_chunk_request(Model& model, std::mt19937& random);
// Runs it with one step in each slice, and returns how many those were.
std::size_t run_stepwise(ChunkTask& task, const ChunkRequest& request,
                         const config::Limits& limits = {});
[[nodiscard]] std::vector<std::string> chunk_texts(const ChunkRequest& request);

}  // namespace tokserve::core
