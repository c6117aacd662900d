"""Table 2 of Nakano and Chakraborty. The same as `tsclass reproduce table2`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "table2", *sys.argv[1:]]))
