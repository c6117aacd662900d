"""The page on how much each reading of the first paper changes the result."""

from tsclass.experiments.readings import STUDIES, Study
from tsclass.report.document import Block, Grid, Heading
from tsclass.report.results import Results, mean_over
from tsclass.report.significance import DIFFERENCE_HEADER, difference, difference_cells


def readings_blocks(results: Results) -> list[Block]:
    blocks: list[Block] = [
        Heading("Where the first paper is silent", level=1),
        *results.provenance(),
        "Each section gives a gap in Nakano and Chakraborty's text, our reading in the first row, "
        "and the alternatives with nothing else changed. Unless it says otherwise, accuracies are "
        "means over the twelve pilot sets, which are development sets. A difference is the row "
        "minus the first row, with its 95% interval over sets and Wilcoxon's p.",
        "We took the better reading of m and tau, and of the input scaling, in first runs of one "
        "seed. Elsewhere we kept our first reading. Compressing to 800 points leads on the pilot "
        "sets, but not on the other development sets, where it was run in float32. Many of the "
        "runs below, such as the FCN's other sizes, were made after the recipe was fixed: they "
        "measure a reading, and did not choose it.",
        "`tsclass reproduce readings --recorded` writes this page. Without `--recorded` it makes "
        "the runs first, which takes hours.",
    ]
    for study in STUDIES:
        blocks += [Heading(study.title), study.gap, _grid(study, results)]
    return blocks


def _grid(study: Study, results: Results) -> Grid:
    where = study.method, study.datasets, study.edition
    ours, rows = results.column(*where), []
    for name, changes in {study.ours: {}, **study.alternatives}.items():
        changed = Results(results.folder, {**results.changes, **changes}, results.seeds)
        column = changed.column(*where)
        is_whole = len(column) == len(study.datasets)
        rows.append(
            [
                name,
                changed.seed_range(*where) if is_whole else "",
                f"{mean_over(column, column):.3f}" if is_whole else "not run",
                *difference_cells(difference(column, ours) if changes and is_whole else None),
            ]
        )
    return Grid([f"`{study.method}`", "Seeds", "Accuracy", *DIFFERENCE_HEADER], rows)
