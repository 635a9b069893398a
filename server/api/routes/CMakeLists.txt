target_sources(tokserve_api PRIVATE
  chunk.cpp
  chunk_writer.cpp
  count.cpp
  detokenize.cpp
  router.cpp
  tokenize.cpp)
