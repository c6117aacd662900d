"""Running a grid of methods, data sets and seeds, and keeping a record of each run."""
