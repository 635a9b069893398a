find_package(nlohmann_json REQUIRED)

# fuzzer(NAME LIBRARY) builds NAME.cpp. The whole build has fuzzer-no-link; see the script `run`.
function(fuzzer name library)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)  # clang-tidy needs its own command.
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_compile_definitions(${name} PRIVATE TOKSERVE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
endfunction()

fuzzer(config_fuzzer tokserve_test_tokenizers)
fuzzer(encode_fuzzer tokserve_test_tokenizers)
fuzzer(family_fuzzer tokserve_chat)
fuzzer(gguf_fuzzer tokserve_test_tokenizers)
fuzzer(model_fuzzer tokserve_test_tokenizers)
fuzzer(numbers_fuzzer tokserve_json)
fuzzer(ranks_fuzzer tokserve_test_tokenizers)
fuzzer(records_fuzzer tokserve_bulk)
target_link_libraries(records_fuzzer PRIVATE nlohmann_json::nlohmann_json)
fuzzer(request_fuzzer tokserve_server)
fuzzer(sentencepiece_fuzzer tokserve_test_tokenizers)
fuzzer(source_fuzzer tokserve_sources)
fuzzer(template_fuzzer tokserve_chat)
