"""The epoch study. The same as `tsclass reproduce epochs`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "epochs")
