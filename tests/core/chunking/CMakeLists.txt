tokserve_test(chunking_tests
  SOURCES chunk_test.cpp code_test.cpp document_promises_test.cpp markdown_test.cpp
    promises_test.cpp routes_test.cpp sample_documents.cpp sentence_test.cpp support.cpp
  LIBRARIES tokserve_serving_support)
