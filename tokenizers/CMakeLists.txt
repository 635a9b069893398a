find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)

tokserve_layer(tokserve_tokenizers
  added_tokens/added_tokens.cpp
  added_tokens/control_tokens.cpp
  added_tokens/longest_first.cpp
  added_tokens/token_finder.cpp
  batch/batch_encoder.cpp
  batch/batch_piece.cpp
  batch/encoded_batch.cpp
  batch/row_maker.cpp
  batch/truncation.cpp
  decode_stream.cpp
  decoders/decoder.cpp
  decoders/llama_cpp_decoder.cpp
  decoders/piece_decoder.cpp
  encoding/block_encoder.cpp
  encoding/close_calls.cpp
  encoding/cuts.cpp
  encoding/filtered_words.cpp
  encoding/history_blocks.cpp
  encoding/offsets.cpp
  encoding/scratch.cpp
  encoding/sequence_encoder.cpp
  encoding/text_parts.cpp
  encoding/tokens.cpp
  encoding/word_cache.cpp
  encoding/word_encoder.cpp
  encoding/word_lookup.cpp
  encoding/word_placement.cpp
  encoding/word_table.cpp
  models/bpe.cpp
  models/bpe_cuts.cpp
  models/byte_bpe.cpp
  models/find_live_merges.cpp
  models/lattice_piece_unigram.cpp
  models/live_merges.cpp
  models/merge_lanes.cpp
  models/merge_word.cpp
  models/path_search.cpp
  models/piece_bpe.cpp
  models/piece_definition.cpp
  models/piece_trie.cpp
  models/piece_unigram.cpp
  models/spaced_bpe.cpp
  models/spaced_piece_bpe.cpp
  models/unigram.cpp
  models/unigram_lattice.cpp
  models/vocabulary.cpp
  models/whole_characters.cpp
  models/word_models.cpp
  normalizers/bert.cpp
  normalizers/character_map.cpp
  normalizers/charsmap.cpp
  normalizers/edits.cpp
  normalizers/llama_cpp_bert.cpp
  normalizers/piece_normalizer.cpp
  normalizers/precompiled.cpp
  normalizers/unicode_form.cpp
  patterns/regex_alphabet.cpp
  patterns/regex_pattern.cpp
  patterns/regex_source.cpp
  patterns/regex_translator.cpp
  patterns/simple_patterns.cpp
  post_processors/post_processor.cpp
  pre_tokenizers/class_splitter.cpp
  pre_tokenizers/llama_cpp_regexes.cpp
  pre_tokenizers/rewriters.cpp
  pre_tokenizers/split.cpp
  pre_tokenizers/word_splitter.cpp
  support/pair_ranks.cpp
  token_piece.cpp
  tokenizer.cpp
  unicode/code_point_set.cpp
  unicode/graphemes.cpp
  unicode/normalization_data.cpp
  unicode/properties.cpp
)
add_subdirectory(compile)
add_subdirectory(formats)
add_subdirectory(kernels)
target_link_libraries(tokserve_tokenizers
  PUBLIC tokserve_base
  PRIVATE ICU::uc nlohmann_json::nlohmann_json PkgConfig::PCRE2 simdjson::simdjson)
