"""The `fogcut` command."""

import signal
import sys

from _fogcut import native


def command_line() -> list[str]:
    """Return the words that start the command in another process."""
    # Unlike `-m`, a path does not let files in the current folder stand in for modules.
    return [sys.executable, __file__]


def main() -> int:
    """Run the command with this process's arguments, and return its exit status."""
    # Python would only note a Ctrl-C until the command ended. One that is ignored stays so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return native.run_command(command_line(), ["fogcut", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
