target_sources(tokserve_server PRIVATE
  answer_writer.cpp
  options.cpp
  request.cpp
  spread_answer.cpp)
