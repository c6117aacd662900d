"""The `tsclass` command. Options are declared apart from the work, so `--help` is instant."""
