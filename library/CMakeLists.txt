find_package(simdjson REQUIRED)

# What options mean is settled in core/, which is not built to go into a shared library.
add_library(tokserve_library_core OBJECT
  ../core/encode_plan.cpp
  ../core/instance_pool.cpp
  ../core/model.cpp)
target_link_libraries(tokserve_library_core PRIVATE tokserve_tokenizers)
set_target_properties(tokserve_library_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(tokserve_library SHARED
  call_states.cpp
  from_engine.cpp
  to_engine.cpp
  tokenizer.cpp)
add_library(tokserve::tokserve ALIAS tokserve_library)
target_sources(tokserve_library
  PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/tokserve/tokenizer.hpp)
target_compile_features(tokserve_library PUBLIC cxx_std_20)
target_link_libraries(tokserve_library
  PRIVATE tokserve_library_core tokserve_tokenizers simdjson::simdjson)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tokserve_library PRIVATE LINKER:--version-script=${exports})
if(NOT TOKSERVE_SANITIZE)  # A sanitizer's own symbols come from the program.
  target_link_options(tokserve_library PRIVATE LINKER:--no-undefined)
endif()

set_target_properties(tokserve_library tokserve_library_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
set_target_properties(tokserve_library PROPERTIES
  OUTPUT_NAME tokserve
  EXPORT_NAME tokserve
  LINK_DEPENDS ${exports}
  # Raise it with any change to the layout of a struct in the installed header.
  SOVERSION 1)
