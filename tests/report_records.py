"""Made-up run records for the tests of tsclass.report."""

from tsclass.data.archive.catalogue import find_dataset
from tsclass.experiments.records import Record, pack
from tsclass.methods import settings_for


def record(method, dataset, accuracy, seed=0, edition="2015", changes=None, cpu="a processor"):
    n_test = find_dataset(dataset).sizes(edition)[1]
    right = round(accuracy * n_test)
    return Record(
        method, dataset, edition, seed, settings_for(method, changes), accuracy, n_test, [0, 1],
        pack([0] * n_test), "", 1.0, 1.0, {}, {"tsclass": "0"}, {"cpu": cpu},
        packed_truth=pack([0] * right + [1] * (n_test - right)),
    )  # fmt: skip


def as_printed(table, datasets=None):
    """A run for each cell of `table` that gives the paper's figure, after the errata."""
    return [
        record(method, dataset, table.cells[dataset, method].value, edition=table.edition)
        for dataset in datasets or table.rows
        for method in table.methods
    ]
