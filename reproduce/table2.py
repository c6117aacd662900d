"""Table 2 of Nakano and Chakraborty. The same as `tsclass reproduce table2`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "table2")
