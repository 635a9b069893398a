tokserve_test(dialects_tests
  SOURCES
    architecture_test.cpp
    chat_apis_test.cpp
    input_tokens_test.cpp
    kserve_test.cpp
    messages_test.cpp
    prompt_fields_test.cpp
    route_table_test.cpp
    sampling_test.cpp
    text_dialects_test.cpp
  LIBRARIES tokserve_serving_support)
