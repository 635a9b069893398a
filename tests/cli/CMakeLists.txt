tokserve_test(cli_tests
  SOURCES
    access_log_test.cpp
    check_test.cpp
    cli_test.cpp
    download_test.cpp
    formats_test.cpp
    program.cpp
    prune_test.cpp
    ../support/stand_in_server.cpp
  LIBRARIES tokserve_serving_support)
target_compile_definitions(cli_tests PRIVATE TOKSERVE_PROGRAM="$<TARGET_FILE:tokserve>")
add_dependencies(cli_tests tokserve)
