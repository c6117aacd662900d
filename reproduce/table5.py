"""Table 5 of Nakano and Chakraborty. The same as `tsclass reproduce table5`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "table5")
