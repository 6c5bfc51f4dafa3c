"""`python -m fogcut` is the `fogcut` command."""

import sys

from _fogcut.command import main

if __name__ == "__main__":
    sys.exit(main())
