tokserve_test(core_tests
  SOURCES
    call_states_test.cpp
    compiled_cache_test.cpp config_files_test.cpp
    conversation_reader_test.cpp
    encode_task_test.cpp
    fiber_test.cpp
    history_cache_test.cpp
    history_twin_test.cpp
    instance_pool_test.cpp
    labels_twin_test.cpp
    memory_budget_test.cpp
    scheduler_test.cpp
    spreading_context_test.cpp
    vocabulary_files_test.cpp
  LIBRARIES tokserve_serving_support tokserve_test_tokenizers)

add_subdirectory(chunking)
