"""Table 1 of Homenda, Jastrzebska and Wrzesien. The same as `tsclass reproduce homenda_table1`."""

import sys

from tsclass.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["reproduce", "homenda_table1", *sys.argv[1:]]))
