find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

tokserve_test(bulk_tests
  SOURCES answers_test.cpp faults_test.cpp reading_test.cpp workbench.cpp
  LIBRARIES tokserve_serving_support PkgConfig::ZSTD)
target_compile_definitions(bulk_tests PRIVATE TOKSERVE_PROGRAM="$<TARGET_FILE:tokserve>")
add_dependencies(bulk_tests tokserve)
