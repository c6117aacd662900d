"""Table 3 of Nakano and Chakraborty. The same as `tsclass reproduce table3`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "table3", *sys.argv[1:]]))
