"""The augmill command. It is no part of the package, so that it starts without importing NumPy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "augmill", "bin", "augmill")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # The program would inherit that Python ignores it.
    os.execv(program, ["augmill", *sys.argv[1:]])
