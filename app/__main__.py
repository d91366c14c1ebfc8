"""`python -m vexzoo`."""

import sys

from vexzoo.cli import main

if __name__ == "__main__":
    sys.exit(main())
