"""The figures of both papers. The same as `tsclass reproduce figures`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "figures", *sys.argv[1:]]))
