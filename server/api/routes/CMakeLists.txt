target_sources(tokserve_api PRIVATE
  chunk.cpp
  count.cpp
  detokenize.cpp
  router.cpp
  tokenize.cpp)
