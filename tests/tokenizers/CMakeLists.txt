find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tokserve_test_tokenizers STATIC random_text.cpp support.cpp)
target_link_libraries(tokserve_test_tokenizers
  PUBLIC tokserve_tokenizers
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(tokserve_test_tokenizers
  PRIVATE TOKSERVE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")

tokserve_test(tokenizers_tests
  SOURCES batch_test.cpp bpe_twin_test.cpp config_test.cpp decode_stream_test.cpp expected_test.cpp
          gguf_test.cpp kernel_twin_test.cpp load_test.cpp offsets_test.cpp piece_twin_test.cpp
          pipeline_twin_test.cpp ranks_test.cpp sentencepiece_test.cpp stage_twin_test.cpp
  LIBRARIES tokserve_chat tokserve_test_tokenizers)
