tokserve_test(dialects_tests
  SOURCES
    kserve_test.cpp
    messages_test.cpp
    route_table_test.cpp
    text_dialects_test.cpp
  LIBRARIES tokserve_serving_support)
