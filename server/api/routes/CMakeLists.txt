target_sources(tokserve_api PRIVATE
  chunk.cpp
  count.cpp
  detokenize.cpp
  detokenize_stream.cpp
  router.cpp
  tokenize.cpp
  tokens_to_text.cpp
  vocabulary.cpp)
