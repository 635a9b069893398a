"""The wheel's `tokserve` command: it turns its process into the program that the wheel holds.

Signals, threads and memory are then the program's alone. This lies outside the package, since
importing that would load NumPy first.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "tokserve", "bin", "tokserve")
    os.execv(program, [program, *sys.argv[1:]])
