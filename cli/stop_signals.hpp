#pragma once

#include <string_view>

// SIGTERM and SIGINT over the life of the server. Only the main thread may call these, in order.
namespace tokserve {

// Call it before any other thread starts, so that none of them is ever interrupted.
void hold_stop_signals();

// From now on either ends the process at once, with code 0: there is nothing to drain yet, and a
// download may block for long. A default action would not do, since process 1 has none.
void exit_on_stop_signal();

// Call hold_stop_signals() again first. Returns the signal's name. After it a second SIGINT, as
// from an impatient Ctrl-C, ends the process, and a second SIGTERM does nothing.
[[nodiscard]] std::string_view wait_for_stop_signal();

}  // namespace tokserve
