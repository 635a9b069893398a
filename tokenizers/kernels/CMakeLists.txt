# A target of its own makes them one unity batch, so that what the hot loops inline does not depend
# on the number of sources in other folders.
add_library(tokserve_kernels OBJECT
  ascii_map.cpp
  avx2/avx2.cpp
  avx512/avx512.cpp
  byte_set.cpp
  class_table.cpp
  kernel.cpp
  neon/neon.cpp
  prefix_filter.cpp
  scalar/offsets.cpp
  scalar/scalar.cpp
  word_rules.cpp)
target_include_directories(tokserve_kernels PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(tokserve_kernels PROPERTIES UNITY_BUILD_BATCH_SIZE 0
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_sources(tokserve_tokenizers PRIVATE $<TARGET_OBJECTS:tokserve_kernels>)
