tokserve_test(chat_tests
  SOURCES
    control_tokens_test.cpp conversation_test.cpp families_test.cpp labels_test.cpp template_test.cpp
  LIBRARIES tokserve_serving_support tokserve_test_tokenizers)
