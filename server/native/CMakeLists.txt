target_sources(tokserve_server PRIVATE
  answer_writer.cpp
  column_layout.cpp
  conversation.cpp
  options.cpp
  request.cpp
  spread_answer.cpp
  tensor_writer.cpp)
