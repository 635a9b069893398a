target_sources(tokserve_api PRIVATE
  conversation.cpp
  options.cpp
  request.cpp
  spread_answer.cpp
  tensor_writer.cpp)
