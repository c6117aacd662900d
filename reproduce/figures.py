"""The figures of both papers. The same as `tsclass reproduce figures`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "figures")
