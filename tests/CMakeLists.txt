find_package(Catch2 2.13 REQUIRED)

# tokserve_test(NAME SOURCES file... LIBRARIES target...) makes one test program.
function(tokserve_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain ${arg_LIBRARIES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE TOKSERVE_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  # Catch2's macros take several times as long to compile when optimized.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_subdirectory(serving_support)
add_subdirectory(core)
add_subdirectory(server)
add_subdirectory(cli)
add_subdirectory(config)
add_subdirectory(loadtest)
add_subdirectory(sources)
add_subdirectory(tokenizers)

if(TOKSERVE_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()
