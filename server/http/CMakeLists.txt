find_package(Boost 1.81 REQUIRED)

tokserve_layer(tokserve_http
  connection.cpp
  io_thread.cpp
  listener.cpp
  message.cpp
  request_reader.cpp
  response_framer.cpp
  transport.cpp)
target_link_libraries(tokserve_http PUBLIC tokserve_log PRIVATE Boost::headers)
