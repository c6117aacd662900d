"""Table 5 of Nakano and Chakraborty. The same as `tsclass reproduce table5`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "table5", *sys.argv[1:]]))
