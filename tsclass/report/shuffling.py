"""The audit's test of a guess: that the first paper's FCN was trained on unshuffled batches."""

from tsclass.data.archive.catalogue import find_dataset
from tsclass.report.document import Block, Grid, Heading
from tsclass.report.published import first_paper_columns, read_rows
from tsclass.report.results import Results, shared_sets
from tsclass.report.scopes import is_better, qualified
from tsclass.report.significance import DIFFERENCE_HEADER, difference, difference_cells

# From this many training cases, a batch of a sorted file seldom holds two classes.
_LARGE_TRAINING_SET = 200


def sorted_by_class() -> dict[str, bool]:
    """Whether a training file's label changes less than half as often as a shuffled file's."""
    answers = {}
    for name, changes in read_rows("train_order")[1:]:
        info = find_dataset(name)
        repeats = sum(count * (count - 1) for count in info.train_counts) / info.n_train
        answers[name] = int(changes) < (info.n_train - 1 - repeats) / 2
    return answers


def shuffling_blocks(results: Results) -> list[Block]:
    is_sorted, paper = sorted_by_class(), first_paper_columns()
    large = [name for name in is_sorted if find_dataset(name).n_train >= _LARGE_TRAINING_SET]
    shuffled, unshuffled = (
        Results(results.folder, {**results.changes, "shuffle": shuffle}, results.seeds).column(
            "rp1-fcn"
        )
        for shuffle in (True, False)
    )
    comparisons = (
        ("Printed: ResNet minus FCN", paper["rp1-resnet"], paper["rp1-fcn"]),
        ("Ours: ResNet minus FCN", results.column("rp1-resnet"), shuffled),
        ("Our FCN: shuffled minus unshuffled", shuffled, unshuffled),
    )
    groups = {
        "large, sorted": [name for name in large if is_sorted[name]],
        "large, mixed": [name for name in large if not is_sorted[name]],
        "small, sorted": [name for name in is_sorted if is_sorted[name] and name not in large],
        "small, mixed": [name for name in is_sorted if not is_sorted[name] and name not in large],
    }
    rows = [
        [title, f"{group}: {len(shared_sets(a, b, among=among))} of {len(among)}",
         *difference_cells(difference(a, b, among))]
        for title, a, b in comparisons
        for group, among in groups.items()
    ]  # fmt: skip
    blocks: list[Block] = [
        Heading("Was the FCN trained without shuffling?"),
        "A guess: the printed FCN is weak on some easy sets whose training files are sorted by "
        "class. A file counts as sorted if its label changes less than half as often as it would "
        f"if shuffled, and as large from {_LARGE_TRAINING_SET} cases. All rows are on RP1. "
        "`tsclass reproduce table2 --methods rp1-fcn --no-shuffle` makes the unshuffled runs.",
        Grid(["Comparison", "Training files", *DIFFERENCE_HEADER], rows),
    ]
    suspects = groups["large, sorted"]
    verdict = qualified(
        is_better(difference(shuffled, unshuffled, suspects)),
        len(shared_sets(shuffled, unshuffled, among=suspects)),
        len(suspects),
        fewest=6,  # the fewest on which the test can give p under 0.05
    )
    blocks.append(f"That shuffling helps the FCN on large sorted files: {verdict}.")
    if both := shared_sets(shuffled, unshuffled):
        columns = (shuffled, unshuffled, paper["rp1-fcn"])
        lines = [
            [name, "yes" if is_sorted.get(name) else "no", *(f"{c[name]:.3f}" for c in columns)]
            for name in both
        ]
        blocks.append(Grid(["Data set", "Sorted", "Shuffled", "Unshuffled", "Printed"], lines))
    return blocks
