tokserve_test(chat_tests
  SOURCES conversation_test.cpp template_test.cpp
  LIBRARIES tokserve_serving_support)
