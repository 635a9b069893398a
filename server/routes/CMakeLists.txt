target_sources(tokserve_server PRIVATE
  chunk.cpp
  chunk_writer.cpp
  count.cpp
  detokenize.cpp
  health.cpp
  id_rows.cpp
  metrics.cpp
  models.cpp
  native_routes.cpp
  openapi.cpp
  playground.cpp
  router.cpp
  tokenize.cpp)
