"""Table 4 of Nakano and Chakraborty. The same as `tsclass reproduce table4`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "table4", *sys.argv[1:]]))
