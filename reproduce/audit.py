"""The evidence for each erratum. The same as `tsclass reproduce audit`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "audit", *sys.argv[1:]]))
