"""The evidence for each erratum. The same as `tsclass reproduce audit`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "audit")
