"""Table 1 of Homenda, Jastrzebska and Wrzesien. The same as `tsclass reproduce homenda_table1`."""

from tsclass.cli.main import program

if __name__ == "__main__":
    program("reproduce", "homenda_table1")
