tokserve_test(server_tests
  SOURCES
    aliases_test.cpp
    answer_budget_test.cpp
    built_in_files_test.cpp
    concurrency_test.cpp
    history_test.cpp
    http_test.cpp
    json_test.cpp
    lifecycle_test.cpp
    overload_test.cpp
    reload_test.cpp
    routes_test.cpp
    spreading_test.cpp
    tensor_answer_test.cpp
    tokenize_test.cpp
    unfinished_files_test.cpp
  LIBRARIES tokserve_serving_support)

add_subdirectory(dialects)
