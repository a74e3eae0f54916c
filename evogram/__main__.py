"""`python -m evogram` is the `evogram` command."""

import sys

from evogram.cli import main

if __name__ == "__main__":
    sys.exit(main())
