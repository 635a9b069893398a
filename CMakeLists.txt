cmake_minimum_required(VERSION 3.25)
project(tokserve VERSION 0.1.0 LANGUAGES NONE)

option(TOKSERVE_BUILD_TESTS "Build the tests" ON)
option(TOKSERVE_BUILD_PYTHON "Build the Python module, which needs nanobind" OFF)
include(cmake/requirements.cmake)
include(cmake/toolchain.cmake)
include(cmake/layer.cmake)

# Each folder may use only those before it. scripts/check_includes.py holds the sources to that.
add_subdirectory(base)
add_subdirectory(tokenizers)
add_subdirectory(chat)
add_subdirectory(config)
add_subdirectory(sources)
add_subdirectory(core)
add_subdirectory(bulk)
add_subdirectory(server)
add_subdirectory(cli)
if(TOKSERVE_BUILD_PYTHON)
  add_subdirectory(python)
endif()

include(cmake/notices.cmake)
if(SKBUILD)  # pip is building the wheel, which needs nothing below.
  include(cmake/wheel.cmake)
  return()
endif()

add_subdirectory(library)
add_subdirectory(loadtest)

include(cmake/install.cmake)
include(cmake/packages.cmake)

if(TOKSERVE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
