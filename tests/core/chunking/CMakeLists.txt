tokserve_test(chunking_tests
  SOURCES chunk_test.cpp promises_test.cpp routes_test.cpp support.cpp
  LIBRARIES tokserve_serving_support)
