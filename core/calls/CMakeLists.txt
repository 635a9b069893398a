target_sources(tokserve_core PRIVATE
  call_states.cpp
  spreading_context.cpp)
