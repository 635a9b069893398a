tokserve_test(library_tests
  SOURCES message_rule_test.cpp operations_test.cpp same_as_server_test.cpp tokenizer_test.cpp
          ../cli/program.cpp ../support/stand_in_server.cpp
  LIBRARIES tokserve::tokserve tokserve_serving_support)
target_compile_definitions(library_tests PRIVATE TOKSERVE_PROGRAM="$<TARGET_FILE:tokserve>")
add_dependencies(library_tests tokserve)
