"""Table 4 of Nakano and Chakraborty. The same as `tsclass reproduce table4`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "table4")
